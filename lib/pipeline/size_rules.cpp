#include "pipeline/size_rules.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace halfpixel {
namespace {

using std::ceil;
using std::floor;
using std::rint;  // Half to even, as Python's round.

struct Sides {
  double width;
  double height;

  [[nodiscard]] double shorter() const { return std::min(width, height); }
  [[nodiscard]] double longer() const { return std::max(width, height); }
  [[nodiscard]] double area() const { return width * height; }
  template <class Function>
  [[nodiscard]] Sides each(Function function) const {
    return {function(width), function(height)};
  }
  /// These lengths, with the longer one where this picture has its longer side.
  [[nodiscard]] Sides oriented(double longer, double shorter) const {
    return width >= height ? Sides{longer, shorter} : Sides{shorter, longer};
  }
};

Sides sides_of(Size size) {
  return {static_cast<double>(size.width), static_cast<double>(size.height)};
}

double floor_to(double length, double multiple) { return floor(length / multiple) * multiple; }
double ceil_to(double length, double multiple) { return ceil(length / multiple) * multiple; }
double round_to(double length, double multiple) { return rint(length / multiple) * multiple; }

Sides truncated(Sides from, double scale) {
  return from.each([&](double side) { return floor(side * scale); });
}

/// The longer side becomes `edge`, and the other follows from the ratio of width to height.
Sides by_aspect_ratio(Sides from, double edge) {
  const double ratio = from.width / from.height;
  return from.oriented(edge, floor(from.width >= from.height ? edge / ratio : edge * ratio));
}

/// Multiples of `multiple`, scaled if their area, times `frames`, is outside the budget.
Sides within_budget(const Rule& rule, Sides from, double frames = 1) {
  const double multiple = rule.number("multiple");
  const double least = rule.number("min_pixels");
  const double most = rule.number("max_pixels");
  const Sides rounded = from.each([&](double side) { return round_to(side, multiple); });
  if (frames * rounded.area() > most) {
    const double excess = std::sqrt(frames * from.area() / most);
    return from.each(
        [&](double side) { return std::max(multiple, floor_to(side / excess, multiple)); });
  }
  if (frames * rounded.area() >= least) return rounded;
  const double lack = std::sqrt(least / (frames * from.area()));
  return from.each([&](double side) { return ceil_to(side * lack, multiple); });
}

Sides aria(const Rule& rule, Sides from) {
  const double edge = rule.number("edge");
  const double other = floor(from.shorter() * (edge / from.longer()));
  return from.oriented(edge, std::max(other, rule.number("min_edge")));
}

Sides donut(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  Sides to{std::min(from.width, box.width), std::min(from.height, box.height)};
  if (to.width == from.width && to.height == from.height) return from;
  if (from.height > from.width) to.width = floor(from.width * to.height / from.height);
  if (from.width > from.height) to.height = floor(from.height * to.width / from.width);
  return to;
}

Sides dpt(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  Sides scale{box.width / from.width, box.height / from.height};
  if (rule.toggle("keep_aspect")) {
    const bool by_width = std::abs(1 - scale.width) < std::abs(1 - scale.height);
    scale.width = scale.height = by_width ? scale.width : scale.height;
  }
  const double step = rule.number("step");
  return Sides{scale.width * from.width, scale.height * from.height}.each(
      [&](double side) { return floor(round_to(side, step)); });
}

Sides fit_floor(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  const double scale = std::min(box.width / from.width, box.height / from.height);
  return scale >= 1 && !rule.toggle("enlarge") ? from : truncated(from, scale);
}

Sides floor_multiple(const Rule& rule, Sides from) {
  return from.each([&](double side) { return floor_to(side, rule.number("multiple")); });
}

Sides gemma4(const Rule& rule, Sides from) {
  const double multiple = rule.number("multiple");
  const double most = rule.number("max_pixels");
  const double scale = std::sqrt(most / from.area());
  const Sides to = from.each([&](double side) { return floor_to(scale * side, multiple); });
  if (to.shorter() > 0) return to;
  const double blocks =
      std::min(floor(from.longer() / from.shorter()), floor(most / (multiple * multiple)));
  return from.oriented(blocks * multiple, multiple);
}

Sides glm4v(const Rule& rule, Sides from) {
  const double multiple = rule.number("multiple");
  if (from.shorter() < multiple) from = truncated(from, multiple / from.shorter());
  return within_budget(rule, from, rule.number("frames"));
}

Sides glm_image(const Rule& rule, Sides from) {
  const double multiple = rule.number("multiple");
  const double shortest = rint(std::sqrt(rule.number("min_pixels")));
  const double longest = rint(std::sqrt(rule.number("max_pixels")));
  double scale = std::max(1.0, shortest / from.shorter());
  if (from.longer() * scale > longest) scale = longest / from.longer();
  const Sides to = from.each(
      [&](double side) { return std::max(multiple, round_to(floor(side / 2) * scale, multiple)); });
  if (to.longer() <= longest) return to;
  const double excess = to.longer() / longest;
  return to.each(
      [&](double side) { return std::max(multiple, floor_to(side / excess, multiple)); });
}

Sides idefics2(const Rule& rule, Sides from) {
  const double longest = rule.number("max_edge");
  const double shortest = rule.number("min_edge");
  if (from.longer() > longest) from = by_aspect_ratio(from, longest);
  return from.each([&](double side) { return std::max(side, shortest); });
}

Sides idefics3(const Rule& rule, Sides from) {
  constexpr double longest = 4096;
  const double edge = rule.number("edge");
  const double other = ceil_to(by_aspect_ratio(from, edge).shorter(), 2);
  Sides to = from.oriented(edge, std::max(other, 1.0));
  if (to.longer() > longest) to = by_aspect_ratio(to, longest);
  return to.each([](double side) { return std::max(side, 1.0); });
}

Sides idefics3_tiles(const Rule& rule, Sides from) {
  const double multiple = rule.number("multiple");
  return by_aspect_ratio(from, ceil_to(from.longer(), multiple)).each([&](double side) {
    return ceil_to(side, multiple);
  });
}

Sides janus(const Rule& rule, Sides from) {
  const double scale = rule.number("edge") / from.longer();
  const double shortest = rule.number("min_edge");
  return from.each([&](double side) { return std::max(rint(side * scale), shortest); });
}

Sides kimi(const Rule& rule, Sides from) {
  const double patch = rule.number("multiple");
  const double longest = rule.number("max_edge");
  const Sides grid = from.each([&](double side) { return std::max(1.0, floor(side / patch)); });
  const double scale =
      std::min({1.0, std::sqrt(rule.number("max_patches") / grid.area()), longest / from.longer()});
  return truncated(from, scale).each([&](double side) { return std::clamp(side, 1.0, longest); });
}

Sides nemotron(const Rule& rule, Sides from) {
  const double patch = rule.number("multiple");
  const double merge = rule.number("merge");
  const double least = rule.number("min_patches");
  const double most = rule.number("max_patches");
  Sides grid = from.each([&](double side) { return rint((side / patch) + 0.5); });
  grid = truncated(grid, std::min(std::sqrt(most / grid.area()), 1.0));
  if (most > least && grid.area() < least) {
    const double lack = std::sqrt(least / grid.area());
    grid = grid.each([&](double side) { return ceil(lack * side); });
  }
  const auto merged = [&](double side, double other) {
    const double up = ceil_to(side, merge);
    return up * other <= most ? up : std::max(merge, floor_to(side, merge));
  };
  grid.height = merged(grid.height, grid.width);
  grid.width = merged(grid.width, grid.height);
  return grid.each([&](double side) { return side * patch; });
}

Sides ovis2_5(const Rule& rule, Sides from) {
  constexpr double widest = 200;
  const double multiple = rule.number("multiple");
  if (from.shorter() < multiple) {
    from = from.oriented(rint(multiple / from.shorter() * from.longer()), multiple);
  } else if (from.longer() / from.shorter() > widest) {
    from = from.oriented(widest * from.shorter(), from.shorter());
  }
  return within_budget(rule, from);
}

Sides paddleocr_vl(const Rule& rule, Sides from) {
  const double multiple = rule.number("multiple");
  if (from.height < multiple) from = {rint(from.width * multiple / from.height), multiple};
  if (from.width < multiple) from = {multiple, rint(from.height * multiple / from.width)};
  return within_budget(rule, from);
}

Sides perceiver(const Rule& rule, Sides from) {
  const Sides part = sides_of(rule.size("size"));
  const Sides whole = sides_of(rule.size("of"));
  return truncated({part.width / whole.width, part.height / whole.height}, from.shorter());
}

Sides pixtral(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  const Sides patch = sides_of(rule.size("patch"));
  const double excess = std::max({1.0, from.width / box.width, from.height / box.height});
  return {ceil_to(floor(from.width / excess), patch.width),
          ceil_to(floor(from.height / excess), patch.height)};
}

Sides pp_lcnet(const Rule& rule, Sides from) {
  const double scale = rule.number("edge") / from.shorter();
  const double multiple = rule.number("multiple");
  return from.each([&](double side) { return ceil_to(rint(side * scale), multiple); });
}

Sides pp_ocr_det(const Rule& rule, Sides from) {
  constexpr double multiple = 32;
  constexpr auto limits = std::to_array<std::string_view>({"max", "min", "resize_long"});
  const double edge = rule.number("edge");
  const std::array scales{std::min(1.0, edge / from.longer()), std::max(1.0, edge / from.shorter()),
                          edge / from.longer()};
  Sides to = truncated(from, scales[parse_choice("limit", rule.word("limit"), limits)]);
  const double longest = rule.number("max_edge");
  if (to.longer() > longest) to = truncated(to, longest / to.longer());
  return to.each([&](double side) { return std::max(round_to(side, multiple), multiple); });
}

Sides pp_ocr_rec(const Rule& rule, Sides from) {
  const Sides line = sides_of(rule.size("size"));
  const double ratio = from.width / from.height;
  const double width = floor(line.height * std::max(ratio, line.width / line.height));
  const double longest = rule.number("max_edge");
  return {width > longest ? longest : std::min(width, ceil(line.height * ratio)), line.height};
}

/// The lines of `pp_ocr_rec` are padded only where they are short.
Sides at_least(const Rule& rule, Sides from) {
  const Sides least = sides_of(rule.size("size"));
  return {std::max(from.width, least.width), std::max(from.height, least.height)};
}

Sides qwen2_vl(const Rule& rule, Sides from) { return within_budget(rule, from); }

Sides sam(const Rule& rule, Sides from) {
  const double scale = rule.number("edge") / from.longer();
  return from.each([&](double side) { return floor((side * scale) + 0.5); });
}

/// A bisection, whose last step decides ties.
Sides siglip2(const Rule& rule, Sides from) {
  constexpr double precision = 1e-5;
  const double patch = rule.number("multiple");
  const double most = rule.number("max_patches") * patch * patch;
  const auto scaled = [&](double scale) {
    return from.each([&](double side) { return std::max(patch, ceil_to(side * scale, patch)); });
  };
  double low = precision / 10;
  for (double high = 100; high - low >= precision;) {
    const double middle = (low + high) / 2;
    (scaled(middle).area() <= most ? low : high) = middle;
  }
  return scaled(low);
}

Sides swin2sr(const Rule& rule, Sides from) {
  const double multiple = rule.number("multiple");
  return from.each([&](double side) { return floor_to(side, multiple) + multiple; });
}

Sides textnet(const Rule& rule, Sides from) {
  const double edge = rule.number("edge");
  const double multiple = rule.number("multiple");
  return from.oriented(ceil_to(floor(edge * from.longer() / from.shorter()), multiple),
                       ceil_to(edge, multiple));
}

Sides tvp(const Rule& rule, Sides from) {
  const double edge = rule.number("edge");
  return from.oriented(edge, floor(edge * (from.shorter() / from.longer())));
}

Sides vilt(const Rule& rule, Sides from) {
  const double edge = rule.number("edge");
  const double longest = floor(1333.0 / 800 * edge);
  const double other = from.longer() * (edge / from.shorter());
  Sides to = from.width > from.height ? Sides{other, edge} : Sides{edge, other};
  if (const double scale = longest / to.longer(); to.longer() > longest) {
    to = to.each([&](double side) { return side * scale; });
  }
  const double multiple = rule.number("multiple");
  return to.each([&](double side) { return floor_to(floor(side + 0.5), multiple); });
}

Sides yolos(const Rule& rule, Sides from) {
  constexpr double multiple = 16;
  const double longest = rule.number("max_edge");
  double edge = rule.number("edge");
  if (from.longer() / from.shorter() * edge > longest) {
    edge = longest * from.shorter() / from.longer();
  }
  if (from.width < from.height || from.height != rint(edge)) {
    from = from.oriented(floor(edge * from.longer() / from.shorter()), rint(edge));
  }
  return from.each([&](double side) { return floor_to(side, multiple); });
}

Sides zoedepth(const Rule&, Sides from) {
  return from.each([](double side) { return side + (2 * floor(std::sqrt(side / 2) * 3)); });
}

/// OpenCV works in float32 here.
double blob_factor(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  return std::max(static_cast<float>(box.width / from.width),
                  static_cast<float>(box.height / from.height));
}

double short_factor(const Rule& rule, Sides from) { return rule.number("edge") / from.shorter(); }

double long_factor(const Rule& rule, Sides from) {
  const double factor = rule.number("edge") / from.longer();
  return rule.toggle("enlarge") ? factor : std::min(factor, 1.0);
}

double faster_rcnn(const Rule& rule, Sides from) {
  const double factor = short_factor(rule, from);
  const double longest = rule.number("max_edge");
  return rint(factor * from.longer()) > longest ? longest / from.longer() : factor;
}

/// The lengths that OpenCV makes of a factor.
template <auto factor>
Sides scaled_by(const Rule& rule, Sides from) {
  return from.each([&](double side) { return rint(side * factor(rule, from)); });
}

Sides letterbox(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  double scale = std::min(box.width / from.width, box.height / from.height);
  if (!rule.toggle("enlarge")) scale = std::min(scale, 1.0);
  return from.each([&](double side) { return std::max(rint(side * scale), 1.0); });
}

/// The canvas of `size`, less as many whole multiples as its padding holds.
Sides letterbox_stride(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  const auto least = [&](double side, double most) {
    return most - floor_to(most - side, rule.number("multiple"));
  };
  return {least(from.width, box.width), least(from.height, box.height)};
}

/// `central_crop` rounds the margin down, and takes it off both ends.
Sides tf_central(const Rule& rule, Sides from) {
  const double share = rule.number("crop_pct");
  return from.each([&](double side) { return side - (2 * floor((side - (side * share)) / 2)); });
}

/// EfficientNet's centre crop is Perceiver's with the odd pixel before it.
Sides tf_efficientnet_corner(const Rule& rule, Sides from) {
  const Sides part = perceiver(rule, from);
  return {ceil((from.width - part.width) / 2), ceil((from.height - part.height) / 2)};
}

/// TensorFlow works in float32, so that the longer side may come out one short.
Sides tf_unrounded(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  const float ratio = std::max(static_cast<float>(from.width / box.width),
                               static_cast<float>(from.height / box.height));
  return from.each([&](double side) -> double { return static_cast<float>(side) / ratio; });
}

Sides tf_fit(const Rule& rule, Sides from) { return truncated(tf_unrounded(rule, from), 1); }

Sides tf_canvas(const Rule& rule, Sides /*from*/) { return sides_of(rule.size("size")); }

/// It centres the lengths as they were before rounding.
Sides tf_corner(const Rule& rule, Sides original) {
  const Sides box = sides_of(rule.size("size"));
  const Sides inner = tf_unrounded(rule, original);
  return Sides{box.width - inner.width, box.height - inner.height}.each(
      [](double margins) -> double {
        return std::max(floor(static_cast<float>(margins) / 2), 0.0F);
      });
}

/// Of the two nearest lengths, the one that keeps the ratio of width to height better.
Sides thumbnail(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  if (box.width >= from.width && box.height >= from.height) return from;
  const double aspect = from.width / from.height;
  const bool is_taller = box.width / box.height >= aspect;
  const double exact = is_taller ? box.height * aspect : box.width / aspect;
  const auto with = [&](double side) {
    return is_taller ? Sides{side, box.height} : Sides{box.width, side};
  };
  const auto error = [&](Sides to) { return std::abs(aspect - (to.width / to.height)); };
  return std::ranges::min({with(std::max(floor(exact), 1.0)), with(ceil(exact))}, {}, error);
}

template <bool covers>
Sides timm(const Rule& rule, Sides from) {
  const Sides box = sides_of(rule.size("size"));
  const Sides ratios{from.width / box.width, from.height / box.height};
  const double ratio = covers ? ratios.shorter() : ratios.longer();
  return from.each([&](double side) { return std::max(rint(side / ratio), 1.0); });
}

struct Entry {
  std::string_view name;
  std::string_view keys;
  Sides (*size)(const Rule&, Sides);
  double (*factor)(const Rule&, Sides) = nullptr;
  Sides (*corner)(const Rule&, Sides) = nullptr;
};

constexpr auto rules = std::to_array<Entry>({
    {"aria", "edge,min_edge", aria},
    {"at_least", "size", at_least},
    {"blob_crop", "size", scaled_by<blob_factor>, blob_factor},
    {"donut", "size", donut},
    {"dpt", "size,step=1,keep_aspect=false", dpt},
    {"faster_rcnn", "edge,max_edge", scaled_by<faster_rcnn>, faster_rcnn},
    {"fit_floor", "size,enlarge=true", fit_floor},
    {"floor_multiple", "multiple", floor_multiple},
    {"gemma4", "multiple,max_pixels", gemma4},
    {"glm4v", "multiple,min_pixels,max_pixels,frames=1", glm4v},
    {"glm_image", "multiple,min_pixels,max_pixels", glm_image},
    {"idefics2", "min_edge,max_edge", idefics2},
    {"idefics3", "edge", idefics3},
    {"idefics3_tiles", "multiple", idefics3_tiles},
    {"janus", "edge,min_edge=1", janus},
    {"kimi", "multiple,max_patches,max_edge", kimi},
    {"letterbox", "size,enlarge=true", letterbox},
    {"letterbox_stride", "size,multiple", letterbox_stride},
    {"long_factor", "edge,enlarge=true", scaled_by<long_factor>, long_factor},
    {"nemotron", "multiple,merge,min_patches,max_patches", nemotron},
    {"ovis2_5", "multiple,min_pixels,max_pixels", ovis2_5},
    {"paddleocr_vl", "multiple,min_pixels,max_pixels", paddleocr_vl},
    {"perceiver", "size,of", perceiver},
    {"pixtral", "size,patch", pixtral},
    {"pp_lcnet", "edge,multiple=1", pp_lcnet},
    {"pp_ocr_det", "edge,max_edge,limit=max", pp_ocr_det},
    {"pp_ocr_rec", "size,max_edge", pp_ocr_rec},
    {"qwen2_vl", "multiple,min_pixels,max_pixels", qwen2_vl},
    {"sam", "edge", sam},
    {"short_factor", "edge", scaled_by<short_factor>, short_factor},
    {"siglip2", "multiple,max_patches", siglip2},
    {"swin2sr", "multiple", swin2sr},
    {"textnet", "edge,multiple", textnet},
    {"tf_canvas", "size", tf_canvas, nullptr, tf_corner},
    {"tf_central", "crop_pct", tf_central},
    {"tf_efficientnet", "size,of", perceiver, nullptr, tf_efficientnet_corner},
    {"tf_fit", "size", tf_fit},
    {"thumbnail", "size", thumbnail},
    {"timm_cover", "size", timm<true>},
    {"timm_fit", "size", timm<false>},
    {"tvp", "edge", tvp},
    {"vilt", "edge,multiple=1", vilt},
    {"yolos", "edge,max_edge", yolos},
    {"zoedepth", "", zoedepth},
});

}  // namespace

SizeRule::SizeRule(std::string_view text) : rule(text, entry_named(rules, text).keys) {}

Size SizeRule::operator()(Size from) const {
  const Sides to = entry_named(rules, rule.name()).size(rule, sides_of(from));
  for (const double side : {to.width, to.height}) {
    if (std::isnan(side) || side < 1 || side >= 0x1p31) {
      fail("the rule ", rule.name(), " has no size for ", from.width, "x", from.height,
           ": a side would be ", side >= 1 ? "too long" : "empty");
    }
  }
  return {static_cast<std::int64_t>(to.width), static_cast<std::int64_t>(to.height)};
}

std::optional<double> SizeRule::factor(Size from) const {
  const Entry& entry = entry_named(rules, rule.name());
  if (entry.factor == nullptr) return std::nullopt;
  return entry.factor(rule, sides_of(from));
}

std::optional<Corner> SizeRule::corner(Size original) const {
  const Entry& entry = entry_named(rules, rule.name());
  if (entry.corner == nullptr) return std::nullopt;
  const auto [x, y] = entry.corner(rule, sides_of(original));
  return Corner{static_cast<std::int64_t>(x), static_cast<std::int64_t>(y)};
}

}  // namespace halfpixel
