#include <algorithm>

#include "batch/settings.hpp"
#include "core/text.hpp"
#include "manual/manual.hpp"
#include "models/presets.hpp"
#include "plan/catalog.hpp"

namespace halfpixel::cli {
namespace {

/// The words that a flag's value can be, with spaces between them. Where there are none, the
/// shells offer files.
std::string choices_of(const Flag& flag) {
  std::vector<std::string> words;
  const std::string_view kind = is_positional(flag) ? flag.name : flag.placeholder;
  for (const FrameworkInfo& framework : catalog()) {
    if (kind == "PROFILE" || kind == "FRAMEWORK") words.emplace_back(framework.name);
    for (const FrameworkInfo::Mode& mode : framework.modes) {
      if (kind == "PROFILE" && !mode.name.empty()) {
        words.push_back(concat(framework.name, ":", mode.name));
      }
    }
  }
  for (const auto options : {request_options(), batch::file_options()}) {
    const auto option = std::ranges::find(options, flag.name, &Option::name);
    if (option != options.end())
      words.insert(words.end(), option->choices.begin(), option->choices.end());
  }
  if (flag.name == "preset") {
    for (const Preset& preset : presets()) words.emplace_back(preset.name);
  }
  return join(words, " ");
}

/// Text inside a single-quoted specification of zsh's _arguments.
std::string zsh_text(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("[]:\\").find(letter) != std::string_view::npos) result += '\\';
    result += letter == '\'' ? "'\\''" : to_text(letter);
  }
  return result;
}

std::string zsh_specifications(const Flag& flag) {
  const std::string choices = choices_of(flag);
  const std::string action = choices.empty() ? "_files" : concat("(", zsh_text(choices), ")");
  const std::string_view repeats = flag.repeats ? "*" : "";
  if (is_positional(flag)) return concat(" \\\n      '", repeats, ":", flag.name, ":", action, "'");
  const std::string value =
      flag.placeholder.empty() ? "" : concat(":", zsh_text(flag.placeholder), ":", action);
  std::string text;
  for (const std::string& spelling : spellings(flag)) {
    text += concat(" \\\n      '", repeats, spelling, "[", zsh_text(flag.help), "]", value, "'");
  }
  return text;
}

}  // namespace

std::string bash_completion(const std::vector<Command>& all) {
  std::string names = "--help --version";
  std::string cases;
  for (const Command& command : all) {
    names += " " + command.name;
    std::vector<std::string> flags;
    for (const Flag& flag : command.flags) {
      const std::string choices = choices_of(flag);
      for (const std::string& spelling : spellings(flag)) {
        flags.push_back(spelling);
        if (choices.empty()) continue;
        cases += concat("    '", command.name, " ", spelling, " '*) choices='", choices, "' ;;\n");
      }
    }
    cases += concat("    '", command.name, " '*' -'*) choices='", join(flags, " "), "' ;;\n");
  }
  return concat(R"sh(_halfpixel() {
  # COMP_WORDS would split a profile at its colon, so the line is split here.
  local line=${COMP_LINE:0:COMP_POINT} words choices=
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  local word=${words[-1]}
  case "${words[1]} ${words[-2]} $word" in
)sh",
                cases, "  esac\n  ((${#words[@]} == 2)) && choices='", names, R"sh('
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  if [[ $word == *:* && $COMP_WORDBREAKS == *:* ]]; then COMPREPLY=("${COMPREPLY[@]#*:}"); fi
}
complete -o default -F _halfpixel halfpixel
)sh");
}

std::string zsh_completion(const std::vector<Command>& all) {
  std::string names;
  std::string cases;
  for (const Command& command : all) {
    names += concat("    '", command.name, ":", zsh_text(command.summary), "'\n");
    cases += concat("  ", command.name, ")\n    _arguments");
    for (const Flag& flag : command.flags) cases += zsh_specifications(flag);
    cases += "\n    ;;\n";
  }
  return concat("#compdef halfpixel\nif ((CURRENT == 2)); then\n  local -a names=(\n", names,
                R"sh(  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
)sh",
                cases, "esac\n");
}

}  // namespace halfpixel::cli
