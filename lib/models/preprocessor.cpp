#include "models/preprocessor.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "models/json_file.hpp"
#include "models/presets.hpp"
#include "models/transformers/classes.hpp"
#include "pipeline/options.hpp"
#include "plan/parse.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

using Json = nlohmann::json;
using transformers::identify_hint;
using transformers::processor_classes;
using transformers::ProcessorClass;
using transformers::Text;
namespace fs = std::filesystem;

/// Every switch that some class of transformers has. A class passes over those that are not its
/// own, and so does halfpixel. Any other comes from other code, and may well touch pixels.
constexpr Text known_switches =
    "do_affine_transform,do_align_long_axis,do_center_crop,do_color_quantize,"
    "do_convert_annotations,do_convert_rgb,do_crop_margin,do_flip_channel_order,do_grayscale,"
    "do_image_splitting,do_map_pixels,do_normalize,do_pad,do_pan_and_scan,do_reduce_labels,"
    "do_rescale,do_resize,do_sample_frames,do_split_image,do_thumbnail";

const ProcessorClass& class_named(const std::string& type) {
  for (const ProcessorClass& known : processor_classes()) {
    for (const Text suffix : {"ImageProcessor", "ImageProcessorFast", "FeatureExtractor"}) {
      if (type == concat(known.name, suffix)) return known;
    }
  }
  fail("the processor '", type, "' is not reproduced; ", identify_hint);
}

std::string type_in(const Json& file) {
  const std::string type = text_at(file, "image_processor_type");
  return type.empty() ? text_at(file, "feature_extractor_type") : type;
}

/// Early files name no class. transformers then goes by the model's own configuration.
const ProcessorClass& class_of(const Json& file, const fs::path& model_file) {
  if (const std::string type = type_in(file); !type.empty()) return class_named(type);
  if (!model_file.empty() && fs::exists(model_file)) {
    const Json model = read_json_object(model_file);
    if (const std::string type = type_in(model); !type.empty()) return class_named(type);
    const std::string type = text_at(model, "model_type");
    for (const ProcessorClass& known : processor_classes()) {
      if (std::ranges::count(split(known.models, ','), type) != 0) return known;
    }
    fail("it has no image_processor_type, and the model_type '", type,
         "' of config.json is not reproduced; ", identify_hint);
  }
  // Of the classes of that time, only ViT's wrote a size and nothing about crops.
  if (!file.contains("size") || file.contains("crop_size")) {
    fail("it has no image_processor_type, and no config.json lies beside it");
  }
  return class_named("ViTImageProcessor");
}

/// As in transformers, a class with one back end uses it whichever is asked for.
std::string library_for(const ProcessorClass& processor, const std::string& like) {
  using enum ProcessorClass::Backends;
  const bool is_backend = like.empty() || like == "pillow" || like == "torchvision";
  if (is_backend && processor.backends == pillow) return "pillow";
  return like.empty() || (is_backend && processor.backends == torchvision) ? "torchvision" : like;
}

RequestText steps_of(const Json& file, const ProcessorClass& processor, RequestText given) {
  std::vector<Text> defaults{transformers::common_defaults};
  defaults.insert(defaults.end(), processor.defaults.begin(), processor.defaults.end());
  transformers::Settings settings(file, processor.name, defaults);
  for (const auto& [key, value] : file.items()) {
    if (key.starts_with("do_") && std::ranges::count(split(known_switches, ','), key) == 0 &&
        value == true) {
      settings.refuse(key);
    }
  }

  const auto like = given.own.extract("like");
  transformers::Builder builder{settings, library_for(processor, like ? like.mapped() : "")};
  const std::string& library = builder.library;
  if (library.find(':') < library.find(',')) given.own["like"] = Profile(library).text();
  settings.set("pillow", Profile(library).framework().name == "pillow" ? "true" : "false");

  // The reader hands over RGB. Arrays, and other readers' pictures, may have alpha or be grey.
  builder.steps = {{{"color", "rgb"}}};
  if (settings.is_on("do_convert_rgb")) builder.steps[0]["background"] = "white";
  for (const transformers::Stage& stage : processor.stages) stage.run(builder);

  if (given.own.contains("crop")) {
    given.own.emplace("crop-rounding", transformers::crop_rounding_of(settings));
  }
  return with_overrides(std::move(builder).finish(), given);
}

void check_given(const RequestText& given) {
  const auto native = given_options(parse_request(given), native_options);
  if (native.empty()) return;
  fail("--", native[0], " cannot go with --preprocessor; --like picks another filter or library");
}

/// A whole processor's file holds the image processor's under this key.
constexpr const char* nested = "image_processor";

Json unwrapped(const Json& file) {
  return file.contains(nested) && file[nested].is_object() ? file[nested] : file;
}

template <class Function>
auto about(const fs::path& file, Function function) {
  try {
    return function();
  } catch (const Error& error) {
    fail(file.string(), ": ", error.what());
  }
}

bool holds_timm_config(const fs::path& file) {
  return about(file, [&] { return is_timm_config(read_json_object(file)); });
}

fs::path file_in(const fs::path& folder) {
  fs::path whole = folder / "processor_config.json";
  const bool holds_it =
      fs::exists(whole) && about(whole, [&] { return read_json_object(whole).contains(nested); });
  if (holds_it) return whole;
  const fs::path own = folder / "preprocessor_config.json";
  const fs::path model = folder / "config.json";
  return !fs::exists(own) && fs::exists(model) && holds_timm_config(model) ? model : own;
}

}  // namespace

FileModel with_preprocessor(const fs::path& path, const RequestText& given) {
  check_given(given);
  const fs::path file = fs::is_directory(path) ? file_in(path) : path;
  return about(file, [&] {
    const Json settings = unwrapped(read_json_object(file));
    const fs::path model_file = file.parent_path() / "config.json";
    FileModel model =
        is_timm_config(settings)
            ? FileModel{with_timm_config(settings, given), find_preset("timm").reader}
            : FileModel{steps_of(settings, class_of(settings, model_file), given), "transformers"};
    // What is wrong with the flags is the file's fault, since the given ones were checked.
    parse_request(model.text);
    return model;
  });
}

RequestText with_processor_settings(const Json& settings, const RequestText& given) {
  check_given(given);
  const Json own = unwrapped(settings);
  return steps_of(own, class_of(own, {}), given);
}

}  // namespace halfpixel
