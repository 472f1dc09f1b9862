// Stands in the wheel for libjbig, which Debian's libtiff links and which is under the GPL.
// A TIFF with this compression, from some fax machines, is then refused with the reason.

int jbg_dec_in(void) { return 1; }
const char* jbg_strerror(void) { return "the wheel of halfpixel has no JBIG codec"; }
void jbg_dec_init(void) {}
int jbg_newlen(void) { return 0; }
void jbg_dec_free(void) {}

// These follow a decoding that went well, or write the format, which halfpixel never does.
void jbg_dec_getsize(void) { __builtin_trap(); }
void jbg_dec_getimage(void) { __builtin_trap(); }
void jbg_enc_init(void) { __builtin_trap(); }
void jbg_enc_out(void) { __builtin_trap(); }
void jbg_enc_free(void) { __builtin_trap(); }
