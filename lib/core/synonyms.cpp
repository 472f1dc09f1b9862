#include "core/synonyms.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace halfpixel {
namespace {

struct Synonyms {
  std::string_view meaning;
  /// Separated by commas. Each must mean the same in every list of choices that has `meaning`.
  std::string_view words;
};

constexpr auto value_synonyms = std::to_array<Synonyms>({
    {"pillow", "pil"},
    {"opencv", "cv2,cv"},
    {"torch", "pytorch"},
    {"tf", "tensorflow,tf2,tensorflow2"},
    {"tf1", "tensorflow1"},
    {"tflite", "litert,tensorflow-lite,tf-lite"},
    {"onnxruntime", "ort,onnx-runtime"},
    {"skimage", "scikit-image"},
    {"itk", "simpleitk,sitk"},
    {"onednn", "dnnl,mkldnn"},
    {"transformers", "huggingface,hf"},

    {"nearest", "nearest-neighbor,nearest-neighbour,nn,point"},
    {"nearest-neighbor", "nearest,nearest-neighbour,nn,point"},
    {"linear", "bilinear,trilinear,triangle"},
    {"bilinear", "linear,triangle"},
    {"cubic", "bicubic,tricubic"},
    {"bicubic", "cubic"},
    {"bspline", "cubic,b-spline"},
    {"lanczos", "lanczos3,antialias"},
    {"lanczos3", "lanczos"},
    {"lanczos4", "lanczos"},
    {"mitchell", "mitchellcubic"},
    {"mitchellcubic", "mitchell"},

    // Not "reflect" or "mirror", which libraries use for each other.
    {"clamp", "edge,replicate"},
    {"reflect", "symmetric"},
    {"mirror", "reflect-101,reflect101"},

    {"gray", "grey,grayscale,greyscale,l,b-w"},
    {"rgb", "srgb"},
    {"horizontal", "h,left-right"},
    {"vertical", "v,top-bottom"},
    {"same", "none,0,identity"},
    {"270", "-90"},
    {"cuda", "gpu"},
    {"center", "centre,middle"},
    {"top", "north"},
    {"bottom", "south"},
    {"left", "west"},
    {"right", "east"},
    {"top-left", "northwest,north-west,topleft"},
    {"top-right", "northeast,north-east,topright"},
    {"bottom-left", "southwest,south-west,bottomleft"},
    {"bottom-right", "southeast,south-east,bottomright"},

    // Not "float", "int" or "u8", whose widths differ between libraries.
    {"uint8", "uchar,ubyte,8u"},
    {"uint16", "ushort,u16,16u"},
    {"int16", "short,i16,16s"},
    {"int32", "i32,32s"},
    {"int64", "long,i64"},
    {"float16", "half,fp16,f16,16f"},
    {"float32", "single,fp32,f32,32f"},
    {"float64", "double,fp64,f64,64f"},
});

// Not "compat.v1.", after which a name has another meaning.
constexpr auto qualifiers = std::to_array<std::string_view>(
    {"pil.", "image.", "resampling.", "transpose.", "cv2.", "cv.", "cv::", "torch.", "torchvision.",
     "transforms.", "interpolationmode.", "tf.", "resizemethod.", "np.", "numpy.", "inter-",
     "border-", "flip-", "cv-"});

std::string folded(std::string_view word) {
  std::string text = lower_case(word);
  std::ranges::replace(text, '_', '-');
  std::ranges::replace(text, ' ', '-');
  return text;
}

std::optional<std::size_t> find_folded(std::string_view word,
                                       std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, word, folded);
  if (found == choices.end()) return std::nullopt;
  return found - choices.begin();
}

}  // namespace

std::string bare_word(std::string_view word) {
  std::string text = folded(word);
  for (const std::string_view qualifier : qualifiers) {
    if (text.starts_with(qualifier)) text.erase(0, qualifier.size());
  }
  return text;
}

std::optional<std::size_t> find_meaning(std::string_view word,
                                        std::span<const std::string_view> choices) {
  // torch has both "area" and "inter-area".
  if (const auto found = find_folded(folded(word), choices)) return found;
  const std::string bare = bare_word(word);
  if (const auto found = find_folded(bare, choices)) return found;
  for (const auto& [meaning, words] : value_synonyms) {
    if (std::ranges::count(split(words, ','), bare) == 0) continue;
    if (const auto found = find_folded(meaning, choices)) return found;
  }
  return std::nullopt;
}

std::vector<std::string> words_for(std::span<const std::string_view> choices) {
  std::vector<std::string> all(choices.size());
  std::ranges::transform(choices, all.begin(), folded);
  for (const auto& [meaning, words] : value_synonyms) {
    if (!find_folded(meaning, choices)) continue;
    for (const std::string_view word : split(words, ',')) all.emplace_back(word);
  }
  return all;
}

}  // namespace halfpixel
