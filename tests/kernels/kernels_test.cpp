// Every vector kernel, on every instruction set of this CPU, against the reference.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <map>

#include "core/text.hpp"
#include "engine/schedule.hpp"
#include "kernels/kernel.hpp"
#include "recipe/nodata.hpp"
#include "support/catch.hpp"
#include "support/fenced.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using enum DType;

/// (planes, height, width, channels)
Shape any_shape(Random& random) {
  return {random.integer(1, 3), random.integer(1, 24),
          random.pick({random.integer(1, 9), random.integer(10, 90), random.integer(10, 400)}),
          random.pick({1, 1, 2, 3, 3, 4, 5})};
}

std::int64_t any_length(Random& random, std::int64_t length) {
  return random.pick({random.integer(1, length), random.integer(length, (2 * length) + 3)});
}

/// Windows that slide along the axis, forwards or backwards, and are clamped at its ends.
Taps any_taps(Random& random, std::int64_t length, std::int64_t outputs, std::int64_t fewest,
              std::int64_t most, const std::function<double()>& weight) {
  const bool backwards = random.integer(0, 5) == 0;
  Taps taps;
  for (std::int64_t output = 0; output < outputs; ++output) {
    const std::int64_t count = random.integer(fewest, most);
    const std::int64_t first = (output * length / outputs) - (count / 2);
    for (std::int64_t index = first; index < first + count; ++index) {
      const std::int64_t inside = std::clamp<std::int64_t>(index, 0, length - 1);
      taps.add(backwards ? length - 1 - inside : inside, weight());
    }
    taps.close_output();
  }
  return taps;
}

Rounding any_rounding(Random& random) { return static_cast<Rounding>(random.integer(0, 4)); }

DType any_dtype(Random& random) { return static_cast<DType>(random.integer(0, 9)); }

Store any_store(Random& random) {
  return {any_dtype(random), any_rounding(random),
          random.pick({Overflow::saturate, Overflow::wrap})};
}

std::vector<std::string> sets_to_test() {
  if (std::getenv("HALFPIXEL_ISA") == nullptr || instruction_set() == "none")
    return instruction_sets();
  return {instruction_set()};
}

/// Runs seeded recipes, and checks that each of the named kernels took part in several.
void check_kernels(const std::vector<std::string>& expected, int cases,
                   const std::function<Recipe(Random&)>& draw) {
  if (instruction_sets().empty()) WARN("this CPU has no vector kernels");
  for (const std::string& instruction_set : sets_to_test()) {
    force_instruction_set(instruction_set);
    std::map<std::string, int> runs;
    for (int seed = 0; seed < cases; ++seed) {
      Random random(seed);
      const Recipe recipe = draw(random);
      Tensor input = noise(recipe.input.dtype, recipe.input.shape, random);
      // Floats span the integer results and beyond, with many ties.
      for (std::int64_t at = 0; is_float(input.dtype()) && at < input.size(); ++at) {
        input.set(at,
                  seed % 2 == 0 ? (input.at(at) * 600) - 200 : std::round(input.at(at) * 99) / 2);
      }
      const Schedule schedule(recipe);
      for (const std::string& kernel : schedule.kernels()) ++runs[kernel];
      const Fenced source(input);
      const Fenced result(recipe.output.dtype, recipe.output.shape);
      schedule.run(source.view(), result.view(), 1);
      INFO(concat(instruction_set, ", seed ", seed, ": ", join(schedule.kernels(), " "), " from ",
                  recipe.input.dtype, " ", recipe.input.shape, " to ", recipe.output.dtype));
      REQUIRE(same_bytes(Tensor(result.view()), run_reference(recipe, input.view())));
    }
    CHECK(runs["reference"] == 0);
    for (const std::string& kernel : expected) {
      INFO(concat(instruction_set, ": ", kernel));
      CHECK(runs[kernel] >= 10);
    }
  }
}

Filter fixed_filter(Random& random, const TensorType& input, int axis, DType output) {
  const std::int64_t length = input.shape[axis];
  const std::int64_t most = random.pick({2, 4, 6, 19});
  // As wide as leaves the sum inside 32 bits.
  const int room = size_of(input.dtype) == 1 ? 18 : (input.dtype == int32 ? 5 : 10);
  const int bits = random.pick({room, room - 4});
  const auto weight = [&] {
    return static_cast<double>(random.integer(-(1 << bits) / 2, 1 << bits));
  };
  return {axis, any_taps(random, length, any_length(random, length), 1, most, weight),
          fixed_point(random.pick({0, 1, bits, bits + 2}), output, any_rounding(random))};
}

Filter float_filter(Random& random, const TensorType& input, int axis) {
  Arithmetic arithmetic{random.pick({Precision::float32, Precision::float32, Precision::float64})};
  arithmetic.sum = random.pick(
      {Sum::plain, Sum::fused, Sum::fused, Sum::fused, Sum::fused_from_second, Sum::fused_remainder,
       Sum::lerp, Sum::fused_lerp, Sum::anchored, Sum::anchored, Sum::pairs, Sum::fused_pairs});
  arithmetic.store.dtype = random.pick({float32, float32, uint8, int8, uint16, int16, float16});
  if (random.integer(0, 5) == 0) arithmetic.store = any_store(random);
  if (input.dtype == float64 && random.integer(0, 3) > 0) arithmetic.precision = Precision::float64;
  if (random.integer(0, 1) == 0) arithmetic.store.rounding = any_rounding(random);
  if (random.integer(0, 5) == 0) arithmetic.factor = 0.3;
  if (random.integer(0, 5) == 0) arithmetic.bias = 0.5;
  const bool two = arithmetic.sum == Sum::lerp || arithmetic.sum == Sum::fused_lerp;
  const bool halves = random.integer(0, 2) == 0;
  const auto weight = [&] { return halves ? 0.5 : random.real(-0.2, 0.6); };
  const std::int64_t length = input.shape[axis];
  return {axis,
          any_taps(random, length, any_length(random, length), two ? 2 : 1,
                   two ? 2 : random.pick({2, 4, 11}), weight),
          arithmetic};
}

}  // namespace

TEST_CASE("integer filters equal the reference") {
  const auto draw = [](Random& random) {
    Recipe recipe(
        {random.pick({uint8, uint8, uint8, int8, int16, uint16, int32}), any_shape(random)});
    const int first = random.pick({1, 2});
    for (const int axis : {first, 3 - first}) {
      recipe.add(fixed_filter(random, recipe.output, axis,
                              random.pick({uint8, uint8, int8, int16, uint16, int32})));
    }
    return recipe;
  };
  check_kernels({"shuffled_fixed", "transposed_fixed", "vertical_packed", "vertical_wide"}, 700,
                draw);
}

TEST_CASE("long filters of 22-bit weights equal the reference, though most skip their low bits") {
  check_kernels({"transposed_high_first"}, 200, [](Random& random) {
    // Where there are quads, they take up to four channels.
    Recipe recipe({uint8, {random.integer(8, 24), random.integer(100, 400), random.integer(1, 8)}});
    const auto weight = [&] { return static_cast<double>(random.integer(-40000, 250000)); };
    recipe.add(
        Filter{1, any_taps(random, recipe.input.shape[1], random.integer(1, 90), 20, 22, weight),
               fixed_point(22, uint8, random.pick({Rounding::half_up, Rounding::floor}))});
    return recipe;
  });
}

TEST_CASE("weights at the limit of each packing equal the reference") {
  check_kernels({"shuffled_fixed", "transposed_fixed", "vertical_packed"}, 200, [](Random& random) {
    Recipe recipe({uint8, any_shape(random)});
    const int limit = random.pick({0x7f7f, 0x7f80, 0x7fff, 0x8000, 0x7f7f7f, 0x7f7f80});
    // Signs alternate, which keeps most sums inside 32 bits; the others wrap around.
    double weight = limit;
    const int axis = random.pick({1, 2, 2});
    const std::int64_t length = recipe.input.shape[axis];
    recipe.add(Filter{axis,
                      any_taps(random, length, any_length(random, length), 1, random.pick({4, 19}),
                               [&] { return weight = -weight; }),
                      fixed_point(random.pick({0, 26}), int32)});
    return recipe;
  });
}

TEST_CASE("sums of high halves equal the reference") {
  check_kernels({"vertical_high_halves"}, 40, [](Random& random) {
    Recipe recipe({int16, any_shape(random)});
    const std::int64_t length = recipe.input.shape[1];
    const auto weight = [&] { return static_cast<double>(random.integer(0, 2048)); };
    recipe.add(Filter{1,
                      any_taps(random, length, any_length(random, length), 2, 2, weight),
                      {Precision::int32, Sum::high_halves, {uint8, Rounding::half_up}, 2}});
    return recipe;
  });
}

TEST_CASE("two taps by two in one pass equal the reference") {
  check_kernels({"shuffled_bilinear"}, 300, [](Random& random) {
    Recipe recipe({random.pick({uint8, uint8, uint8, int16, uint16}),
                   {random.integer(1, 2), random.integer(4, 40), random.integer(60, 500),
                    random.integer(1, 4)}});
    const DType dtype = recipe.input.dtype;
    const auto taps = [&](int axis, std::int64_t fewest, int lowest, int highest) {
      const std::int64_t length = recipe.input.shape[axis];
      return any_taps(random, length, std::max<std::int64_t>(length * 4 / random.integer(6, 30), 1),
                      fewest, 2,
                      [&] { return static_cast<double>(random.integer(lowest, highest)); });
    };
    const std::int64_t kind = dtype == uint8 ? random.integer(0, 2) : 0;
    if (kind == 0) {
      recipe.add(Filter{2, taps(2, 1, -1, 3), fixed_point(0, int32)});
      recipe.add(Filter{1, taps(1, 2, 1, 1), fixed_point(2, dtype, any_rounding(random))});
    } else if (kind == 1) {
      // Some of these sums saturate, which is not for this kernel.
      recipe.add(Filter{2, taps(2, 1, 0, random.pick({128, 140})),
                        fixed_point(8, random.pick({uint8, int16, int32}), any_rounding(random))});
      recipe.add(Filter{1, taps(1, 1, -50, 200), fixed_point(8, uint8, any_rounding(random))});
    } else {
      recipe.add(Filter{2, taps(2, 1, 0, 1024), fixed_point(4, int16, Rounding::floor)});
      recipe.add(Filter{1,
                        taps(1, 2, 0, 2048),
                        {Precision::int32, Sum::high_halves, {uint8, Rounding::half_up}, 2}});
    }
    return recipe;
  });
}

TEST_CASE("two float taps by two in one pass equal the reference") {
  check_kernels({"shuffled_bilinear"}, 150, [](Random& random) {
    const DType dtype = random.pick({float32, float32, int16, uint16});
    Recipe recipe({dtype,
                   {random.integer(1, 2), random.integer(4, 40), random.integer(40, 300),
                    random.integer(1, 4)}});
    for (const int axis : dtype == float32 ? std::array{1, 2} : std::array{2, 1}) {
      const std::int64_t length = recipe.input.shape[axis];
      recipe.add(Filter{axis,
                        any_taps(random, length, (length * 4 / random.integer(6, 16)) + 1, 1, 2,
                                 [&] { return random.real(-0.2, 0.9); }),
                        {.store = {axis == 1 ? dtype : float32}}});
    }
    return recipe;
  });
}

TEST_CASE("two taps by two on wide pixels equal the reference") {
  check_kernels({"wide_bilinear"}, 40, [](Random& random) {
    Recipe recipe({float32,
                   {random.integer(1, 2), random.integer(1, 12), random.integer(1, 12),
                    random.integer(32, 70)}});
    for (const int axis : {2, 1}) {
      const std::int64_t length = recipe.input.shape[axis];
      recipe.add(Filter{axis, any_taps(random, length, random.integer(1, 4 * length), 1, 2,
                                       [&] { return random.real(-0.2, 0.9); })});
    }
    return recipe;
  });
}

TEST_CASE("two taps by two on doubles, or on pixels far apart, equal the reference") {
  check_kernels({"wide_bilinear"}, 200, [](Random& random) {
    const DType dtype = random.pick({float32, float64});
    const Precision precision = dtype == float32 ? Precision::float32 : Precision::float64;
    Recipe recipe({dtype,
                   {random.integer(1, 2), random.integer(4, 40), random.integer(40, 200),
                    random.pick({1, 2, 3, 3, 4, 5})}});
    for (const int axis : dtype == float32 ? std::array{1, 2} : std::array{2, 1}) {
      const std::int64_t length = recipe.input.shape[axis];
      recipe.add(Filter{axis,
                        any_taps(random, length, (length / random.pick({1, 2, 3, 7, 300})) + 1, 1,
                                 2, [&] { return random.real(-0.2, 0.9); }),
                        {precision, Sum::fused, {dtype}}});
    }
    return recipe;
  });
}

TEST_CASE("float passes with short binary weights equal the reference, exact or not") {
  check_kernels(
      {"shuffled_bilinear", "vertical_packed", "vertical_float"}, 300, [](Random& random) {
        const DType dtype = random.pick({uint8, uint8, int16, uint16});
        Recipe recipe(
            {dtype, {1, random.integer(4, 30), random.integer(100, 300), random.integer(1, 4)}});
        const std::int64_t most = random.pick({2, 4});
        for (const int axis : {2, 1}) {
          const std::int64_t length = recipe.input.shape[axis];
          const int bits = random.pick({1, 3, 5, 8});
          const auto weight = [&] { return std::ldexp(random.integer(-1, 1 << bits), -bits); };
          recipe.add(
              Filter{axis,
                     any_taps(random, length, length / random.integer(1, 3), 1, most, weight),
                     {.store = axis == 1 ? Store{dtype, any_rounding(random)} : Store{float32}}});
        }
        return recipe;
      });
}

TEST_CASE("filters that skip most columns pick the others first, and equal the reference") {
  check_kernels({"copied_runs"}, 100, [](Random& random) {
    Recipe recipe({random.pick({uint8, int16, float32}),
                   {1, random.integer(2, 20), random.integer(300, 900), random.integer(1, 4)}});
    const int first = random.pick({1, 2});
    for (const int axis : {first, 3 - first}) {
      const std::int64_t length = recipe.input.shape[axis];
      recipe.add(Filter{axis,
                        any_taps(random, length, (length / random.integer(9, 40)) + 1, 1, 4,
                                 [&] { return random.real(-0.2, 0.6); }),
                        {.store = {float32}}});
    }
    return recipe;
  });
}

TEST_CASE("float filters equal the reference") {
  check_kernels({"shuffled_float", "transposed_float", "vertical_float"}, 2000, [](Random& random) {
    Recipe recipe({random.pick({float32, float32, uint8, any_dtype(random), any_dtype(random)}),
                   any_shape(random)});
    const int first = random.pick({1, 2});
    recipe.add(float_filter(random, recipe.output, first));
    // Infinities would meet and make NaN, whose bits are not promised.
    if (recipe.output.dtype != float16) recipe.add(float_filter(random, recipe.output, 3 - first));
    return recipe;
  });
}

TEST_CASE("a row's tail has its own arithmetic, interleaved or planar") {
  check_kernels({"vertical_float"}, 60, [](Random& random) {
    Shape shape = any_shape(random);
    const bool planar = random.integer(0, 1) == 0;
    if (planar) shape = {shape[0], shape[3], shape[1], shape[2]};
    const int axis = planar ? 2 : 1;
    Recipe recipe({int32, shape});
    Filter body = float_filter(random, recipe.input, axis);
    body.arithmetic.store = {int16, any_rounding(random)};
    body.tail = {axis + 1, planar ? 1 : 3, shape[axis + 1] * shape[planar ? 1 : 3] / 8 * 8,
                 reversed(quantized(body.taps, 5, Rounding::floor)), fixed_point(10, int16)};
    recipe.add(body);
    return recipe;
  });
}

TEST_CASE("filters along rows of wide samples equal the reference") {
  check_kernels({"loaded_pixels", "loaded_pairs", "transposed_float"}, 1500, [](Random& random) {
    Recipe recipe(
        {random.pick({float64, float64, float64, float32, int32, int64}), any_shape(random)});
    Filter filter = float_filter(random, recipe.input, 2);
    filter.arithmetic = {.sum = filter.arithmetic.sum};
    if (recipe.input.dtype == float64 && random.integer(0, 3) > 0)
      filter.arithmetic = {Precision::float64, filter.arithmetic.sum, {float64}};
    if (const std::int64_t most = filter.taps.most_taps(); random.integer(0, 2) > 0) {
      filter.taps = any_taps(random, recipe.input.shape[2], filter.taps.outputs(), most, most,
                             [&] { return random.real(-0.2, 0.6); });
    }
    recipe.add(filter);
    return recipe;
  });
}

TEST_CASE("64-bit sums equal the reference") {
  check_kernels({"vertical_float"}, 60, [](Random& random) {
    Recipe recipe({random.pick({int8, int16, uint16}), any_shape(random)});
    for (const int axis : {2, 1}) {
      const std::int64_t length = recipe.input.shape[axis];
      const auto weight = [&] { return static_cast<double>(random.integer(0, 2) << 15); };
      const Store store{axis == 2 ? float64 : recipe.input.dtype, any_rounding(random)};
      recipe.add(Filter{axis,
                        any_taps(random, length, any_length(random, length), 1, 2, weight),
                        {Precision::int64, Sum::plain, store, axis == 2 ? 0 : 32}});
    }
    return recipe;
  });
}

TEST_CASE("sums over several axes equal the reference") {
  check_kernels({"cells"}, 700, [](Random& random) {
    Shape shape{random.integer(1, 4), random.integer(1, 9), random.integer(1, 70),
                random.pick({1, 1, 3, 4, 9})};
    if (random.integer(0, 7) == 0) shape = random.pick<Shape>({{2, 3, 4, 37}, {1, 2, 400, 3}});
    Recipe recipe({any_dtype(random), shape});
    Joint joint{
        .product = static_cast<Joint::Product>(random.integer(0, 1)),
        .multiplies_last_first = random.integer(0, 1) == 0,
        .mean = random.pick({Joint::Mean::none, static_cast<Joint::Mean>(random.integer(1, 6))})};
    if (joint.mean == Joint::Mean::weights) joint.product = Joint::Product::weights_first;
    const bool cuts = joint.mean == Joint::Mean::cut_blocks;
    const bool is_even = !cuts && random.integer(0, 1) == 0;
    const bool has_weights = random.integer(0, 1) == 0;
    for (const int axis : random.pick<std::vector<int>>({{1, 2},
                                                         {1, 2},
                                                         {2, 1},
                                                         {2, 3},
                                                         {0, 2},
                                                         {0, 1, 2},
                                                         {1, 2, 3},
                                                         {0, 1, 2, 3},
                                                         {1},
                                                         {2},
                                                         {3}})) {
      const std::int64_t most = random.pick({2, 2, 3, 4});
      joint.axes.push_back(
          {axis, any_taps(random, shape[axis], any_length(random, shape[axis]), is_even ? most : 1,
                          most, [&] { return has_weights ? random.real(-0.2, 0.7) : 1; })});
    }
    Arithmetic& arithmetic = joint.arithmetic;
    arithmetic = {random.pick({Precision::float32, Precision::float64}),
                  random.pick({Sum::plain, Sum::fused}), any_store(random)};
    if (is_even) arithmetic.sum = random.pick({arithmetic.sum, Sum::fused_from_second});
    if (!has_weights && (cuts || (is_even && random.integer(0, 1) == 0)))
      arithmetic.sum = Sum::groups_of_four;
    if (!has_weights && size_of(recipe.input.dtype) == 1 &&
        arithmetic.precision == Precision::float32)
      arithmetic.sum = random.pick({arithmetic.sum, Sum::in_float16});
    if (joint.mean == Joint::Mean::float16_reciprocal) arithmetic.precision = Precision::float32;
    if (random.integer(0, 5) == 0) arithmetic.factor = 0.3;
    if (random.integer(0, 5) == 0) arithmetic.bias = 0.5;
    if (is_even && joint.axes.size() == 2 && joint.axes[0].axis == 1) {
      joint.channel_axis = random.pick({0, 3});
      joint.reversed_channels = random.integer(0, 3);
      // The weights of such a mean would be summed in reverse too, which no framework does.
      if (joint.mean == Joint::Mean::weights) joint.reversed_channels = 0;
    }
    recipe.add(joint);
    return recipe;
  });
}

TEST_CASE("a few weighted terms of a plane, summed in registers, equal the reference") {
  check_kernels({"cells"}, 150, [](Random& random) {
    Recipe recipe({random.pick({uint8, uint8, int8, float32}), any_shape(random)});
    Joint joint{.product = static_cast<Joint::Product>(random.integer(0, 1)),
                .multiplies_last_first = random.integer(0, 1) == 0};
    const int first = random.pick({1, 2});
    for (const int axis : {first, 3 - first}) {
      const std::int64_t length = recipe.input.shape[axis];
      const std::int64_t taps = random.pick({2, 2, 4});
      joint.axes.push_back({axis, any_taps(random, length, any_length(random, length), taps, taps,
                                           [&] { return random.real(-0.2, 0.7); })});
    }
    joint.arithmetic = {Precision::float32,
                        random.pick({Sum::plain, Sum::fused, Sum::fused_from_second}),
                        {recipe.input.dtype, any_rounding(random)}};
    joint.arithmetic.bias = random.pick({0.0, 0.5});
    recipe.add(joint);
    return recipe;
  });
}

TEST_CASE("splines, their clipping and sums in pairs equal the reference") {
  check_kernels({"bundled_prefilter", "bundled_sums", "clip"}, 60, [](Random& random) {
    Recipe recipe({random.pick({uint8, int32, float32, float64}), any_shape(random)});
    recipe.add(Keep{});
    const auto axis = static_cast<int>(random.integer(0, 3));
    SplinePrefilter prefilter{axis, static_cast<SplinePrefilter::Boundary>(random.integer(0, 4))};
    if (random.integer(0, 1) == 0) prefilter.poles = {-0.43, -0.043};
    recipe.add(prefilter);
    const std::int64_t length = recipe.input.shape[2];
    recipe.add(Filter{2,
                      any_taps(random, length, random.integer(1, 9), 1, 150,
                               [&] { return random.real(-0.5, 0.6); }),
                      {Precision::float64,
                       Sum::pairwise,
                       {random.pick({recipe.input.dtype, float64}), Rounding::toward_zero}}});
    recipe.add(Clip{random.pick<std::optional<double>>({std::nullopt, -250, 1e30})});
    return recipe;
  });
}

TEST_CASE("sums of mirrored pairs equal the reference") {
  check_kernels({"vertical_float", "transposed_float", "loaded_pixels"}, 150, [](Random& random) {
    const DType dtype = random.pick({uint8, int32, float32, float64, float64});
    Recipe recipe({dtype, any_shape(random)});
    for (const int axis : {1, 2}) {
      const std::int64_t length = recipe.input.shape[axis];
      const std::int64_t taps = random.pick({1, 3, 7, 21});
      recipe.add(Filter{axis,
                        any_taps(random, length, any_length(random, length), taps, taps,
                                 [&] { return random.real(-0.5, 0.6); }),
                        {Precision::float64, Sum::mirrored_pairs, {dtype, Rounding::toward_zero}}});
    }
    return recipe;
  });
}

TEST_CASE("pools equal the reference") {
  check_kernels({"pool"}, 150, [](Random& random) {
    Recipe recipe({any_dtype(random),
                   {random.integer(1, 3), random.integer(1, 6), random.integer(1, 70),
                    random.pick({1, 1, 3})}});
    // Few values make ties, and cells with nothing to count.
    if (random.integer(0, 1) == 0)
      recipe.add(Convert{.store = {recipe.input.dtype}, .clamp = ValueRange{-1, 1}});
    Pool pool{static_cast<Pool::Rule>(random.integer(0, 2))};
    pool.missing = random.pick<std::optional<double>>({std::nullopt, 0, 1});
    const std::int64_t chosen = random.integer(1, 15);
    for (int axis = 0; axis < 4; ++axis) {
      if ((chosen >> axis) % 2 == 0) continue;
      const std::int64_t length = recipe.input.shape[axis];
      const Taps taps = any_taps(random, length, random.integer(1, length + 2), 1,
                                 axis == 2 ? 4 : 2, [&] { return random.pick({1.0, 1.0, 0.3}); });
      pool.axes.push_back({axis, taps});
      auto& centres = pool.centres.emplace_back();
      for (std::int64_t k = 0; k < taps.outputs(); ++k) centres.push_back(taps[k].back().index);
    }
    recipe.add(pool);
    return recipe;
  });
}

TEST_CASE("blending, and alpha in any layout, equal the reference") {
  check_kernels({"blend", "alpha"}, 80, [](Random& random) {
    Shape shape = any_shape(random);
    const int axis = random.pick({0, 3, 3});
    shape[axis] = random.pick({2, 4});
    Recipe recipe({random.pick({uint8, uint16, float32, float64, float64}), shape});
    if (is_float(recipe.input.dtype))
      recipe.add(Alpha{axis, random.pick({Alpha::Action::multiply, Alpha::Action::divide}), 0.5});
    recipe.add(Blend{axis, random.pick<std::vector<double>>({{200}, {0, 90, 255}}), 255});
    return recipe;
  });
}

TEST_CASE("picks equal the reference") {
  check_kernels({"picked_rows", "shuffled_picks", "copied_runs"}, 400, [](Random& random) {
    Recipe recipe({random.pick({uint8, uint8, boolean, int16, float32, int64}), any_shape(random)});
    for (int axis = random.pick({1, 1, 2}); axis < 4; ++axis) {
      const std::int64_t length = recipe.output.shape[axis];
      const Taps taps =
          any_taps(random, length, any_length(random, length), 1, 1, [] { return 1; });
      Gather gather{axis, {}, {7}, 3};
      for (const Tap& tap : taps.all()) gather.indices.push_back(tap.index);
      if (random.integer(0, 3) == 0) gather.indices.back() = Gather::outside;
      if (axis < 3 && recipe.output.shape[3] == 3) gather.fill = {1, 0, 3};
      if (axis < 3 || random.integer(0, 3) == 0) recipe.add(gather);
    }
    return recipe;
  });
}

TEST_CASE("pointwise steps equal the reference") {
  check_kernels({"convert", "alpha", "normalize"}, 600, [](Random& random) {
    Shape shape = any_shape(random);
    shape[3] = random.pick({2, 4});
    Recipe recipe({random.pick({uint8, float32, any_dtype(random), any_dtype(random)}), shape});
    if (recipe.input.dtype == uint8) {
      recipe.add(
          Alpha{3, random.pick({Alpha::Action::multiply_bytes, Alpha::Action::divide_bytes})});
    } else if (recipe.input.dtype == float32) {
      recipe.add(Alpha{3, random.pick({Alpha::Action::multiply, Alpha::Action::divide}), 0.5});
    }
    if (random.integer(0, 1) == 0) {
      const int axis = random.pick({0, 1, 3});
      Normalize normalize{axis, 255, {}, {}};
      for (std::int64_t channel = 0; channel < shape[axis]; ++channel) {
        normalize.mean.push_back(static_cast<float>(random.real(0, 1)));
        normalize.deviation.push_back(static_cast<float>(random.real(0.1, 1)));
      }
      if (random.integer(0, 2) == 0) normalize.missing = 20;
      recipe.add(normalize);
    } else {
      Convert convert{any_store(random), random.pick({1.0, 1.0, 1.0, 1 / 255.0, 3e7, 1e17})};
      if (random.integer(0, 2) == 0) convert.clamp = {-3, 200.5};
      recipe.add(convert);
    }
    return recipe;
  });
}

TEST_CASE("sums around missing samples equal the reference") {
  check_kernels({"weigh_valid", "divide_valid"}, 150, [](Random& random) {
    const DType dtype = random.pick({uint8, int8, uint16, int64, float16, float32, float64});
    Recipe recipe({dtype, any_shape(random)});
    for (const int axis : {2, 1}) {
      const std::int64_t length = recipe.input.shape[axis];
      recipe.add(Filter{axis,
                        any_taps(random, length, any_length(random, length), 1, 3,
                                 [&] { return random.real(0.1, 1); }),
                        {.store = {dtype}}});
    }
    return leaving_out(is_float(dtype) ? random.pick({20.0, double{NAN}}) : 20, recipe);
  });
}

TEST_CASE("NaN and infinity become the same integers as in the reference") {
  for (const std::string& instruction_set : sets_to_test()) {
    force_instruction_set(instruction_set);
    for (const DType dtype : {boolean, uint8, int8, uint16, int16, int32, int64}) {
      for (const Overflow overflow : {Overflow::saturate, Overflow::wrap}) {
        Recipe recipe({float32, {8}});
        recipe.add(Convert{{dtype, Rounding::half_even, overflow}});
        const Tensor input =
            tensor_of(float32, {8}, {NAN, INFINITY, -INFINITY, 0x1p31, 3e9, -3e9, 1e19, -1e19});
        CHECK(same_bytes(Plan(recipe).run(input.view()), run_reference(recipe, input.view())));
      }
    }
  }
}

}  // namespace halfpixel::test
