#include "plan/spelling.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/synonyms.hpp"
#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

constexpr auto aliases = std::to_array<Alias>({
    {"dsize", "size"},
    {"scale-factor", "scale"},
    {"factor", "scale"},
    {"short-side", "short-edge"},
    {"shortest-edge", "short-edge"},
    {"max-size", "max-edge"},
    {"long-side", "long-edge"},
    {"contain", "fit"},
    {"geometry", "resize"},
    {"upscale", "enlarge"},
    {"keep-aspect-ratio", "keep-aspect"},
    {"preserve-aspect-ratio", "keep-aspect"},
    {"filter", "mode"},
    {"interpolation", "mode"},
    {"resample", "mode"},
    {"kernel", "mode"},
    {"method", "mode"},
    {"anti-alias", "antialias"},
    {"anti-aliasing", "antialias"},
    {"antialiasing", "antialias"},
    {"colour", "color"},
    {"colorspace", "color"},
    {"colourspace", "color"},
    {"grey", "gray"},
    {"grayscale", "gray"},
    {"greyscale", "gray"},
    {"flop", "hflip"},
    {"center-crop", "crop"},
    {"auto-orient", "orient"},
    {"autorotate", "orient"},
});

constexpr auto shorthands = [] {
  using enum Option::Group;
  using enum Option::Kind;
  return std::to_array<Option>({
      {"width", geometry, integer, "W", "The width; alone, it keeps the aspect ratio"},
      {"height", geometry, integer, "H", "The height; alone, it keeps the aspect ratio"},
      {"long-edge", geometry, integer, "N"},
      {"resize", geometry, text, "WxH"},
      {"thumbnail", geometry, text, "WxH"},
      {"keep-aspect", geometry, toggle},
      {"align-corners", method, toggle},
      {"gray", preprocessing, toggle},
      {"hflip", preprocessing, toggle},
      {"vflip", preprocessing, toggle},
      {"gravity", preprocessing, text, "PLACE"},
      {"extent", preprocessing, text, "WxH"},
  });
}();

/// An option with this value stands for one or two others.
struct Expansion {
  Text name;
  Text value;
  std::array<std::pair<Text, Text>, 2> meaning;
};

constexpr auto expansions = std::to_array<Expansion>({
    {"mode", "catrom", {{{"mode", "cubic"}}}},
    {"mode", "catmull-rom", {{{"mode", "cubic"}}}},
    {"mode", "nearest-exact", {{{"mode", "nearest"}, {"nearest", "round_prefer_ceil"}}}},
    {"align-corners", "true", {{{"coord", "align_corners"}}}},
    {"gray", "true", {{{"color", "gray"}}}},
    {"hflip", "true", {{{"flip", "horizontal"}}}},
    {"vflip", "true", {{{"flip", "vertical"}}}},
});

/// What a shorthand replaces among a job's defaults, and is replaced by.
constexpr auto rivals_of_shorthands = std::to_array<Alias>({
    {"width", "size"},
    {"height", "size"},
    {"long-edge", "fit"},
    {"resize", "size"},
    {"thumbnail", "fit"},
    {"gray", "color"},
    {"hflip", "flip"},
    {"vflip", "flip"},
});

std::string rival_of(Text name) {
  const auto* const found = std::ranges::find(rivals_of_shorthands, name, &Alias::name);
  return std::string(found == rivals_of_shorthands.end() ? name : found->meaning);
}

bool is_switch(Text name) {
  const Option* const option = find_typed_option(name);
  return option != nullptr && option->kind == Option::Kind::toggle;
}

std::string without_margins(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == Text::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

bool is_fraction(Text text) {
  return text.find('.') != Text::npos && text.find_first_not_of("0123456789.") == Text::npos;
}

bool is_whole_number(Text text) {
  return !text.empty() && text.find_first_not_of("0123456789") == Text::npos;
}

/// The whole numbers of "(640, 480)", "640:480" or "640 480". None if there is anything else.
std::vector<std::string> listed_integers(Text text) {
  std::string spaced(text);
  std::ranges::replace_if(spaced, [](char c) { return Text("()[],:").find(c) != Text::npos; }, ' ');
  std::vector<std::string> numbers;
  for (const Text piece : split(spaced, ' ')) {
    if (!piece.empty() && !is_whole_number(piece)) return {};
    if (!piece.empty()) numbers.emplace_back(piece);
  }
  return numbers;
}

std::string alternatives(const std::vector<OptionValues>& choices) {
  std::vector<std::string> texts;
  texts.reserve(choices.size());
  for (const OptionValues& choice : choices) texts.push_back(join(words_of(choice), " "));
  return join(texts, " or ");
}

std::string key_spelling(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

/// Only whole words that name an option, since a path may have dashes too.
std::string flags_as_keys(Text message, std::span<const Option> more = {}) {
  constexpr auto others = std::to_array<Text>(
      {"preset", "preprocessor", "reader", "orient", "draft", "frame", "max-bytes", "threads",
       "from-size", "on", "into", "into-input", "overwrite"});
  std::vector<std::string> words;
  for (const Text word : split(message, ' ')) {
    const Text flag = word.substr(0, word.find_last_not_of(":,;") + 1);
    const Text name = flag.starts_with("--") ? flag.substr(flag.starts_with("--no-") ? 5 : 2) : "";
    const bool is_option = find_typed_option(name) != nullptr ||
                           std::ranges::count(others, name) != 0 ||
                           std::ranges::count(more, name, &Option::name) != 0;
    words.push_back(is_option ? key_spelling(std::string(word.substr(2))) : std::string(word));
  }
  return join(words, " ");
}

std::string entry_text(const std::string& name, const std::string& value, KeySyntax syntax) {
  const Option* const option = find_typed_option(name);
  const bool is_number = is_whole_number(value) || is_fraction(value);
  std::string text = is_number || is_switch(name) ? value : concat('"', value, '"');
  if (option != nullptr && option->kind == Option::Kind::integers) text = concat("[", value, "]");
  if (syntax == KeySyntax::json) return concat('"', key_spelling(name), "\": ", text);
  if (is_switch(name)) text = value == "true" ? "True" : "False";
  return concat(key_spelling(name), "=", text);
}

class Respelling {
 public:
  explicit Respelling(const OptionValues& typed) {
    for (const auto& [given, text] : typed) {
      std::string name = plain_name(given);
      std::string value = text;
      const bool negates = name.starts_with("no-") && is_switch(name.substr(3));
      if (negates) name.erase(0, 3);
      if (find_typed_option(name) != nullptr) value = without_margins(value);
      if (is_switch(name)) {
        value = about(name, [&] { return parse_bool(text); }) != negates ? "true" : "false";
      }
      if (!values_.emplace(name, value).second) fail("--", name, " is given twice");
    }
    name_framework();
    refuse_lists();
    refuse_flags_beside_profile();
    refuse_foreign_mode();
    refuse_both_flips();
    expand();
    join_sides();
    for (const char* name : {"size", "fit", "cover", "resize", "thumbnail"}) read_geometry(name);
    keep_aspect();
    place();
  }

  OptionValues values() && { return std::move(values_); }

 private:
  template <class Parse>
  static std::invoke_result_t<Parse> about(Text name, Parse parse) {
    try {
      return parse();
    } catch (const Error& error) {
      fail("--", name, ": ", error.what());
    }
  }

  std::optional<std::string> take(const std::string& name) {
    const auto node = values_.extract(name);
    return node ? std::optional(node.mapped()) : std::nullopt;
  }

  /// Sets what the option `from` stands for.
  void put(Text from, Text name, Text value) {
    const auto [entry, is_new] = values_.emplace(name, value);
    if (!is_new && entry->second != value)
      fail("--", from, " stands for --", name, " here, and that is set too; give one");
  }

  [[noreturn]] static void refuse(const std::string& name, Text reason,
                                  std::vector<OptionValues> choices) {
    throw Misspelt(concat("--", name, ": ", reason), {name}, std::move(choices));
  }

  /// A model's steps look at the framework's name, and at whether a colon and a mode follow it.
  void name_framework() {
    const auto like = values_.find("like");
    if (like == values_.end()) return;
    std::string& text = like->second;
    if (text.find('.') == Text::npos && find_meaning(text, find_option("mode")->choices))
      refuse("like", "expected a framework, as in pillow:bicubic", {{{"mode", text}}});
    const std::size_t end = std::min(text.find_first_of(":,."), text.size());
    if (end < text.size() && text[end] == '.') text[end] = ':';
    text.replace(0, end, about("like", [&] { return find_framework(text.substr(0, end)).name; }));
  }

  void refuse_lists() const {
    for (const char* name : {"size", "fit", "cover", "crop", "pad", "resize", "thumbnail"}) {
      if (!values_.contains(name)) continue;
      const auto numbers = listed_integers(values_.at(name));
      if (numbers.size() == 4 && Text(name) == "crop") refuse_box(numbers);
      if (numbers.size() != 2) continue;
      std::vector<OptionValues> choices{{{name, concat(numbers[0], "x", numbers[1])}}};
      if (numbers[0] != numbers[1])
        choices.push_back({{name, concat(numbers[1], "x", numbers[0])}});
      refuse(name, "libraries disagree on the order of two lengths, and WxH has the width first",
             choices);
    }
    if (const auto crop = values_.find("crop");
        crop != values_.end() && is_fraction(crop->second)) {
      const double share = about("crop", [&] { return parse_number(crop->second + "e2"); });
      refuse("crop", "a length is a whole number", {{{"crop", concat(share, "%")}}});
    }
    const auto scale = values_.find("scale");
    if (scale == values_.end()) return;
    const auto sides = split(scale->second, 'x');
    if (sides.size() == 2 && std::ranges::all_of(sides, is_whole_number)) {
      refuse("scale", "expected a factor, such as 0.5 or 50%",
             {{{"fit", scale->second}}, {{"size", scale->second}}});
    }
  }

  [[noreturn]] static void refuse_box(const std::vector<std::string>& numbers) {
    const auto at = [&](std::size_t k) {
      return about("crop", [&] { return parse_integer(numbers[k]); });
    };
    const auto area = [&](std::int64_t width, std::int64_t height) {
      return OptionValues{{"crop", concat(width, "x", height, "+", at(0), "+", at(1))}};
    };
    std::vector choices{area(at(2), at(3))};
    if (at(2) > at(0) && at(3) > at(1) && std::max(at(0), at(1)) > 0)
      choices.push_back(area(at(2) - at(0), at(3) - at(1)));
    refuse("crop", "libraries end a box with its size or with its corner; ours is WxH+X+Y",
           choices);
  }

  /// Only where the profile can say the same. The rest is refused with the other native flags.
  void refuse_flags_beside_profile() const {
    if (!values_.contains("like")) return;
    std::string like = values_.at("like");
    std::vector<std::string> wrong;
    if (const auto mode = values_.find("mode"); mode != values_.end()) {
      like.insert(std::min(like.find(','), like.size()), ":" + mode->second);
      wrong.emplace_back("mode");
    }
    for (const char* name : {"align-corners", "antialias"}) {
      if (!values_.contains(name)) continue;
      like += concat(",", name, "=", values_.at(name));
      wrong.emplace_back(name);
    }
    if (wrong.empty()) return;
    try {
      Profile profile(like);
      // torch has no other Lanczos.
      if (profile.framework().name == "torch" && profile.mode() == "lanczos")
        profile.set("antialias", "true");
      like = profile.text();
    } catch (const Error&) {
      return;
    }
    const std::string reason =
        concat("--", wrong[0], " cannot go with --like, which takes its framework's own words");
    wrong.emplace_back("like");
    throw Misspelt(reason, wrong, {{{"like", like}}});
  }

  void refuse_foreign_mode() const {
    if (!values_.contains("mode") || values_.contains("like")) return;
    const std::string& mode = values_.at("mode");
    if (is_whole_number(mode))
      fail("--mode: libraries number their filters differently; give a name, such as bicubic");
    const std::string word = bare_word(mode);
    if (word == "lanczos4" || word == "linear-exact")
      refuse("mode", concat("'", mode, "' is OpenCV's own"), {{{"like", "opencv:" + word}}});
    if (lower_case(mode).find("inter_") == std::string::npos) return;
    refuse("mode", concat("'", mode, "' may be OpenCV's exact result, or our own filter"),
           {{{"like", "opencv:" + word}}, {{"mode", word}}});
  }

  [[nodiscard]] std::string value_or(const std::string& name, Text fallback) const {
    return values_.contains(name) ? values_.at(name) : std::string(fallback);
  }

  void refuse_both_flips() const {
    if (value_or("hflip", "") != "true" || value_or("vflip", "") != "true") return;
    const std::int64_t turn =
        about("rotate", [&] { return parse_integer(value_or("rotate", "0")); });
    if (turn == 180) fail("--hflip and --vflip undo --rotate 180; leave all three out");
    throw Misspelt("--hflip with --vflip is half a turn", {"hflip", "vflip", "rotate"},
                   {{{"rotate", to_text(((turn % 360) + 540) % 360)}}});
  }

  void expand() {
    for (const auto& [name, value, meaning] : expansions) {
      const auto given = values_.find(std::string(name));
      if (given == values_.end() || bare_word(given->second) != value) continue;
      values_.erase(given);
      for (const auto& [option, text] : meaning) {
        if (!option.empty()) put(name, option, text);
      }
    }
    // These are off, which is the default.
    for (const char* name : {"align-corners", "gray", "hflip", "vflip"}) values_.erase(name);
    if (const auto border = values_.find("border"); border != values_.end())
      std::ranges::replace(border->second, 'x', ',');
  }

  std::string take_length(const std::string& name) {
    const auto text = take(name);
    return text ? to_text(about(name, [&] { return parse_length(*text); })) : "";
  }

  void join_sides() {
    if (values_.contains("long-edge")) put("long-edge", "fit", take_length("long-edge"));
    const std::string size = concat(take_length("width"), "x", take_length("height"));
    if (size == "x") return;
    for (const Text name : geometry_options) {
      if (values_.contains(std::string(name)))
        fail("give either --", name, ", or --width and --height");
    }
    values_["size"] = size;
  }

  /// ImageMagick's geometry: a size, a share or an area, and then marks.
  void read_geometry(const std::string& name) {
    const auto given = take(name);
    if (!given) return;
    const std::string size = given->substr(0, given->find_last_not_of("<>^!@ ") + 1);
    const auto has = [&](char mark) { return given->find(mark, size.size()) != Text::npos; };
    if (has('@')) {
      if (!has('>')) put(name, "min-pixels", size);
      if (!has('<')) put(name, "max-pixels", size);
      return;
    }
    if (has('<')) fail("--", name, ": no size only enlarges; --min-pixels does, by the area");
    if (has('>')) put(name, "enlarge", "false");
    if (size.find('%') != Text::npos) return read_share(name, size);

    const bool is_foreign = name == "resize" || name == "thumbnail";
    const bool is_lone = is_whole_number(size);
    const auto offer = [&](Text reason, std::vector<OptionValues> choices) {
      for (OptionValues& choice : choices) {
        if (has('>')) choice["enlarge"] = "false";
      }
      refuse(name, reason, std::move(choices));
    };
    if (is_fraction(size)) offer("a length is a whole number", {{{"scale", size}}});
    if (has('^')) return put(name, "cover", size);
    if (has('!')) return put(name, "size", size);
    const bool has_one_side = size.starts_with('x') || size.ends_with('x');
    if (!is_foreign && name != "size") return put(name, has_one_side ? "size" : name, size);
    if (name == "thumbnail" && !has('>')) {
      offer("Pillow's never enlarges, and those of ImageMagick and vips do",
            {{{"fit", size}, {"enlarge", "false"}}, {{"fit", size}}});
    }
    if (is_lone && name != "thumbnail" && (is_foreign || has('>'))) {
      offer("one length may be the width, the longer side or the shorter",
            {{{"width", size}}, {{"fit", size}}, {{"short-edge", size}}});
    }
    if (!has_one_side && has('>')) return put(name, "fit", size);
    if (!has_one_side && is_foreign) {
      offer("ImageMagick keeps the aspect ratio, and other libraries do not",
            {{{"fit", size}}, {{"size", size}}});
    }
    put(name, "size", size);
  }

  void read_share(const std::string& name, std::string share) {
    std::erase(share, '%');
    const auto sides = split(share, 'x');
    if (sides.size() == 2 && sides[0] != sides[1]) {
      refuse(name, "two shares need their axes, which in an image are the height and the width",
             {{{"scale", concat(sides[1], "%,", sides[0], "%")}, {"axes", "0,1"}}});
    }
    put(name, "scale", concat(sides.size() == 2 ? sides[0] : Text(share), "%"));
  }

  void keep_aspect() {
    if (take("keep-aspect") != "true" || !values_.contains("size")) return;
    const Text size = values_.at("size");
    if (!size.starts_with('x') && !size.ends_with('x')) put("keep-aspect", "fit", *take("size"));
  }

  /// A crop also pads a side that is too short, so it suits any picture.
  [[noreturn]] void refuse_extent(const std::string& size) const {
    const auto is_it = [&](const char* name) {
      const std::string other = value_or(name, "");
      return other == size || concat(other, "x", other) == size;
    };
    OptionValues choice{{is_it("fit") ? "pad" : "crop", size}};
    std::vector<std::string> wrong{"extent"};
    const bool leaves_no_gap = is_it("cover") || is_it("size");
    if (!values_.contains("fill") && !leaves_no_gap)
      choice["fill"] = value_or("background", "white");
    if (!values_.contains("color")) wrong.emplace_back("background");
    throw Misspelt("--extent: ours crop and pad about the centre, and pad with --fill", wrong,
                   {choice});
  }

  void place() {
    if (const auto size = take("extent")) refuse_extent(*size);
    const auto gravity = take("gravity");
    if (!gravity) return;
    const bool pads = values_.contains("pad") || values_.contains("pad-multiple");
    if (!pads && !values_.contains("crop")) fail("--gravity needs --crop or --pad");
    // With a gravity, ImageMagick's offset counts from that place.
    if (const auto crop = values_.find("crop");
        crop != values_.end() && crop->second.ends_with("+0+0"))
      crop->second.resize(crop->second.size() - 4);
    if (pads) put("gravity", "pad-at", *gravity);
    if (values_.contains("crop")) put("gravity", "crop-at", *gravity);
  }

  OptionValues values_;
};

}  // namespace

std::span<const Alias> option_aliases() { return aliases; }

std::span<const Option> shorthand_options() { return shorthands; }

std::string plain_name(std::string_view name) {
  std::string flag(name);
  std::ranges::replace(flag, '_', '-');
  const std::size_t start = flag.starts_with("no-") ? 3 : 0;
  const auto* const alias = std::ranges::find(aliases, Text(flag).substr(start), &Alias::name);
  return alias == aliases.end() ? flag : concat(flag.substr(0, start), alias->meaning);
}

const Option* find_typed_option(std::string_view name) {
  const auto* const shorthand = std::ranges::find(shorthands, name, &Option::name);
  return shorthand != shorthands.end() ? shorthand : find_option(name);
}

void drop_overruled_as_typed(OptionValues& base, const RequestText& given) {
  RequestText meant{.steps = given.steps};
  for (const auto& [name, value] : given.own) meant.own[rival_of(name)] = value;
  const bool has_side = given.own.contains("width") || given.own.contains("height");
  std::erase_if(base, [&](const auto& entry) {
    const auto& [name, value] = entry;
    if (has_side && (name == "width" || name == "height")) return given.own.contains(name);
    OptionValues alone{{rival_of(name), value}};
    drop_overruled(alone, meant);
    return alone.empty();
  });
}

std::vector<std::string_view> shorthand_values(std::string_view option) {
  std::vector<Text> words;
  for (const Expansion& expansion : expansions) {
    if (expansion.name == option) words.push_back(expansion.value);
  }
  return words;
}

Misspelt::Misspelt(std::string cause, std::vector<std::string> names,
                   std::vector<OptionValues> meanings)
    : Error(concat(cause, "; write ", alternatives(meanings))),
      reason(std::move(cause)),
      wrong(std::move(names)),
      choices(std::move(meanings)) {}

OptionValues plain_options(const OptionValues& typed) { return Respelling(typed).values(); }

std::string message_for_keys(const Error& error, KeySyntax syntax, std::span<const Option> more) {
  if (const auto* const in_step = dynamic_cast<const StepError*>(&error))
    return message_with_keys(*in_step);
  const auto* const misspelt = dynamic_cast<const Misspelt*>(&error);
  if (misspelt == nullptr) return flags_as_keys(error.what(), more);
  std::vector<std::string> choices;
  for (const OptionValues& choice : misspelt->choices) {
    std::vector<std::string> entries;
    for (const auto& [name, value] : choice) entries.push_back(entry_text(name, value, syntax));
    choices.push_back(join(entries, ", "));
  }
  return concat(flags_as_keys(misspelt->reason), "; write ", join(choices, " or "));
}

std::vector<std::string> words_of(const OptionValues& values) {
  std::vector<std::string> words;
  for (const auto& [name, value] : values) {
    if (!is_switch(name)) words.insert(words.end(), {"--" + name, value});
  }
  for (const auto& [name, value] : values) {
    if (is_switch(name)) words.push_back(concat(value == "true" ? "--" : "--no-", name));
  }
  return words;
}

}  // namespace halfpixel
