// The presets and processors that identify tries by name.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/text.hpp"
#include "halfpixel/models.hpp"
#include "models/preprocessor.hpp"
#include "models/presets.hpp"
#include "models/transformers/classes.hpp"
#include "plan/parse.hpp"

namespace halfpixel {
namespace {

/// Smaller outputs come from no well-known model.
constexpr std::int64_t smallest_side = 96;

/// Each of `texts` with each of the values of one more key.
template <class Values>
std::vector<std::string> with_key(const std::vector<std::string>& texts, std::string_view key,
                                  const Values& values) {
  std::vector<std::string> longer;
  for (const auto& value : values) {
    for (const std::string& text : texts) longer.push_back(concat(text, ",", key, "=", value));
  }
  return longer;
}

/// With the settings that published models use.
std::vector<std::string> preset_texts(std::int64_t side) {
  using Words = std::vector<std::string_view>;
  const auto sized = [&](std::string_view name) {
    return std::vector{concat(name, ",size=", side)};
  };
  const Words filters{"bilinear", "bicubic"};
  const std::set<std::int64_t> edges{std::llround(static_cast<double>(side) / 0.875), side + 8,
                                     side + 32};
  std::vector<std::string> all;
  for (const std::vector<std::string>& texts : {
           with_key(with_key(sized("imagenet"), "resize", edges), "interpolation", filters),
           with_key(sized("open_clip"), "resize_mode", Words{"shortest", "longest", "squash"}),
           with_key(
               with_key(with_key(sized("timm"), "crop_pct", Words{"0.875", "0.9", "0.95", "1"}),
                        "interpolation", filters),
               "crop_mode", Words{"center", "squash"}),
           with_key(with_key(sized("ultralytics"), "stride", Words{"0", "32"}), "center",
                    Words{"true", "false"}),
           sized("yolox"),
           with_key(sized("keras"), "mode", Words{"caffe", "tf", "torch", "none"}),
           sized("tf_resize_with_pad"),
           std::vector<std::string>{"clean_fid"},
       }) {
    all.insert(all.end(), texts.begin(), texts.end());
  }
  return all;
}

void add_processor(const transformers::ProcessorClass& processor, nlohmann::json settings,
                   std::string_view remark, std::vector<KnownSteps>& known) {
  const std::string type = concat(processor.name, "ImageProcessor");
  settings["image_processor_type"] = type;
  const bool has_both = processor.backends == transformers::ProcessorClass::Backends::both;
  for (const bool is_pillow : {false, true}) {
    if (is_pillow && !has_both) break;
    const RequestText given{is_pillow ? OptionValues{{"like", "pillow"}} : OptionValues{}};
    known.push_back({concat(type, remark, is_pillow ? " on Pillow" : ""),
                     {},
                     parse_request(with_processor_settings(settings, given))});
  }
}

/// The classes whose checkpoints come in several sizes, and whether those crop.
constexpr auto resized_classes = std::to_array<std::pair<std::string_view, bool>>(
    {{"ViT", false}, {"Siglip", false}, {"Blip", false}, {"CLIP", true}, {"LlavaNext", true}});

const transformers::ProcessorClass& processor_named(std::string_view name) {
  return *std::ranges::find(transformers::processor_classes(), name,
                            &transformers::ProcessorClass::name);
}

/// The much used models that do not keep their class's defaults, and then every class.
std::vector<KnownSteps> published_processors() {
  std::vector<KnownSteps> all;
  const auto add = [&](std::string_view name, std::string_view model, nlohmann::json settings) {
    settings["image_mean"] = {0.485, 0.456, 0.406};
    settings["image_std"] = {0.229, 0.224, 0.225};
    add_processor(processor_named(name), std::move(settings), concat(" as for ", model), all);
  };
  add("ConvNext", "ResNet and ConvNeXt", {{"size", {{"shortest_edge", 224}}}});
  add("Bit", "DINOv2", {{"size", {{"shortest_edge", 256}}}});
  add("ViT", "DINO and MAE", nlohmann::json::object());
  add("DPT", "Depth Anything",
      {{"size", 518}, {"keep_aspect_ratio", true}, {"ensure_multiple_of", 14}});
  for (const transformers::ProcessorClass& processor : transformers::processor_classes())
    add_processor(processor, nlohmann::json::object(), "", all);
  return all;
}

}  // namespace

std::vector<KnownSteps> known_steps(const Shape& output) {
  std::vector<KnownSteps> known;
  if (output.size() < 2 || element_count(output) < 3 * smallest_side * smallest_side) return known;
  const std::int64_t side = std::ranges::max(output);
  const bool is_side = side >= smallest_side && side <= 4096;
  for (const std::string& text : is_side ? preset_texts(side) : std::vector<std::string>{}) {
    const std::string plain = Rule(text, find_preset(text).keys).text();
    known.push_back({std::string(find_preset(text).name), plain, preset_request(plain)});
  }

  static const std::vector<KnownSteps> published = published_processors();
  known.insert(known.end(), published.begin(), published.end());
  for (const auto& [name, crops] : resized_classes) {
    if (!is_side || side == (name == "Blip" ? 384 : 224)) continue;
    const nlohmann::json settings =
        crops ? nlohmann::json{{"size", {{"shortest_edge", side}}}, {"crop_size", side}}
              : nlohmann::json{{"size", {{"height", side}, {"width", side}}}};
    add_processor(processor_named(name), settings, concat(" at ", side), known);
  }
  return known;
}

}  // namespace halfpixel
