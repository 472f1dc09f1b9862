// The table behind `SizeRule`. `rint` rounds half to even, as Python's round does.
#pragma once

#include <array>

#include "pipeline/formulas/sides.hpp"
#include "pipeline/size_rules.hpp"
#include "pipeline/slices.hpp"

namespace halfpixel::formula {

/// `Real` is double, or its symbolic form.
template <class Real>
class ModelRules {
  using Sides = formula::Sides<Real>;

  static Real floor_to(const Real& length, const Real& multiple) {
    return floor(length / multiple) * multiple;
  }
  static Real ceil_to(const Real& length, const Real& multiple) {
    return ceil(length / multiple) * multiple;
  }
  static Real round_to(const Real& length, const Real& multiple) {
    return rint(length / multiple) * multiple;
  }

  static Sides given_size(const Rule& rule, const Sides& /*from*/) {
    return Sides::of(rule.size("size"));
  }

  static Sides truncated(const Sides& from, const Real& scale) {
    return from.each([&](const Real& side) { return floor(side * scale); });
  }

  /// The longer side becomes `edge`, and the other follows from the ratio of width to height.
  static Sides by_aspect_ratio(const Sides& from, const Real& edge) {
    const Real ratio = from.width / from.height;
    return from.oriented(edge,
                         floor(select(from.width >= from.height, edge / ratio, edge * ratio)));
  }

  /// Multiples of `multiple`, scaled if their area, times `frames`, is outside the budget.
  static Sides within_budget(const Rule& rule, const Sides& from, double frames = 1) {
    const double multiple = rule.number("multiple");
    const double least = rule.number("min_pixels");
    const double most = rule.number("max_pixels");
    const Real excess = sqrt(frames * from.area() / most);
    const Real lack = sqrt(least / (frames * from.area()));
    const Sides rounded = from.each([&](const Real& side) { return round_to(side, multiple); });
    const Sides lowered = from.each(
        [&](const Real& side) { return greater(multiple, floor_to(side / excess, multiple)); });
    const Sides raised =
        from.each([&](const Real& side) { return ceil_to(side * lack, multiple); });
    const Real area = frames * rounded.area();
    return select(area > most, lowered, select(area >= least, rounded, raised));
  }

  /// As the rule's `key` says. `next` adds one to a number that is whole already.
  static Real made_whole(const Rule& rule, std::string_view key, const Real& number) {
    const std::string& way = rule.word(key);
    if (way == "floor") return floor(number);
    if (way == "half_even") return rint(number);
    if (way == "half_up") return floor(number + 0.5);
    if (way == "ceil") return ceil(number);
    return way == "next" ? floor(number) + 1 : number;
  }

  /// The ways to write `side * to / of`, any of which but the exact one may fall just short.
  static Real in_form(std::string_view form, const Real& side, const Real& to, const Real& of) {
    if (form == "exact") return side * to / of;
    if (form == "divisor") return side / (of / to);
    if (form == "share") return side / of * to;
    if (form == "float32") return cast<float>(side) * (cast<float>(to) / cast<float>(of));
    return side * (to / of);
  }

  /// What most hand-written rules come to: a factor, a rounding, and another to multiples.
  static Sides scaled(const Rule& rule, const Sides& from) {
    const std::string& by = rule.word("by");
    Real to = rule.number("to");
    Real of = 1.0;
    if (by == "short" || by == "long") of = by == "short" ? from.shorter() : from.longer();
    if (by == "width" || by == "height") of = by == "width" ? from.width : from.height;
    if (by == "area") to = sqrt(to / from.area());
    const auto replace = [&](const auto& condition, const Real& new_to, const Real& new_of) {
      to = select(condition, new_to, to);
      of = select(condition, new_of, of);
    };
    if (rule.has("max_edge")) {
      const Real longest = rule.number("max_edge");
      replace(longest / from.longer() < to / of, longest, from.longer());
    }
    if (const std::string& only = rule.word("only"); only != "none")
      replace(only == "shrink" ? to > of : to < of, 1.0, 1.0);
    const double multiple = rule.number("multiple");
    return from.each([&](const Real& side) {
      const Real length = in_form(rule.word("form"), side, to, of);
      const Real count = made_whole(rule, "snap", made_whole(rule, "round", length) / multiple);
      return greater((greater(count, 1.0) * multiple) + rule.number("plus"),
                     rule.number("min_edge"));
    });
  }

  /// The window within a picture, or around it, that has the ratio of `size`.
  template <bool surrounds>
  static Sides aspect(const Rule& rule, const Sides& from) {
    const Sides ratio = Sides::of(rule.size("size"));
    const auto length = [&](const Real& side, const Real& exact) -> Real {
      const Real wanted = surrounds ? greater(side, exact) : lesser(side, exact);
      if (!rule.toggle("even")) return made_whole(rule, "round", wanted);
      const Real margins = 2 * made_whole(rule, "round", abs(wanted - side) / 2);
      return surrounds ? side + margins : side - margins;
    };
    return {length(from.width, from.height * ratio.width / ratio.height),
            length(from.height, from.width * ratio.height / ratio.width)};
  }

  static Sides at_most(const Rule& rule, const Sides& from) {
    const Sides most = Sides::of(rule.size("size"));
    return {lesser(from.width, most.width), lesser(from.height, most.height)};
  }

  /// The canvas of the nearest ratio, or the picture at the size that just covers it.
  static Sides buckets(const Rule& rule, const Sides& from) {
    const auto gap = [&](const Sides& canvas) {
      return abs((from.width / from.height) - (canvas.width / canvas.height));
    };
    const std::vector<Size> canvases = rule.sizes("canvases");
    Sides best = Sides::of(canvases.front());
    for (const Size canvas : canvases)
      best = select(gap(Sides::of(canvas)) < gap(best), Sides::of(canvas), best);
    if (!rule.toggle("cover")) return best;
    const Real factor = greater(best.width / from.width, best.height / from.height);
    return from.each([&](const Real& side) { return rint(side * factor); });
  }

  /// A side that is no multiple loses a whole one more than it needs to.
  static Sides east(const Rule& rule, const Sides& from) {
    constexpr double multiple = 32;
    const Real factor = lesser(1.0, rule.number("max_edge") / from.longer());
    return truncated(from, factor).each([&](const Real& side) {
      const Real below = floor_to(side, multiple);
      return greater(select(below == side, side, below - multiple), multiple);
    });
  }

  static Sides trim(const Rule& rule, const Sides& from) {
    return {from.width - (rule.number("left") + rule.number("right")),
            from.height - (rule.number("top") + rule.number("bottom"))};
  }

  static Sides trim_corner(const Rule& rule, const Sides& /*from*/) {
    return {rule.number("left"), rule.number("top")};
  }

  /// The first corner of a slice, or the last.
  template <std::size_t end>
  static Sides slice_corner(const Rule& rule, const Sides& from) {
    return {parse_slice(rule.word("columns"))[end].on(from.width),
            parse_slice(rule.word("rows"))[end].on(from.height)};
  }

  static Sides slice(const Rule& rule, const Sides& from) {
    const Sides first = slice_corner<0>(rule, from);
    const Sides last = slice_corner<1>(rule, from);
    return {last.width - first.width, last.height - first.height};
  }

  static Sides aria(const Rule& rule, const Sides& from) {
    const double edge = rule.number("edge");
    const Real other = floor(from.shorter() * (edge / from.longer()));
    return from.oriented(edge, greater(other, rule.number("min_edge")));
  }

  static Sides donut(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const Sides to{lesser(from.width, box.width), lesser(from.height, box.height)};
    return select(to.width == from.width && to.height == from.height, from,
                  Sides{select(from.height > from.width,
                               floor(from.width * to.height / from.height), to.width),
                        select(from.width > from.height, floor(from.height * to.width / from.width),
                               to.height)});
  }

  static Sides dpt(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    Sides scale{box.width / from.width, box.height / from.height};
    if (rule.toggle("keep_aspect")) {
      const auto by_width = abs(1 - scale.width) < abs(1 - scale.height);
      scale.width = scale.height = select(by_width, scale.width, scale.height);
    }
    const double step = rule.number("step");
    return Sides{scale.width * from.width, scale.height * from.height}.each(
        [&](const Real& side) { return floor(round_to(side, step)); });
  }

  static Sides fit_floor(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const Real scale = lesser(box.width / from.width, box.height / from.height);
    return truncated(from, rule.toggle("enlarge") ? scale : lesser(scale, 1.0));
  }

  static Sides floor_multiple(const Rule& rule, const Sides& from) {
    return from.each([&](const Real& side) { return floor_to(side, rule.number("multiple")); });
  }

  static Sides gemma4(const Rule& rule, const Sides& from) {
    const double multiple = rule.number("multiple");
    const double most = rule.number("max_pixels");
    const Real scale = sqrt(most / from.area());
    const Sides to = from.each([&](const Real& side) { return floor_to(scale * side, multiple); });
    const Real blocks =
        lesser(floor(from.longer() / from.shorter()), floor(most / (multiple * multiple)));
    return select(to.shorter() > 0, to, from.oriented(blocks * multiple, multiple));
  }

  static Sides glm4v(const Rule& rule, const Sides& from) {
    const double multiple = rule.number("multiple");
    const Real scale = greater(1.0, multiple / from.shorter());
    return within_budget(rule, truncated(from, scale), rule.number("frames"));
  }

  static Sides glm_image(const Rule& rule, const Sides& from) {
    const double multiple = rule.number("multiple");
    const double shortest = rint(sqrt(rule.number("min_pixels")));
    const double longest = rint(sqrt(rule.number("max_pixels")));
    Real scale = greater(1.0, shortest / from.shorter());
    scale = select(from.longer() * scale > longest, longest / from.longer(), scale);
    const Sides to = from.each([&](const Real& side) {
      return greater(multiple, round_to(floor(side / 2) * scale, multiple));
    });
    const Real excess = to.longer() / longest;
    const Sides lowered = to.each(
        [&](const Real& side) { return greater(multiple, floor_to(side / excess, multiple)); });
    return select(to.longer() <= longest, to, lowered);
  }

  static Sides idefics2(const Rule& rule, const Sides& from) {
    const double longest = rule.number("max_edge");
    const double shortest = rule.number("min_edge");
    const Sides to = select(from.longer() > longest, by_aspect_ratio(from, longest), from);
    return to.each([&](const Real& side) { return greater(side, shortest); });
  }

  static Sides idefics3(const Rule& rule, const Sides& from) {
    constexpr double longest = 4096;
    const double edge = rule.number("edge");
    const Real other = ceil_to(by_aspect_ratio(from, edge).shorter(), 2);
    Sides to = from.oriented(edge, greater(other, 1.0));
    to = select(to.longer() > longest, by_aspect_ratio(to, longest), to);
    return to.each([](const Real& side) { return greater(side, 1.0); });
  }

  static Sides idefics3_tiles(const Rule& rule, const Sides& from) {
    const double multiple = rule.number("multiple");
    return by_aspect_ratio(from, ceil_to(from.longer(), multiple)).each([&](const Real& side) {
      return ceil_to(side, multiple);
    });
  }

  static Sides janus(const Rule& rule, const Sides& from) {
    const Real scale = rule.number("edge") / from.longer();
    const double shortest = rule.number("min_edge");
    return from.each([&](const Real& side) { return greater(rint(side * scale), shortest); });
  }

  static Sides kimi(const Rule& rule, const Sides& from) {
    const double patch = rule.number("multiple");
    const double longest = rule.number("max_edge");
    const Sides grid =
        from.each([&](const Real& side) { return greater(1.0, floor(side / patch)); });
    const Real scale = lesser(lesser(1.0, sqrt(rule.number("max_patches") / grid.area())),
                              longest / from.longer());
    return truncated(from, scale).each([&](const Real& side) {
      return clamped(side, 1.0, longest);
    });
  }

  static Sides nemotron(const Rule& rule, const Sides& from) {
    const double patch = rule.number("multiple");
    const double merge = rule.number("merge");
    const double least = rule.number("min_patches");
    const double most = rule.number("max_patches");
    Sides grid = from.each([&](const Real& side) { return rint((side / patch) + 0.5); });
    grid = truncated(grid, lesser(sqrt(most / grid.area()), 1.0));
    if (most > least) {
      const Real lack = sqrt(least / grid.area());
      grid = select(grid.area() < least,
                    grid.each([&](const Real& side) { return ceil(lack * side); }), grid);
    }
    const auto merged = [&](const Real& side, const Real& other) {
      const Real up = ceil_to(side, merge);
      return select(up * other <= most, up, greater(merge, floor_to(side, merge)));
    };
    grid.height = merged(grid.height, grid.width);
    grid.width = merged(grid.width, grid.height);
    return grid.each([&](const Real& side) { return side * patch; });
  }

  static Sides ovis2_5(const Rule& rule, const Sides& from) {
    constexpr double widest = 200;
    const double multiple = rule.number("multiple");
    const Sides raised = from.oriented(rint(multiple / from.shorter() * from.longer()), multiple);
    const Sides shortened = from.oriented(widest * from.shorter(), from.shorter());
    return within_budget(rule,
                         select(from.shorter() < multiple, raised,
                                select(from.longer() / from.shorter() > widest, shortened, from)));
  }

  static Sides paddleocr_vl(const Rule& rule, const Sides& from) {
    const double multiple = rule.number("multiple");
    Sides to = select(from.height < multiple,
                      Sides{rint(from.width * multiple / from.height), multiple}, from);
    to = select(to.width < multiple, Sides{multiple, rint(to.height * multiple / to.width)}, to);
    return within_budget(rule, to);
  }

  static Sides perceiver(const Rule& rule, const Sides& from) {
    const Sides part = Sides::of(rule.size("size"));
    const Sides whole = Sides::of(rule.size("of"));
    return Sides{part.width / whole.width, part.height / whole.height}.each(
        [&](const Real& share) { return made_whole(rule, "round", share * from.shorter()); });
  }

  static Sides pixtral(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const Sides patch = Sides::of(rule.size("patch"));
    const Real excess = greater(1.0, greater(from.width / box.width, from.height / box.height));
    return {ceil_to(floor(from.width / excess), patch.width),
            ceil_to(floor(from.height / excess), patch.height)};
  }

  static Sides pp_lcnet(const Rule& rule, const Sides& from) {
    const Real scale = rule.number("edge") / from.shorter();
    const double multiple = rule.number("multiple");
    return from.each([&](const Real& side) { return ceil_to(rint(side * scale), multiple); });
  }

  static Sides pp_ocr_det(const Rule& rule, const Sides& from) {
    constexpr double multiple = 32;
    constexpr auto limits = std::to_array<std::string_view>({"max", "min", "resize_long"});
    const double edge = rule.number("edge");
    const std::array scales{lesser(1.0, edge / from.longer()), greater(1.0, edge / from.shorter()),
                            edge / from.longer()};
    Sides to = truncated(from, scales[parse_choice("limit", rule.word("limit"), limits)]);
    const double longest = rule.number("max_edge");
    to = truncated(to, lesser(1.0, longest / to.longer()));
    return to.each([&](const Real& side) { return greater(round_to(side, multiple), multiple); });
  }

  static Sides pp_ocr_rec(const Rule& rule, const Sides& from) {
    const Sides line = Sides::of(rule.size("size"));
    const Real ratio = from.width / from.height;
    const Real width = floor(line.height * greater(ratio, line.width / line.height));
    const double longest = rule.number("max_edge");
    return {select(width > longest, longest, lesser(width, ceil(line.height * ratio))),
            line.height};
  }

  /// The lines of `pp_ocr_rec` are padded only where they are short.
  static Sides at_least(const Rule& rule, const Sides& from) {
    const Sides least = Sides::of(rule.size("size"));
    return {greater(from.width, least.width), greater(from.height, least.height)};
  }

  static Sides qwen2_vl(const Rule& rule, const Sides& from) { return within_budget(rule, from); }

  static Sides sam(const Rule& rule, const Sides& from) {
    const Real scale = rule.number("edge") / from.longer();
    return from.each([&](const Real& side) { return floor((side * scale) + 0.5); });
  }

  /// A bisection, whose last step decides ties.
  static Sides siglip2(const Rule& rule, const Sides& from) {
    constexpr double precision = 1e-5;
    const double patch = rule.number("multiple");
    const double most = rule.number("max_patches") * patch * patch;
    const auto scaled = [&](const Real& scale) {
      return from.each(
          [&](const Real& side) { return greater(patch, ceil_to(side * scale, patch)); });
    };
    constexpr double highest = 100;
    Real low = precision / 10;
    Real high = highest;
    // NOLINTNEXTLINE(bugprone-float-loop-counter): halving is exact.
    for (double gap = highest; gap >= precision; gap /= 2) {
      const Real middle = (low + high) / 2;
      const auto fits = scaled(middle).area() <= most;
      low = select(fits, middle, low);
      high = select(fits, high, middle);
    }
    return scaled(low);
  }

  static Sides swin2sr(const Rule& rule, const Sides& from) {
    const double multiple = rule.number("multiple");
    return from.each([&](const Real& side) { return floor_to(side, multiple) + multiple; });
  }

  static Sides textnet(const Rule& rule, const Sides& from) {
    const double edge = rule.number("edge");
    const double multiple = rule.number("multiple");
    return from.oriented(ceil_to(floor(edge * from.longer() / from.shorter()), multiple),
                         ceil_to(edge, multiple));
  }

  static Sides tvp(const Rule& rule, const Sides& from) {
    const double edge = rule.number("edge");
    return from.oriented(edge, floor(edge * (from.shorter() / from.longer())));
  }

  static Sides vilt(const Rule& rule, const Sides& from) {
    const double edge = rule.number("edge");
    const double longest = floor(1333.0 / 800 * edge);
    const Real other = from.longer() * (edge / from.shorter());
    const Sides to = select(from.width > from.height, Sides{other, edge}, Sides{edge, other});
    const Real scale = lesser(1.0, longest / to.longer());
    const double multiple = rule.number("multiple");
    return to.each(
        [&](const Real& side) { return floor_to(floor((side * scale) + 0.5), multiple); });
  }

  static Sides yolos(const Rule& rule, const Sides& from) {
    constexpr double multiple = 16;
    const double longest = rule.number("max_edge");
    const double asked = rule.number("edge");
    const Real edge = select(from.longer() / from.shorter() * asked > longest,
                             longest * from.shorter() / from.longer(), asked);
    const Sides to =
        select(from.width < from.height || from.height != rint(edge),
               from.oriented(floor(edge * from.longer() / from.shorter()), rint(edge)), from);
    return to.each([&](const Real& side) { return floor_to(side, multiple); });
  }

  static Sides zoedepth(const Rule&, const Sides& from) {
    return from.each([](const Real& side) { return side + (2 * floor(sqrt(side / 2) * 3)); });
  }

  /// OpenCV works in float32 here.
  static Real blob_factor(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    return greater(cast<float>(box.width / from.width), cast<float>(box.height / from.height));
  }

  static Real short_factor(const Rule& rule, const Sides& from) {
    return rule.number("edge") / from.shorter();
  }

  static Real long_factor(const Rule& rule, const Sides& from) {
    const Real factor = rule.number("edge") / from.longer();
    return rule.toggle("enlarge") ? factor : lesser(factor, 1.0);
  }

  static Real height_factor(const Rule& rule, const Sides& from) {
    return rule.number("edge") / from.height;
  }

  static Real width_factor(const Rule& rule, const Sides& from) {
    return rule.number("edge") / from.width;
  }

  static Real faster_rcnn(const Rule& rule, const Sides& from) {
    const Real factor = short_factor(rule, from);
    const double longest = rule.number("max_edge");
    return select(rint(factor * from.longer()) > longest, longest / from.longer(), factor);
  }

  /// The lengths that OpenCV makes of a factor.
  template <auto factor>
  static Sides scaled_by(const Rule& rule, const Sides& from) {
    return from.each([&](const Real& side) { return rint(side * factor(rule, from)); });
  }

  static Sides letterbox(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    Real scale = lesser(box.width / from.width, box.height / from.height);
    if (!rule.toggle("enlarge")) scale = lesser(scale, 1.0);
    return from.each([&](const Real& side) { return greater(rint(side * scale), 1.0); });
  }

  /// The canvas of `size`, less as many whole multiples as its padding holds.
  static Sides letterbox_stride(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const auto least = [&](const Real& side, const Real& most) {
      return most - floor_to(most - side, rule.number("multiple"));
    };
    return {least(from.width, box.width), least(from.height, box.height)};
  }

  /// `central_crop` rounds the margin down, and takes it off both ends.
  static Sides tf_central(const Rule& rule, const Sides& from) {
    const double share = rule.number("crop_pct");
    return from.each(
        [&](const Real& side) { return side - (2 * floor((side - (side * share)) / 2)); });
  }

  /// EfficientNet's centre crop is Perceiver's with the odd pixel before it.
  static Sides tf_efficientnet_corner(const Rule& rule, const Sides& from) {
    const Sides part = perceiver(rule, from);
    return {ceil((from.width - part.width) / 2), ceil((from.height - part.height) / 2)};
  }

  /// TensorFlow works in float32, so that the longer side may come out one short.
  static Sides tf_unrounded(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const auto ratio =
        greater(cast<float>(from.width / box.width), cast<float>(from.height / box.height));
    return from.each([&](const Real& side) -> Real { return cast<float>(side) / ratio; });
  }

  static Sides tf_fit(const Rule& rule, const Sides& from) {
    return truncated(tf_unrounded(rule, from), 1);
  }

  /// It centres the lengths as they were before rounding.
  static Sides tf_corner(const Rule& rule, const Sides& original) {
    const Sides box = Sides::of(rule.size("size"));
    const Sides inner = tf_unrounded(rule, original);
    return Sides{box.width - inner.width, box.height - inner.height}.each(
        [](const Real& margins) -> Real { return greater(floor(cast<float>(margins) / 2), 0.0F); });
  }

  /// Of the two nearest lengths, the one that keeps the ratio of width to height better.
  static Sides thumbnail(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const Real aspect = from.width / from.height;
    const auto is_taller = box.width / box.height >= aspect;
    const Real exact = select(is_taller, box.height * aspect, box.width / aspect);
    const auto with = [&](const Real& side) {
      return select(is_taller, Sides{side, box.height}, Sides{box.width, side});
    };
    const auto error = [&](const Sides& to) { return abs(aspect - (to.width / to.height)); };
    const Sides below = with(greater(floor(exact), 1.0));
    const Sides above = with(ceil(exact));
    return select(box.width >= from.width && box.height >= from.height, from,
                  select(error(above) < error(below), above, below));
  }

  /// The largest region with the ratio of `size`, which need not be whole pixels.
  static Sides pillow_fit_region(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const Real aspect = from.width / from.height;
    const Real wanted = box.width / box.height;
    return {select(aspect > wanted, wanted * from.height, from.width),
            select(aspect < wanted, from.width / wanted, from.height)};
  }

  /// A region of that ratio which holds the picture, or whose width is its longer side, times
  /// `margin`. Aligned corners count from the first pixel's centre to the last one's.
  static Sides warp_fit_region(const Rule& rule, const Sides& from) {
    const double lost = rule.word("align") == "corners" ? 1 : 0;
    const auto spanned = [&](const Real& side) -> Real { return greater(side - lost, 1.0); };
    const Sides size = Sides::of(rule.size("size"));
    const Sides box = size.each(spanned);
    const Sides held = (rule.word("by") == "long" ? Sides{from.longer(), 0.0} : from).each(spanned);
    const Real margin = rule.number("margin");
    return {greater(held.width, held.height * box.width / box.height) * margin *
                (size.width / box.width),
            greater(held.height, held.width * box.height / box.width) * margin *
                (size.height / box.height)};
  }

  static Sides warp_fit_corner(const Rule& rule, const Sides& from) {
    const Sides region = warp_fit_region(rule, from);
    const Real step = region.width / Sides::of(rule.size("size")).width;
    const Real shift = rule.word("align") == "origin" ? Real(0.0) : (step - 1) / 2;
    return {((from.width - region.width) / 2) + shift, ((from.height - region.height) / 2) + shift};
  }

  static Sides higher_hrnet(const Rule& rule, const Sides& from) {
    const double edge = rule.number("edge");
    const double multiple = rule.number("multiple");
    const Real longer =
        floor_to((edge / from.shorter() * from.longer()) + (multiple - 1), multiple);
    return from.oriented(longer, edge);
  }

  static Sides higher_hrnet_region(const Rule& rule, const Sides& from) {
    return higher_hrnet(rule, from).each([&](const Real& side) {
      return side / rule.number("edge") * from.shorter();
    });
  }

  static Sides higher_hrnet_corner(const Rule& rule, const Sides& from) {
    const Sides region = higher_hrnet_region(rule, from);
    return {ceil(from.width / 2) - (region.width / 2), ceil(from.height / 2) - (region.height / 2)};
  }

  template <bool covers>
  static Sides timm(const Rule& rule, const Sides& from) {
    const Sides box = Sides::of(rule.size("size"));
    const Sides ratios{from.width / box.width, from.height / box.height};
    const Real ratio = covers ? ratios.shorter() : ratios.longer();
    return from.each([&](const Real& side) { return greater(rint(side / ratio), 1.0); });
  }

  static constexpr std::string_view aspect_keys =
      "size,round=floor|half_even|half_up|ceil,even=false";

 public:
  struct Entry {
    std::string_view name;
    std::string_view keys;
    Sides (*size)(const Rule&, const Sides&);
    Real (*factor)(const Rule&, const Sides&) = nullptr;
    Sides (*corner)(const Rule&, const Sides&) = nullptr;
    /// The sides of the box that the resize reads. It starts at the `corner`, or is centred.
    Sides (*region)(const Rule&, const Sides&) = nullptr;
  };

  static constexpr auto table = std::to_array<Entry>({
      {"aria", "edge,min_edge", aria},
      {"aspect_crop", aspect_keys, aspect<false>},
      {"aspect_pad", aspect_keys, aspect<true>},
      {"at_least", "size", at_least},
      {"at_most", "size", at_most},
      {"blob_crop", "size", scaled_by<blob_factor>, blob_factor},
      {"buckets", "canvases,cover=false", buckets},
      {"donut", "size", donut},
      {"dpt", "size,step=1,keep_aspect=false", dpt},
      {"east", "max_edge=2400", east},
      {"faster_rcnn", "edge,max_edge", scaled_by<faster_rcnn>, faster_rcnn},
      {"fit_floor", "size,enlarge=true", fit_floor},
      {"floor_multiple", "multiple", floor_multiple},
      {"gemma4", "multiple,max_pixels", gemma4},
      {"glm4v", "multiple,min_pixels,max_pixels,frames=1", glm4v},
      {"glm_image", "multiple,min_pixels,max_pixels", glm_image},
      {"height_factor", "edge", scaled_by<height_factor>, height_factor},
      {"higher_hrnet", "edge,multiple=64", higher_hrnet, nullptr, higher_hrnet_corner,
       higher_hrnet_region},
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
      {"perceiver", "size,of,round=floor|half_even", perceiver},
      {"pillow_fit", "size", given_size, nullptr, nullptr, pillow_fit_region},
      {"pixtral", "size,patch", pixtral},
      {"pp_lcnet", "edge,multiple=1", pp_lcnet},
      {"pp_ocr_det", "edge,max_edge,limit=max", pp_ocr_det},
      {"pp_ocr_rec", "size,max_edge", pp_ocr_rec},
      {"qwen2_vl", "multiple,min_pixels,max_pixels", qwen2_vl},
      {"sam", "edge", sam},
      {"scaled",
       "by=factor|short|long|width|height|area,to=1,only=none|shrink|enlarge,max_edge=none,"
       "form=factor|exact|divisor|share|float32,round=floor|half_even|half_up|ceil|next|none,"
       "multiple=1,plus=0,"
       "min_edge=1,snap=floor|half_even|half_up|ceil|next",
       scaled},
      {"short_factor", "edge", scaled_by<short_factor>, short_factor},
      {"siglip2", "multiple,max_patches", siglip2},
      {"slice", "rows=:,columns=:", slice, nullptr, slice_corner<0>},
      {"swin2sr", "multiple", swin2sr},
      {"textnet", "edge,multiple", textnet},
      {"tf_canvas", "size", given_size, nullptr, tf_corner},
      {"tf_central", "crop_pct", tf_central},
      {"tf_efficientnet", "size,of,round=floor|half_even", perceiver, nullptr,
       tf_efficientnet_corner},
      {"tf_fit", "size", tf_fit},
      {"thumbnail", "size", thumbnail},
      {"timm_cover", "size", timm<true>},
      {"timm_fit", "size", timm<false>},
      {"trim", "left=0,top=0,right=0,bottom=0", trim, nullptr, trim_corner},
      {"tvp", "edge", tvp},
      {"vilt", "edge,multiple=1", vilt},
      {"warp_fit", "size,margin=1,by=fit|long,align=origin|centres|corners", given_size, nullptr,
       warp_fit_corner, warp_fit_region},
      {"width_factor", "edge", scaled_by<width_factor>, width_factor},
      {"yolos", "edge,max_edge", yolos},
      {"zoedepth", "", zoedepth},
  });
};

template <class Int>
const auto& entry_for(const SizeRule& rule) {
  return entry_named(ModelRules<Like<double, Int>>::table, rule.rule.name());
}

template <class Int>
Sides<Int> size_by(const SizeRule& rule, const Sides<Int>& from) {
  const auto to = entry_for<Int>(rule).size(rule.rule, from.template as<double>());
  return to.each([&](const auto& side) {
    const auto unless = [&](const auto& value, const auto& is_fine, std::string_view fault) {
      return required(value, is_fine, "the rule ", rule.rule.name(), " has no size for ",
                      from.width, "x", from.height, ": a side would be ", fault);
    };
    return cast<std::int64_t>(unless(unless(side, side >= 1, "empty"), side < 0x1p31, "too long"));
  });
}

template <class Int>
std::optional<Like<double, Int>> factor_by(const SizeRule& rule, const Sides<Int>& from) {
  const auto factor = entry_for<Int>(rule).factor;
  if (factor == nullptr) return std::nullopt;
  return factor(rule.rule, from.template as<double>());
}

/// As a pad: where the model puts a picture that it resized from `original`, if it has a rule.
/// As a crop: where that starts in `original`.
template <class Int>
std::optional<Sides<Int>> corner_by(const SizeRule& rule, const Sides<Int>& original) {
  const auto corner = entry_for<Int>(rule).corner;
  if (corner == nullptr) return std::nullopt;
  return corner(rule.rule, original.template as<double>()).template as<std::int64_t>();
}

}  // namespace halfpixel::formula
