#include "models/preprocessor.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/nesting.hpp"
#include "core/text.hpp"
#include "halfpixel/options.hpp"
#include "pipeline/options.hpp"
#include "plan/resolve.hpp"

namespace halfpixel {
namespace {

using Json = nlohmann::json;
using Text = std::string_view;
namespace fs = std::filesystem;

struct Processor {
  /// Its class in transformers, without "ImageProcessor".
  Text name;
  /// The `model_type`s that use it.
  Text models;
  /// The class's defaults where they are not `common_defaults`, and the settings that only it has.
  Text defaults;
};

constexpr Text common_defaults = R"({
  "do_convert_rgb": false, "do_resize": true, "resample": 3, "default_to_square": false,
  "do_center_crop": false, "crop_size": null, "do_rescale": true,
  "rescale_factor": 0.00392156862745098, "do_normalize": true, "image_mean": [0.5, 0.5, 0.5],
  "image_std": [0.5, 0.5, 0.5], "data_format": "channels_first"})";

constexpr Text clip_defaults = R"({
  "do_convert_rgb": true, "size": {"shortest_edge": 224}, "do_center_crop": true, "crop_size": 224,
  "image_mean": [0.48145466, 0.4578275, 0.40821073],
  "image_std": [0.26862954, 0.26130258, 0.27577711]})";

constexpr auto processors = std::to_array<Processor>({
    {"ViT", "vit", R"({"size": [224, 224], "resample": 2, "default_to_square": true})"},
    {"CLIP", "clip", clip_defaults},
    {"Bit", "bit,dinov2", clip_defaults},
    {"ConvNext", "convnext,convnextv2,resnet",
     R"({"size": {"shortest_edge": 384}, "crop_pct": 0.875})"},
    {"Detr", "detr", R"({"size": {"shortest_edge": 800, "longest_edge": 1333}, "max_size": 1333,
      "resample": 2, "image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]})"},
});

/// These leave one image's pixels alone. Without `pad_size`, padding only evens out a batch.
constexpr auto without_effect = std::to_array<Text>(
    {"image_processor_type", "feature_extractor_type", "processor_class", "_processor_class",
     "_valid_processor_keys", "model_input_names", "return_tensors", "disable_grouping", "device",
     "format", "do_convert_annotations", "do_pad", "pad_and_return_pixel_mask"});

/// In the order of Pillow's numbers, which `resample` holds.
constexpr auto filters =
    std::to_array<Text>({"nearest", "lanczos", "bilinear", "bicubic", "box", "hamming"});

Json read_object(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read: ", std::strerror(errno));
  try {
    Json json = Json::parse(file, limit_nesting, true, /*ignore_comments=*/true);
    if (!json.is_object()) fail("expected a JSON object");
    return json;
  } catch (const Json::exception& error) {
    const Text message = error.what();
    fail(message.substr(message.find(' ') + 1));
  }
}

std::string text_at(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// 224.0 counts too.
bool is_whole(const Json& value, std::int64_t lowest, std::int64_t highest) {
  return value.is_number() && value >= lowest && value <= highest &&
         value == value.get<std::int64_t>();
}

const Processor& processor_named(const std::string& type) {
  std::vector<Text> names;
  for (const Processor& known : processors) {
    for (const Text suffix : {"ImageProcessor", "FeatureExtractor"}) {
      if (type.starts_with(concat(known.name, suffix))) return known;
    }
    names.push_back(known.name);
  }
  fail("the processor '", type, "' is not implemented; these are: ", join(names, ", "));
}

/// Early files name no class. transformers then goes by the model's own configuration.
const Processor& processor_of(const Json& file, const fs::path& path) {
  for (const char* key : {"image_processor_type", "feature_extractor_type"}) {
    if (const std::string type = text_at(file, key); !type.empty()) return processor_named(type);
  }
  if (const fs::path model = path.parent_path() / "config.json"; fs::exists(model)) {
    const std::string type = text_at(read_object(model), "model_type");
    for (const Processor& known : processors) {
      if (std::ranges::count(split(known.models, ','), type) != 0) return known;
    }
    fail("it has no image_processor_type, and the model_type '", type,
         "' of config.json is not implemented");
  }
  // Of the classes of that time, only ViT's wrote a size and nothing about crops.
  if (!file.contains("size") || file.contains("crop_size")) {
    fail("it has no image_processor_type, and no config.json lies beside it");
  }
  return processors.front();
}

/// A file's settings over its class's defaults.
class Settings {
 public:
  Settings(const Json& file, const Processor& processor)
      : processor_(processor), values_(Json::parse(common_defaults)) {
    values_.update(Json::parse(processor.defaults));
    for (const auto& [key, value] : file.items()) {
      if (std::ranges::count(without_effect, key) != 0) continue;
      if (key == "use_square_size" && value == false) continue;
      if (value.is_null()) {
        set_to_none(key);
        continue;
      }
      if (!values_.contains(key)) refuse(key);
      values_[key] = value;
    }
    if (values_.contains("max_size")) values_["default_to_square"] = false;
    if (values_["data_format"] != "channels_first") refuse("data_format");
  }

  [[nodiscard]] OptionValues geometry() const {
    if (!is_on("do_resize")) return {};
    const Json& size = values_["size"];
    const bool plain = size.is_number() && !is_on("default_to_square");
    if (!plain && !(size.is_object() && size.contains("shortest_edge"))) {
      if (values_.contains("crop_pct")) fail("size needs a shortest_edge");
      return {{"size", width_by_height("size")}};
    }
    const std::int64_t edge = length("size", plain ? size : size["shortest_edge"]);
    const bool has_limit =
        plain ? !values_.value("max_size", Json()).is_null() : size.contains("longest_edge");
    if (!plain && size.size() != (has_limit ? 2U : 1U)) refuse("size", " as ", size.dump());
    if (values_.contains("crop_pct")) return convnext_geometry(edge);
    if (!has_limit) return {{"short-edge", to_text(edge)}};
    const std::int64_t limit =
        plain ? length("max_size", values_["max_size"]) : length("size", size["longest_edge"]);
    return {{"short-edge", to_text(edge)}, {"max-edge", to_text(limit)}, {"max-edge-rule", "detr"}};
  }

  [[nodiscard]] OptionValues preprocessing() const {
    OptionValues options{{"out-layout", "NCHW"}};
    if (is_on("do_center_crop")) {
      // DETR never crops, and ConvNeXt would crop twice.
      if (values_.contains("max_size") || values_.contains("crop_pct")) refuse("do_center_crop");
      options["crop"] = width_by_height("crop_size");
    }
    if (is_on("do_rescale")) options["divide"] = to_text(1 / positive("rescale_factor"));
    if (is_on("do_normalize")) {
      options["mean"] = numbers("image_mean");
      options["std"] = numbers("image_std");
    }
    // The others need three channels too, and leave it to load_image, which drops alpha.
    const bool needs_rgb = is_on("do_normalize") && values_["image_mean"].size() == 3;
    if (is_on("do_convert_rgb") || needs_rgb) options["color"] = "rgb";
    if (is_on("do_convert_rgb")) options["background"] = "white";
    return options;
  }

  /// `like`, with the file's filter unless it names its own.
  [[nodiscard]] Profile profile(std::string like) const {
    const std::size_t name_end = std::min(like.find(','), like.size());
    if (like.find(':') < name_end) return Profile(like);
    const Text framework = Profile(like).framework().name;
    const Json& number = values_["resample"];
    if (!is_whole(number, 0, filters.size() - 1)) {
      fail("resample is ", number.dump(), ", which is none of Pillow's filters, 0 to 5");
    }
    Text mode = filters.at(number.get<std::size_t>());
    if (mode == "nearest" && framework == "torchvision") mode = "nearest-exact";
    if (std::ranges::count(find_framework(framework).modes, mode, &FrameworkMode::name) == 0) {
      fail("resample is ", mode, ", which is no mode of ", framework, "; give --like a mode");
    }
    return Profile(like.insert(name_end, concat(":", mode)));
  }

 private:
  /// In transformers, None turns a step or a limit off, and picks the back end's own filter.
  void set_to_none(const std::string& key) {
    if (!values_.contains(key)) return;
    if (values_[key].is_boolean()) values_[key] = false;
    if (key == "max_size") values_[key] = nullptr;
    if (key == "resample") values_[key] = 2;
  }

  template <class... Detail>
  [[noreturn]] void refuse(Text key, const Detail&... detail) const {
    fail("the setting '", key, "'", detail..., " is not implemented for ", processor_.name);
  }

  [[nodiscard]] bool is_on(const char* key) const {
    if (!values_[key].is_boolean()) fail(key, " must be true or false, not ", values_[key].dump());
    return values_[key].get<bool>();
  }

  [[nodiscard]] double positive(const char* key) const {
    const Json& value = values_[key];
    if (!value.is_number() || value <= 0) fail(key, " must be above zero, not ", value.dump());
    return value.get<double>();
  }

  [[nodiscard]] std::string numbers(const char* key) const {
    const Json list = values_[key].is_array() ? values_[key] : Json::array({values_[key]});
    if (list.empty() || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number))) {
      fail(key, " must be a number or a list of them, not ", values_[key].dump());
    }
    return join(list.get<std::vector<double>>(), ",");
  }

  static std::int64_t length(Text key, const Json& value) {
    if (!is_whole(value, 1, longest_axis)) {
      fail(key, " holds ", value.dump(), ", which is no length");
    }
    return value.get<std::int64_t>();
  }

  [[nodiscard]] std::string width_by_height(const char* key) const {
    const Json& size = values_[key];
    if (size.is_array() && size.size() == 2) {
      return concat(length(key, size[1]), "x", length(key, size[0]));
    }
    if (!size.is_object()) return concat(length(key, size), "x", length(key, size));
    if (size.size() != 2 || !size.contains("width") || !size.contains("height")) {
      refuse(key, " as ", size.dump());
    }
    return concat(length(key, size["width"]), "x", length(key, size["height"]));
  }

  [[nodiscard]] OptionValues convnext_geometry(std::int64_t edge) const {
    const std::string square = concat(edge, "x", edge);
    if (edge >= 384) return {{"size", square}};
    const double before_crop = std::floor(static_cast<double>(edge) / positive("crop_pct"));
    return {{"short-edge", to_text(length("size / crop_pct", before_crop))}, {"crop", square}};
  }

  const Processor& processor_;
  Json values_;
};

bool has_any(const OptionValues& options, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* name) { return options.contains(name); });
}

void add_settings(const fs::path& path, OptionValues& options) {
  Json file = read_object(path);
  // A whole processor's file holds the image processor's under this key.
  if (file.value("image_processor", Json()).is_object()) file = Json(file["image_processor"]);
  const Settings settings(file, processor_of(file, path));

  const Profile profile = settings.profile(options.emplace("like", "torchvision").first->second);
  options["like"] = profile.text();
  OptionValues geometry = settings.geometry();
  if (!has_any(options, {"size", "shape", "scale", "short-edge", "fit", "cover"})) {
    options.merge(geometry);
  }
  OptionValues preprocessing = settings.preprocessing();
  if (options.contains("color")) preprocessing.erase("background");
  options.merge(preprocessing);
  // The two back ends differ only where the crop is larger than the image.
  if (options.contains("crop")) {
    options.emplace("crop-rounding",
                    profile.framework().name == "pillow" ? "floor" : "toward_zero");
  }
}

}  // namespace

OptionValues with_preprocessor(const fs::path& path, OptionValues given) {
  Request checked;
  for (const auto& [name, value] : given) set_option(checked, name, value);
  if (const auto native = given_options(checked, native_options); !native.empty()) {
    fail("--", native[0], " cannot go with --preprocessor; --like picks another filter or library");
  }
  const fs::path file = fs::is_directory(path) ? path / "preprocessor_config.json" : path;
  try {
    add_settings(file, given);
  } catch (const Error& error) {
    fail(file.string(), ": ", error.what());
  }
  return given;
}

}  // namespace halfpixel
