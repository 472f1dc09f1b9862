#include "cli/habits.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/correction.hpp"
#include "cli/order.hpp"
#include "cli/parser.hpp"
#include "core/text.hpp"
#include "io/format.hpp"
#include "pipeline/options.hpp"

namespace halfpixel::cli {
namespace {

using Text = std::string_view;
using Lines = std::vector<std::vector<Phrase>>;

constexpr const char* out_of_turn =
    "ImageMagick runs flags as they are typed, and a group of ours has a fixed order";

bool is_there(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::exists(name, ignored);
}

bool is_name(const Phrase& phrase) { return phrase.flag.empty() && phrase.words[0] != "--"; }

/// A number or a size, which names no file.
bool is_stray_value(const Phrase& phrase) {
  const std::string& word = phrase.words[0];
  return is_name(phrase) && word.find_first_of("0123456789") != Text::npos &&
         word.find_first_not_of("0123456789+-.,x%<>^!") == Text::npos && !is_there(word);
}

/// After "--", a flag would be a name.
void add_flag(std::vector<Phrase>& phrases, const std::string& flag, Words words) {
  const auto end = std::ranges::find(phrases, Words{"--"}, &Phrase::words);
  phrases.insert(end, {flag, std::move(words)});
}

/// What joins a further value to that of a flag, or nothing if the flag takes only one.
Text joint_of(const Phrase& phrase) {
  const Option* const option = find_option(phrase.flag);
  if (option == nullptr) return {};
  if (option->placeholder == "WxH")
    return phrase.words.back().find_first_of("x%") == Text::npos ? "x" : "";
  return option->kind == Option::Kind::integers || option->kind == Option::Kind::numbers ? "," : "";
}

/// What vips means by the values after the files of `verb`.
void place_loose_values(Text verb, Words values, std::vector<Phrase>& phrases) {
  const auto height = std::ranges::find(phrases, "height", &Phrase::flag);
  if (values.size() == 1 && height != phrases.end() && height->words.size() == 2) {
    values.push_back(height->words[1]);
    phrases.erase(height);
    verb = "thumbnail";
  }
  const bool is_area = values.size() == 4;
  const std::string value = is_area
                                ? concat(values[2], "x", values[3], "+", values[0], "+", values[1])
                                : join(values, "x");
  std::string flag = value.find('x') != Text::npos ? "size" : "fit";
  if (verb == "thumbnail") flag = "fit";
  if (value.find_first_of(".%") != Text::npos || (value.size() == 1 && verb != "thumbnail"))
    flag = "scale";
  if (is_area || verb == "crop") flag = "crop";
  if (verb == "pad") flag = "pad";
  add_flag(phrases, flag, {"--" + flag, value});
}

/// Puts each value where it belongs: in `--fill 1 2 3` the flag gets only 1, and vips takes its
/// factor or size after the files. Returns the first, or nothing if there is none.
std::string place_stray_values(Text verb, std::vector<Phrase>& phrases) {
  std::string first;
  std::vector<Phrase> placed;
  Words loose;
  for (const Phrase& phrase : phrases) {
    if (!is_stray_value(phrase)) {
      placed.push_back(phrase);
      continue;
    }
    const std::string& value = phrase.words[0];
    if (first.empty()) first = value;
    if (const Text joint = placed.empty() ? "" : joint_of(placed.back()); !joint.empty()) {
      std::string& list = placed.back().words.back();
      list = concat(Text(list).substr(0, list.find_last_not_of(',') + 1), joint, value);
    } else {
      loose.push_back(value);
    }
  }
  if (!loose.empty()) place_loose_values(verb, loose, placed);
  phrases = std::move(placed);
  return first;
}

/// In `--antialias False`, the switch is on and the word would be a file.
std::string place_switch_values(std::vector<Phrase>& phrases) {
  std::string first;
  for (std::size_t k = 1; k < phrases.size(); ++k) {
    const std::string word = phrases[k].words[0];
    const std::string value = lower_case(word);
    Phrase& before = phrases[k - 1];
    if (!is_name(phrases[k]) || (value != "true" && value != "false") || is_there(word)) continue;
    if (first.empty()) first = word;
    if (!before.flag.empty() && before.words.size() == 1) before.words[0] += "=" + value;
    phrases.erase(phrases.begin() + static_cast<std::ptrdiff_t>(k--));
  }
  return first;
}

/// ImageMagick and vips write a frame or a quality after a name, as in `a.gif[2]` and
/// `b.jpg[Q=80]`.
std::string place_brackets(std::vector<Phrase>& phrases) {
  std::string first;
  std::vector<Phrase> flags;
  for (Phrase& phrase : phrases) {
    std::string& word = phrase.words.back();
    if ((!is_name(phrase) && phrase.flag != "output") || !word.ends_with(']')) continue;
    const std::string name = word.substr(0, word.rfind('['));
    if (name == word || !io::format_by_extension(name) || is_there(word)) continue;
    const std::string inside = word.substr(name.size() + 1, word.size() - name.size() - 2);
    // As a pattern, it may match a file.
    if (std::ranges::any_of(inside, [&](char letter) { return is_there(name + letter); })) continue;
    std::vector<Phrase> meant;
    for (const Text option : split(inside, ',')) {
      const std::string value(option.substr(option.find('=') + 1));
      const bool is_number = !value.empty() && value.find_first_not_of("0123456789") == Text::npos;
      if (option.starts_with("Q=")) meant.push_back({"quality", {"--quality", value}});
      if (is_number && (option == value || option.starts_with("page=")))
        meant.push_back({"frame", {"--frame", value}});
    }
    if (meant.empty()) continue;
    if (first.empty()) first = word;
    word = name;
    for (const Phrase& flag : meant) {
      if (std::ranges::count(flags, flag.words, &Phrase::words) == 0) flags.push_back(flag);
    }
  }
  for (const Phrase& flag : flags) add_flag(phrases, flag.flag, flag.words);
  return first;
}

/// The ways to name the output. The last name may be it, unless a pattern gave them all.
Lines with_output(Text verb, const std::vector<Phrase>& phrases) {
  if (std::ranges::count(phrases, "output", &Phrase::flag) != 0) return {phrases};
  std::vector<Phrase> to_folder = phrases;
  add_flag(to_folder, "output", {"-o", "resized/"});
  const auto names = std::ranges::count_if(phrases, is_name);
  if (names < 2 || verb == "mogrify") return {to_folder};

  std::vector<Phrase> to_last = phrases;
  const auto last = std::find_if(to_last.rbegin(), to_last.rend(), is_name).base() - 1;
  const std::string output = last->words[0];
  to_last.erase(last);
  add_flag(to_last, "output", {"-o", output});
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return {to_last};
  if (names > 2) return {to_folder};
  return {to_folder, to_last};
}

/// Returns the first fault that it mended, or nothing.
std::string mend(Text verb, std::span<const std::string> typed, std::vector<Phrase>& phrases) {
  // Our crops leave no canvas behind.
  const auto is_repage = [](const Phrase& phrase) {
    return phrase.words[0] == "+repage" && !is_there(phrase.words[0]);
  };
  const Words strays{std::erase_if(phrases, is_repage) != 0 ? "+repage" : "",
                     place_switch_values(phrases), place_stray_values(verb, phrases),
                     place_brackets(phrases)};
  const bool is_reordered = keep_typed_order(typed, phrases);
  for (const std::string& stray : strays) {
    if (!stray.empty()) return concat("'", stray, "' is no file");
  }
  return is_reordered ? out_of_turn : "";
}

void refuse_resize_habits(const Arguments& arguments) {
  std::vector<Phrase> phrases = arguments.phrases;
  std::string fault = mend("resize", arguments.words, phrases);
  if (std::ranges::none_of(phrases, is_name)) return;
  if (std::ranges::count(phrases, "output", &Phrase::flag) == 0)
    fault = "--output is required, so that no input is taken for it";
  if (!fault.empty()) refuse_with_settled(fault, "resize", with_output("resize", phrases));
}

/// For ImageMagick's own commands, whose -flip takes no value.
Words without_idle_flags(std::span<const std::string> words) {
  Words kept;
  for (const std::string& word : words) {
    if (word != "-strip" && word != "-quiet") kept.push_back(word == "-flip" ? "-vflip" : word);
  }
  return kept;
}

/// ImageMagick's compare takes two pictures.
void refuse_second_picture(const Arguments& arguments) {
  std::vector<Phrase> phrases = arguments.phrases;
  if (std::ranges::count_if(phrases, is_name) != 2 || std::ranges::any_of(phrases, is_stray_value))
    return;
  std::vector<Phrase> kept;
  std::ranges::copy_if(phrases, std::back_inserter(kept), [](const Phrase& phrase) {
    return phrase.flag.empty() || phrase.flag == "json" || phrase.flag == "report";
  });
  std::vector<Words> commands{line_of("diff", kept)};
  if (kept.size() < phrases.size()) {
    const auto second = std::find_if(phrases.rbegin(), phrases.rend(), is_name);
    const std::string name = second->words[0];
    phrases.erase(second.base() - 1);
    add_flag(phrases, "reference", {"--reference", name});
    commands.push_back(line_of("compare", phrases));
  }
  refuse_with("compare resizes one input in many ways, and diff holds two files against each other",
              commands);
}

}  // namespace

void refuse_foreign_command(std::span<const std::string> words) {
  const std::string& first = words[0];
  const auto is_one_of = [&](Text list) {
    return std::ranges::count(split(list, ','), first) != 0;
  };
  const std::string reason = concat("unknown command '", first, "'");
  if (is_one_of("header,vipsheader,inspect")) {
    Words line(words.begin(), words.end());
    line[0] = "info";
    refuse_with(reason, {line});
  }
  const bool is_verb = is_one_of("convert,magick,mogrify,thumbnail,scale,preprocess,crop,pad");
  if (!is_verb && !first.starts_with('-') && !io::format_by_extension(first)) return;
  const Words rest = is_one_of("convert,magick,mogrify")
                         ? without_idle_flags(words.subspan(1))
                         : Words(words.begin() + (is_verb ? 1 : 0), words.end());
  std::vector<Phrase> phrases = phrases_of(resize_command(), rest);
  mend(first, rest, phrases);
  if (std::ranges::none_of(phrases, is_name)) return;
  if (!is_verb && std::ranges::all_of(phrases, is_name) && phrases.size() == 1)
    refuse_with(reason, {line_of("info", phrases)});
  refuse_with_settled(reason, "resize", with_output(first, phrases));
}

void refuse_typed_order(const Command& command, const Arguments& arguments) {
  std::vector<Phrase> phrases = arguments.phrases;
  if (std::ranges::count(command.flags, "then", &Flag::name) == 0 ||
      !keep_typed_order(arguments.words, phrases)) {
    return;
  }
  if (command.name == "resize") refuse_resize_habits(arguments);
  refuse_with_settled(out_of_turn, command.name, {phrases});
}

void refuse_misplaced_names(const Arguments& arguments) {
  if (arguments.command == "resize") refuse_resize_habits(arguments);
  if (arguments.command == "compare") refuse_second_picture(arguments);
  if (arguments.command != "identify") return;
  std::vector<Phrase> kept;
  std::ranges::copy_if(arguments.phrases, std::back_inserter(kept), [](const Phrase& phrase) {
    return phrase.flag.empty() || phrase.flag == "json";
  });
  if (const auto names = std::ranges::count_if(kept, is_name); names == 1 || names > 2) {
    refuse_with("identify takes an input and its OUTPUT, and info describes files",
                {line_of("info", kept)});
  }
}

}  // namespace halfpixel::cli
