#include "models/presets.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "profiles/profile.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

constexpr const char* imagenet_mean = "0.485,0.456,0.406";
constexpr const char* imagenet_std = "0.229,0.224,0.225";

OptionValues operator|(OptionValues flags, OptionValues more) {
  flags.merge(more);
  return flags;
}

std::string size_text(Size size) { return concat(size.width, "x", size.height); }

std::string rule_for(Text name, Size size) { return concat(name, ",size=", size_text(size)); }

OptionValues on_pil_image(const Rule& keys) {
  return {{"like", concat("torchvision:", keys.word("interpolation"), ",input=pil")}};
}

OptionValues normalized(const char* mean, const char* deviation, const char* layout) {
  return {{"divide", "255"}, {"mean", mean}, {"std", deviation}, {"out-layout", layout}};
}

/// timm and open_clip leave a square to torchvision's rule.
OptionValues covering(Size size) {
  if (size.width == size.height) return {{"short-edge", to_text(size.width)}};
  return {{"size-rule", rule_for("timm_cover", size)}};
}

ModelSteps imagenet(const Rule& keys, const OptionValues& /*given*/) {
  const OptionValues geometry{{"color", "rgb"},
                              {"short-edge", keys.word("resize")},
                              {"crop", keys.word("size")},
                              {"crop-rounding", "half_even"}};
  return {geometry | on_pil_image(keys) | normalized(imagenet_mean, imagenet_std, "NCHW")};
}

/// The mean in levels, which normalises to about zero.
std::string mean_color(const OptionValues& given) {
  std::vector<double> levels =
      parse_numbers(given.contains("mean") ? given.at("mean") : imagenet_mean);
  for (double& level : levels) level = std::rint(255 * level);
  return join(levels, ",");
}

ModelSteps timm(const Rule& keys, const OptionValues& given) {
  const auto before_crop = [&](std::int64_t length) {
    return static_cast<std::int64_t>(static_cast<double>(length) / keys.number("crop_pct"));
  };
  const Size scaled{before_crop(keys.size("size").width), before_crop(keys.size("size").height)};
  if (scaled.width < 1 || scaled.height < 1) fail("crop_pct leaves nothing of the size");
  OptionValues geometry = covering(scaled);
  if (keys.word("crop_mode") == "squash") geometry = {{"size", size_text(scaled)}};
  if (keys.word("crop_mode") == "border") {
    geometry = {{"size-rule", rule_for("timm_fit", scaled)}, {"fill", mean_color(given)}};
  }
  const OptionValues rest{
      {"color", "rgb"}, {"crop", keys.word("size")}, {"crop-rounding", "half_even"}};
  return {geometry | rest | on_pil_image(keys) | normalized(imagenet_mean, imagenet_std, "NCHW")};
}

/// It converts to RGB only after the crop, so that alpha and palettes take part in the resize.
ModelSteps open_clip(const Rule& keys, const OptionValues& /*given*/) {
  const Size size = keys.size("size");
  const OptionValues crop{{"crop", size_text(size)}, {"crop-rounding", "half_even"}};
  OptionValues geometry = covering(size) | crop;
  if (keys.word("resize_mode") == "squash") geometry = {{"size", size_text(size)}};
  if (keys.word("resize_mode") == "longest") {
    geometry = crop | OptionValues{{"size-rule", rule_for("timm_fit", size)}};
  }
  const OptionValues last =
      normalized("0.48145466,0.4578275,0.40821073", "0.26862954,0.26130258,0.27577711", "CHW");
  return {geometry | on_pil_image(keys), last | OptionValues{{"like", "pillow"}, {"color", "rgb"}}};
}

ModelSteps ultralytics(const Rule& keys, const OptionValues& /*given*/) {
  const Size size = keys.size("size");
  OptionValues flags{
      {"color", "rgb"},
      {"like", "opencv:linear"},
      {"size-rule", concat(rule_for("letterbox", size), ",enlarge=", keys.word("scaleup"))},
      {"fill", "114"},
      {"divide", "255"},
      {"out-layout", "NCHW"}};
  if (!keys.toggle("center")) flags["pad-at"] = "top-left";
  if (const std::int64_t stride = keys.integer("stride"); stride == 0) {
    flags["pad"] = size_text(size);
  } else {
    flags["pad-rule"] = concat(rule_for("letterbox_stride", size), ",multiple=", stride);
  }
  return {flags};
}

ModelSteps yolox(const Rule& keys, const OptionValues& /*given*/) {
  return {{{"color", "bgr"},
           {"like", "opencv:linear"},
           {"size-rule", rule_for("fit_floor", keys.size("size"))},
           {"pad", keys.word("size")},
           {"pad-at", "top-left"},
           {"fill", "114"},
           {"dtype", "float32"},
           {"out-layout", "NCHW"}}};
}

ModelSteps blob_from_image(const Rule& keys, const OptionValues& /*given*/) {
  // OpenCV fills a Scalar up with zeros, so one number is the first channel's alone.
  std::vector<Text> mean = split(keys.word("mean"), ':');
  mean.resize(std::max<std::size_t>(mean.size(), 3), "0");
  OptionValues flags{{"color", keys.toggle("swapRB") ? "rgb" : "bgr"},
                     {"like", "opencv:linear"},
                     {"mean", join(mean, ",")},
                     {"std", to_text(1 / keys.number("scalefactor"))},
                     {"out-layout", "NCHW"}};
  if (!keys.has("size")) return {flags};
  if (!keys.toggle("crop")) return {flags | OptionValues{{"size", keys.word("size")}}};
  return {flags | OptionValues{{"size-rule", rule_for("blob_crop", keys.size("size"))},
                               {"crop", keys.word("size")}}};
}

ModelSteps tf_resize_with_pad(const Rule& keys, const OptionValues& /*given*/) {
  return {{{"like", concat("tf:", keys.word("method"), ",antialias=", keys.word("antialias"))},
           {"size-rule", rule_for("tf_fit", keys.size("size"))},
           {"pad-rule", rule_for("tf_canvas", keys.size("size"))},
           {"out-layout", "HWC"}}};
}

ModelSteps keras(const Rule& keys, const OptionValues& /*given*/) {
  const std::string& mode = keys.word("mode");
  OptionValues values{{"dtype", "float32"}};
  if (mode == "caffe") values = {{"mean", "103.939,116.779,123.68"}};
  if (mode == "tf") values = {{"divide", "127.5"}, {"mean", "1"}};
  if (mode == "torch") values = normalized(imagenet_mean, imagenet_std, "HWC");
  return {values | OptionValues{{"color", mode == "caffe" ? "bgr" : "rgb"},
                                {"like", concat("pillow:", keys.word("interpolation"))},
                                {"size", keys.word("size")}}};
}

ModelSteps pillow_thumbnail(const Rule& keys, const OptionValues& /*given*/) {
  OptionValues flags{{"like", concat("pillow:", keys.word("resample"))},
                     {"size-rule", rule_for("thumbnail", keys.size("size"))}};
  if (keys.has("reducing_gap")) flags["like"] += ",reducing_gap=" + keys.word("reducing_gap");
  return {flags};
}

/// It gives Pillow one channel of floats at a time, which is the native cubic.
ModelSteps clean_fid(const Rule& keys, const OptionValues& /*given*/) {
  OptionValues flags{{"size", keys.word("size")}, {"clamp", "0,255"}, {"mode", "cubic"}};
  if (keys.word("mode") == "legacy_pytorch") {
    flags.erase("mode");
    flags["like"] = "torch:bilinear,threads=1";  // It runs in a DataLoader's workers.
  }
  return {{{"color", "rgb"}, {"like", "pillow"}}, flags | OptionValues{{"cast", "float32"}}};
}

/// The spacing is the data set's own, so it has no default.
ModelSteps to_given_spacing(const char* like, const OptionValues& given) {
  if (!has_geometry(given))
    fail("nnU-Net resamples to the spacing of its data set's plans; give it with --spacing X,Y,Z");
  return {{{"like", like}}};
}

ModelSteps nnunet(const Rule& /*keys*/, const OptionValues& given) {
  return to_given_spacing("nnunet:image", given);
}

ModelSteps nnunet_labels(const Rule& /*keys*/, const OptionValues& given) {
  return to_given_spacing("nnunet:labels", given);
}

/// `like` with the preset's own filter, unless it names one.
std::string with_own_filter(std::string like, const ModelSteps& steps) {
  const std::size_t name_end = std::min(like.find(','), like.size());
  const std::vector<FrameworkMode>& modes = Profile(like).framework().modes;
  if (like.find(':') < name_end || modes.front().name.empty()) return like;
  const Profile own(steps.front().at("like"));
  auto mode = std::ranges::find(modes, own.mode(), &FrameworkMode::name);
  if (const Family family = own.mode_entry().family; mode == modes.end() && family != Family::other)
    mode = std::ranges::find(modes, family, &FrameworkMode::family);
  if (mode == modes.end()) fail(like, " has no ", own.mode(), "; give --like a mode");
  return like.insert(name_end, concat(":", mode->name));
}

// clang-format off
constexpr auto table = std::to_array<Preset>({
    {"imagenet", "torchvision's Resize, CenterCrop, ToTensor and Normalize on a PIL image", "float32 NCHW", "pillow",
     "size=224,resize=256,interpolation=bilinear|bicubic|nearest|lanczos|box|hamming", imagenet},
    {"timm", "timm's evaluation transform", "float32 NCHW", "pillow",
     "size=224,crop_pct=0.875,interpolation=bicubic|bilinear|nearest|lanczos|box|hamming,crop_mode=center|squash|border", timm},
    {"open_clip", "open_clip's evaluation transform", "float32 CHW", "pillow",
     "size=224,interpolation=bicubic|bilinear,resize_mode=shortest|longest|squash", open_clip},
    {"ultralytics", "Ultralytics' LetterBox, then RGB over 255", "float32 NCHW", "opencv",
     "size=640,stride=0,scaleup=true,center=true", ultralytics},
    {"yolox", "YOLOX's preproc", "float32 NCHW, BGR, 0 to 255", "opencv",
     "size=640", yolox},
    {"blob_from_image", "OpenCV's dnn.blobFromImage", "float32 NCHW, BGR unless swapRB", "opencv",
     "size=none,scalefactor=1,mean=0,swapRB=false,crop=false", blob_from_image},
    {"tf_resize_with_pad", "tf.image.resize_with_pad", "float32 HWC, 0 to 255", "tf",
     "size=224,method=bilinear|nearest|bicubic|area|lanczos3|lanczos5|gaussian|mitchellcubic,antialias=false", tf_resize_with_pad},
    {"keras", "Keras' load_img, img_to_array and preprocess_input", "float32 HWC", "pillow",
     "size=224,interpolation=nearest|bilinear|bicubic|lanczos|box|hamming,mode=none|caffe|tf|torch", keras},
    {"pillow_thumbnail", "Pillow's Image.thumbnail, which drafts a JPEG first", "the picture", "pillow",
     "size=128,resample=bicubic|nearest|box|bilinear|hamming|lanczos,reducing_gap=2|none", pillow_thumbnail},
    {"clean_fid", "clean-fid's build_resizer", "float32 HWC, 0 to 255", "pillow",
     "size=299,mode=clean|legacy_pytorch", clean_fid},
    {"nnunet", "nnU-Net's resampling of an image, to --spacing", "the volume", "native", "", nnunet},
    {"nnunet_labels", "nnU-Net's resampling of a segmentation, to --spacing", "the volume", "native", "", nnunet_labels},
});
// clang-format on

}  // namespace

std::span<const Preset> presets() { return table; }

const Preset& find_preset(Text text) { return entry_named(table, text, "preset"); }

RequestText with_preset(Text text, const RequestText& given) {
  const Preset& preset = find_preset(text);
  ModelSteps steps = preset.steps(Rule(text, preset.keys), given.own);
  RequestText overrides = given;
  if (const auto like = overrides.own.find("like"); like != overrides.own.end())
    like->second = with_own_filter(like->second, steps);
  return with_overrides(std::move(steps), overrides);
}

}  // namespace halfpixel
