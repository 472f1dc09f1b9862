#include "models/transformers/stages.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "profiles/profile.hpp"

namespace halfpixel::transformers {
namespace {

/// In the order of Pillow's numbers, which `resample` holds.
constexpr auto filters =
    std::to_array<Text>({"nearest", "lanczos", "bilinear", "bicubic", "box", "hamming"});

/// `library` with the file's filter, unless it names its own.
std::string with_filter(std::string library, const Settings& settings) {
  const std::size_t name_end = std::min(library.find(','), library.size());
  if (library.find(':') < name_end) return library;
  const Framework& framework = Profile(library).framework();
  const std::int64_t number =
      settings.holds("resample", "null") ? 2 : settings.whole("resample", 0);
  if (number >= std::ssize(filters)) {
    fail("resample is ", number, ", which is none of Pillow's filters, 0 to 5");
  }
  Text mode = filters[number];
  if (mode == "nearest" && framework.name == "torchvision") mode = "nearest-exact";
  if (std::ranges::count(framework.modes, mode, &FrameworkMode::name) == 0) {
    fail("resample is ", mode, ", which is no mode of ", framework.name, "; give --like a mode");
  }
  return library.insert(name_end, concat(":", mode));
}

bool holds(Text conditions, const Settings& settings) {
  return std::ranges::all_of(split(conditions, ' '), [&](Text condition) {
    return std::ranges::any_of(split(condition, '|'), [&](Text key) {
      return key.empty() || (key[0] == '!' ? !settings.is_on(key.substr(1)) : settings.is_on(key));
    });
  });
}

/// Python's `int(length / share)`.
std::int64_t before_crop(const Settings& settings, Text key) {
  const double length = static_cast<double>(settings.whole(key)) / settings.positive("crop_pct");
  if (length > 0x1p31) settings.refuse("crop_pct");
  return static_cast<std::int64_t>(length);
}

/// Replaces each number of a setting.
template <class Function>
void change(Settings& settings, Text key, Function function) {
  std::vector<double> values = settings.numbers(key);
  std::ranges::transform(values, values.begin(), function);
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    settings.refuse(key);
  }
  settings.set(key, concat("[", join(values, ","), "]"));
}

/// Makes `normalize` run with a mean of 0 and a deviation of 1, if it was off.
void turn_on_normalizing(Settings& settings) {
  if (settings.is_on("do_normalize")) return;
  settings.set("do_normalize", "true");
  settings.set("image_mean", "0");
  settings.set("image_std", "1");
}

/// Whether `size` is one number, which these classes always take for the shorter side.
bool has_plain_size(Settings& settings) {
  settings.set("default_to_square", "false");
  return settings.is_on("size.shortest_edge") &&
         settings.holds("size", settings.expanded("{size.shortest_edge}"));
}

void subtract_one(Settings& settings) {
  turn_on_normalizing(settings);
  change(settings, "image_mean", [](double mean) { return mean + 1; });
}

}  // namespace

void Builder::add(Text flags) {
  const std::vector<Text> words = split(flags, ' ');
  OptionValues values;
  for (std::size_t k = 0; k + 1 < words.size(); k += 2) {
    const Text name = words[k].substr(2);
    if (name == "like") {
      const Text method = words[k + 1];
      like = method.starts_with("{like}") ? concat(library, method.substr(6)) : concat(method);
      // A class's own call of torch runs where the user's does.
      if (method.starts_with("torch") && library.starts_with("torch")) {
        for (const Text key : {"device", "threads"})
          like += concat(",", key, "=", Profile(library).value(key));
      }
    } else if (name == "outputs") {
      outputs.push_back(settings.expanded(words[k + 1]));
    } else {
      values.emplace(name, settings.expanded(words[k + 1]));
    }
  }
  if (values.empty()) return;
  if (values.contains("crop") || values.contains("crop-rule")) {
    values.emplace("crop-rounding", crop_rounding_of(settings));
  }
  const bool resamples =
      std::ranges::any_of(std::array{"size", "short-edge", "size-rule", "multiple-of", "tiles"},
                          [&](const char* name) { return values.contains(name); });
  OptionValues& group = append_flags(steps, std::move(values));
  if (!resamples) return;
  const std::string& method = like.empty() ? library : like;
  group["like"] =
      Profile(method.starts_with("skimage") ? method : with_filter(method, settings)).text();
}

ModelSteps Builder::finish() && {
  const bool has_layout = std::ranges::any_of(steps, [](const OptionValues& group) {
    return group.contains("out-layout") || group.contains("patches");
  });
  const bool has_tiles =
      std::ranges::any_of(steps, [](const OptionValues& group) { return group.contains("tiles"); });
  if (!has_layout) add(has_tiles ? "--out-layout CHW" : "--out-layout NCHW");
  // A class that does not convert takes any channels, unless it has a mean for each of three.
  const bool needs_three = std::ranges::any_of(steps, [](const OptionValues& group) {
    return group.contains("mean") && group.at("mean").find(',') != std::string::npos;
  });
  if (!needs_three && !settings.is_on("do_convert_rgb") && steps.front()["color"] == "rgb") {
    steps.front().erase("color");
  }
  if (!outputs.empty()) steps.back()["outputs"] = join(outputs, ",");
  // It decides what becomes of alpha, and serves a geometry that the user adds.
  if (!steps.front().contains("like")) {
    steps.front()["like"] = Profile(with_filter(library, settings)).text();
  }
  return std::move(steps);
}

void Stage::run(Builder& builder) const {
  if (!holds(when, builder.settings)) return;
  if (!needed.empty() && builder.settings.is_on(needed) != needs_on)
    builder.settings.refuse(needed);
  function != nullptr ? function(builder) : builder.add(flags);
}

Stage refuse(Text key) {
  Stage stage("");
  stage.needed = key;
  return stage;
}

Stage require(Text key) {
  Stage stage = refuse(key);
  stage.needs_on = true;
  return stage;
}

Text crop_rounding_of(const Settings& settings) {
  return settings.is_on("pillow") ? "floor" : "toward_zero";
}

void resize(Builder& builder) {
  const auto has = [&](Text key) { return builder.settings.is_on(key); };
  if (!has("do_resize")) return;
  std::string flags = "--size {size:size}";
  if (has("size.max_height")) {
    flags = "--size-rule fit_floor,size={size.max_width}x{size.max_height}";
  }
  if (has("size.shortest_edge")) {
    flags = concat(
        "--short-edge {size.shortest_edge}",
        has("size.longest_edge") ? " --max-edge {size.longest_edge} --max-edge-rule detr" : "");
  }
  builder.add(flags);
}

void resize_without_limit(Builder& builder) {
  if (builder.settings.is_on("size.shortest_edge"))
    builder.settings.set("size.longest_edge", "null");
  resize(builder);
}

void center_crop(Builder& builder) {
  if (builder.settings.is_on("do_center_crop")) builder.add("--crop {crop_size:size}");
}

void normalize(Builder& builder) {
  const Settings& settings = builder.settings;
  OptionValues flags;
  if (settings.is_on("do_rescale")) {
    flags["divide"] = to_text(1 / settings.positive("rescale_factor"));
  }
  for (const auto& [flag, key] : {std::pair{"mean", "image_mean"}, {"std", "image_std"}}) {
    if (!settings.is_on("do_normalize")) break;
    std::vector<double> values = settings.numbers(key);
    if (builder.reverses_means) std::ranges::reverse(values);
    flags[flag] = join(values, ",");
  }
  if (!flags.empty()) append_flags(builder.steps, std::move(flags));
}

void pad(Builder& builder) {
  // Without a size, padding only evens out a batch.
  if (holds("do_pad pad_size", builder.settings)) {
    builder.add("--pad {pad_size:size} --pad-at top-left");
  }
}

void rescale(Builder& builder) {
  builder.settings.set("do_normalize", "false");
  normalize(builder);
}

void floats_under_pillow(Builder& builder) {
  if (holds("pillow !do_rescale !do_normalize", builder.settings)) builder.add("--dtype float32");
}

void drop_alpha(Builder& builder) { builder.steps.front().erase("background"); }

void always_bicubic(Builder& builder) { builder.settings.set("resample", "3"); }

void to_bgr(Builder& builder) { builder.steps.front()["color"] = "bgr"; }

void to_bgr_after_normalizing(Builder& builder) {
  to_bgr(builder);
  builder.reverses_means = true;
}

void pad_with_mean(Builder& builder) {
  std::vector<double> fill = builder.settings.numbers("image_mean");
  for (double& value : fill) value = std::trunc(value * 255);
  builder.add(concat("--pad square --fill ", join(fill, ",")));
}

void tvp_pad(Builder& builder) {
  const Settings& settings = builder.settings;
  if (settings.is_on("pad_mode") && settings.word("pad_mode") != "constant") {
    settings.refuse("pad_mode");
  }
  pad(builder);
}

void fuyu_pad(Builder& builder) {
  if (builder.settings.word("padding_mode") != "constant") builder.settings.refuse("padding_mode");
  builder.add(concat("--pad {size:size} --pad-at top-left --fill ",
                     builder.settings.whole("padding_value", 0)));
}

void same_line_height(Builder& builder) {
  const Settings& settings = builder.settings;
  if (settings.is_on("do_pad") &&
      settings.whole("pad_size.height") != settings.whole("size.height")) {
    settings.refuse("pad_size");
  }
}

void convnext_resize(Builder& builder) {
  const std::int64_t edge = builder.settings.whole("size.shortest_edge");
  if (edge >= 384) return builder.add(concat("--size ", edge, "x", edge));
  builder.add(concat("--short-edge ", before_crop(builder.settings, "size.shortest_edge"),
                     " --crop ", edge, "x", edge));
}

void maskformer_resize(Builder& builder) {
  resize(builder);
  if (!builder.settings.is_on("size_divisor")) return;
  builder.steps.back().insert(
      {{"multiple-of", builder.settings.expanded("{size_divisor}")}, {"size-rounding", "ceil"}});
}

void levit_resize(Builder& builder) {
  if (!builder.settings.is_on("size.shortest_edge")) return builder.add("--size {size:size}");
  const auto edge = static_cast<double>(builder.settings.whole("size.shortest_edge"));
  builder.add(concat("--short-edge ", static_cast<std::int64_t>(256.0 / 224 * edge)));
}

void poolformer_resize(Builder& builder) {
  const Settings& settings = builder.settings;
  if (!settings.is_on("crop_pct")) return resize(builder);
  if (settings.is_on("size.shortest_edge")) {
    return builder.add(concat("--short-edge ", before_crop(settings, "size.shortest_edge")));
  }
  const auto [width, height] = settings.size("size");
  const std::int64_t across = before_crop(settings, "size.width");
  builder.add(width == height
                  ? concat("--short-edge ", across)
                  : concat("--size ", across, "x", before_crop(settings, "size.height")));
}

void donut_resize(Builder& builder) {
  Settings& settings = builder.settings;
  const auto [width, height] = settings.size("size");
  // Only this class lists the width first.
  if (settings.holds("size", concat("[", height, ",", width, "]"))) {
    settings.set("size", concat("[", width, ",", height, "]"));
  }
  if (settings.is_on("do_resize")) builder.add(concat("--short-edge ", std::min(width, height)));
}

void llava_next_tiles(Builder& builder) {
  const Settings& settings = builder.settings;
  const bool has_sides = settings.is_on("size.height");
  const Text edge = has_sides ? "{size.height}" : "{size.shortest_edge}";
  builder.add(concat("--tiles llava_next,canvases={image_grid_pinpoints:sizes},batch=1,size=",
                     settings.is_on("crop_size.height") ? "{crop_size.height}" : edge,
                     ",whole=", has_sides ? "{size:size}" : edge));
}

void onevision_canvases(Builder& builder) {
  if (builder.settings.is_on("image_grid_pinpoints")) return;
  std::vector<std::string> canvases;
  for (int rows = 1; rows <= 6; ++rows) {
    for (int columns = 1; columns <= 6; ++columns) {
      canvases.push_back(concat("[", 384 * rows, ",", 384 * columns, "]"));
    }
  }
  builder.settings.set("image_grid_pinpoints", concat("[", join(canvases, ","), "]"));
}

void nemotron_resize(Builder& builder) {
  const Settings& settings = builder.settings;
  const double merge = std::rint(1 / settings.positive("downsample_ratio"));
  const auto least = static_cast<double>(settings.whole("min_num_patches", 0));
  double most = static_cast<double>(settings.whole("max_model_len") - 4) * merge * merge;
  if (settings.is_on("max_num_patches")) {
    most = std::min(most, static_cast<double>(settings.whole("max_num_patches")));
  }
  builder.add(concat("--cast float32 --size-rule nemotron,multiple={patch_size},merge=", merge,
                     ",min_patches=", least, ",max_patches=", std::max(most, least)));
}

void efficientnet_scaling(Builder& builder) {
  Settings& settings = builder.settings;
  const bool normalizes = settings.is_on("do_normalize");
  settings.copy("top_std", "image_std");
  if (holds("do_rescale rescale_offset", settings)) subtract_one(settings);
  if (!settings.is_on("include_top")) return;
  turn_on_normalizing(settings);
  settings.copy("image_std", "top_std");
  if (normalizes) change(settings, "image_std", [](double value) { return value * value; });
}

void vivit_scaling(Builder& builder) {
  if (holds("do_rescale offset", builder.settings)) subtract_one(builder.settings);
}

void read_clip_square(Builder& builder) {
  // It takes the class's size, and not the file's.
  if (builder.settings.is_on("use_square_size")) builder.settings.set("size", "[224, 224]");
}

void read_detr_keys(Builder& builder) {
  Settings& settings = builder.settings;
  if (settings.is_given("pad_and_return_pixel_mask") && !settings.is_given("do_pad")) {
    settings.copy("do_pad", "pad_and_return_pixel_mask");
  }
  if (!settings.is_given("max_size")) settings.set("max_size", "1333");
  if (has_plain_size(settings)) settings.copy("size.longest_edge", "max_size");
}

void read_maskformer_size(Builder& builder) {
  Settings& settings = builder.settings;
  const bool is_default = !settings.is_given("size") || !settings.is_on("size");
  if ((has_plain_size(settings) || is_default) && settings.is_on("max_size")) {
    settings.copy("size.longest_edge", "max_size");
  }
}

void read_pixel_budget(Builder& builder) {
  Settings& settings = builder.settings;
  if (settings.holds("size", "[672, 672]")) settings.set("size", "null");
  for (const auto& [key, edge] :
       {std::pair{"min_pixels", "size.shortest_edge"}, {"max_pixels", "size.longest_edge"}}) {
    if (!settings.is_on(key)) continue;
    settings.copy(edge, key);
    settings.set(concat("size.", key), "null");
  }
}

void read_idefics_size(Builder& builder) {
  Settings& settings = builder.settings;
  if (settings.is_on("image_size")) {
    settings.set("size", settings.expanded("[{image_size}, {image_size}]"));
  }
}

void read_owl_rescale(Builder& builder) {
  if (builder.settings.is_given("rescale")) builder.settings.copy("do_rescale", "rescale");
}

void read_swin2sr_pad(Builder& builder) {
  Settings& settings = builder.settings;
  if (settings.is_on("pad_size") && !settings.is_given("size_divisor")) {
    settings.copy("size_divisor", "pad_size");
  }
}

void read_nemotron_norm(Builder& builder) {
  Settings& settings = builder.settings;
  for (const auto& [old, key] : {std::pair{"norm_mean", "image_mean"}, {"norm_std", "image_std"}}) {
    if (settings.is_on(old) && !settings.is_given(key)) settings.copy(key, old);
  }
}

}  // namespace halfpixel::transformers
