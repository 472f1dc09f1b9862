# What halfpixel::files links, both in this build and in a project that finds it installed.
find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HALFPIXEL_CODECS REQUIRED IMPORTED_TARGET
  libwebp libwebpmux libwebpdemux libdeflate libisal)
