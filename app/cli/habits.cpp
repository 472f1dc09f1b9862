#include "cli/habits.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "cli/correction.hpp"
#include "cli/parser.hpp"
#include "core/text.hpp"
#include "io/format.hpp"
#include "pipeline/options.hpp"

namespace halfpixel::cli {
namespace {

using Text = std::string_view;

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

Words line_of(const std::string& command, const std::vector<Phrase>& phrases) {
  Words words{command};
  for (const Phrase& phrase : phrases)
    words.insert(words.end(), phrase.words.begin(), phrase.words.end());
  return words;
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

/// Puts each value where it belongs: in `--fill 1 2 3` the flag gets only 1, and vips takes its
/// factor or size after the files. Returns the first, or nothing if there is none.
std::string place_stray_values(std::vector<Phrase>& phrases) {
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
  if (!loose.empty()) {
    const std::string value = join(loose, "x");
    const bool is_factor = value.find_first_of(".%") != Text::npos || value.size() == 1;
    const bool is_size = value.find('x') != Text::npos;
    const std::string flag = is_factor ? "scale" : (is_size ? "size" : "fit");
    add_flag(placed, flag, {"--" + flag, value});
  }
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

/// The ways to name the output. The last name may be it, unless a pattern gave them all.
std::vector<Words> with_output(const std::vector<Phrase>& phrases) {
  if (std::ranges::count(phrases, "output", &Phrase::flag) != 0)
    return {line_of("resize", phrases)};
  std::vector<Phrase> to_folder = phrases;
  add_flag(to_folder, "output", {"-o", "resized/"});
  const auto names = std::ranges::count_if(phrases, is_name);
  if (names < 2) return {line_of("resize", to_folder)};

  std::vector<Phrase> to_last = phrases;
  const auto last = std::find_if(to_last.rbegin(), to_last.rend(), is_name).base() - 1;
  const std::string output = last->words[0];
  to_last.erase(last);
  add_flag(to_last, "output", {"-o", output});
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return {line_of("resize", to_last)};
  if (names > 2) return {line_of("resize", to_folder)};
  return {line_of("resize", to_folder), line_of("resize", to_last)};
}

void refuse_resize_names(const Arguments& arguments) {
  std::vector<Phrase> phrases = arguments.phrases;
  std::string stray = place_switch_values(phrases);
  if (std::string number = place_stray_values(phrases); !number.empty()) stray = std::move(number);
  if (std::ranges::none_of(phrases, is_name)) return;
  if (!arguments.value("output"))
    refuse_with("--output is required, so that no input is taken for it", with_output(phrases));
  if (!stray.empty()) refuse_with(concat("'", stray, "' is no file"), with_output(phrases));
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
  std::vector<Phrase> phrases = phrases_of(resize_command(), words.subspan(is_verb ? 1 : 0));
  place_stray_values(phrases);
  if (std::ranges::none_of(phrases, is_name)) return;
  if (!is_verb && std::ranges::all_of(phrases, is_name) && phrases.size() == 1)
    refuse_with(reason, {line_of("info", phrases)});
  refuse_with(reason, with_output(phrases));
}

void refuse_misplaced_names(const Arguments& arguments) {
  if (arguments.command == "resize") refuse_resize_names(arguments);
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
