#include "core/text.hpp"
#include "manual/manual.hpp"

namespace halfpixel::cli {
namespace {

/// Text that roff prints as it is, wherever in a line it stands.
std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      default: result += letter;
    }
  }
  return result;
}

std::string entry(const Flag& flag) {
  const std::string name = is_positional(flag) ? flag.name : join(spellings(flag), ", ");
  return concat(".TP\n\\fB", roff(name), "\\fR \\fI", roff(flag.placeholder), "\\fR\n",
                roff(flag.help), "\n");
}

std::string section(const Command& command) {
  std::string text =
      concat(".SH HALFPIXEL ", upper_case(command.name), "\n", roff(command.summary), ".\n");
  text += ".SS Examples\n.nf\n";
  for (const std::string& example : command.examples) text += roff("halfpixel " + example) + "\n";
  text += ".fi\n";
  std::string heading;
  for (const Flag& flag : command.flags) {
    if (flag.group != heading) text += concat(".SS ", heading = flag.group, "\n");
    text += entry(flag);
  }
  return text;
}

}  // namespace

std::string man_page(const std::vector<Command>& all, std::string_view version) {
  std::string text = concat(".TH HALFPIXEL 1 \"\" \"halfpixel ", version, "\"\n", R"(.nh
.ad l
.SH NAME
halfpixel \- resize images and tensors exactly as any framework does
.SH SYNOPSIS
\fBhalfpixel\fR \fICOMMAND\fR [\fIARGUMENTS\fR]
.br
\fBhalfpixel \-\-version\fR
.SH COMMANDS
)");
  for (const Command& command : all) {
    text += concat(".TP\n.B ", command.name, "\n", roff(command.summary), "\n");
  }
  for (const Command& command : all) text += section(command);
  return text + R"(.SH EXIT STATUS
0 when done or matching; 1 when results differ, nothing matches or some files failed;
2 for bad usage or bad input.
.SH SEE ALSO
The manual is in share/doc/halfpixel, under the installation's prefix.
)";
}

}  // namespace halfpixel::cli
