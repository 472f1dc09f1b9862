#include <cmath>

#include "core/element.hpp"
#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {

TEST_CASE("every float16 survives a round trip, and ties go to even") {
  int wrong = 0;
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    const float value = from_float16(static_cast<std::uint16_t>(bits));
    if (!std::isnan(value) && to_float16(value) != bits) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(from_float16(0x3c00) == 1);
  CHECK(from_float16(1) == 0x1p-24F);
  CHECK(from_float16(to_float16(2049)) == 2048);
  CHECK(from_float16(to_float16(2051)) == 2052);
  CHECK(from_float16(to_float16(65519)) == 65504);
  CHECK(std::isinf(from_float16(to_float16(65520))));
}

TEST_CASE("a store rounds, and saturates, wraps or refuses") {
  const auto stored = [](double value, Store store) {
    Tensor tensor(store.dtype, {1});
    store_element(tensor.data(), store, 0, value);
    return tensor.at(0);
  };
  CHECK(stored(-2.5, {DType::int8, Rounding::half_even}) == -2);
  CHECK(stored(-2.5, {DType::int8, Rounding::half_away}) == -3);
  CHECK(stored(-1.5, {DType::int8, Rounding::half_up}) == -1);
  CHECK(stored(-1.9, {DType::int8, Rounding::toward_zero}) == -1);
  CHECK(stored(-1.1, {DType::int8, Rounding::floor}) == -2);
  CHECK(stored(300, {DType::uint8}) == 255);
  CHECK(stored(NAN, {DType::uint8}) == 0);
  CHECK(stored(300, {DType::uint8, Rounding::floor, Overflow::wrap}) == 44);
  CHECK_THROWS_WITH(stored(300, {DType::uint8, Rounding::floor, Overflow::refuse}),
                    "the value 300 does not fit uint8");
}

TEST_CASE("a view may be transposed or run backwards") {
  const Tensor tensor = ramp(DType::int16, {2, 3});
  CHECK(values_of(Tensor(tensor.view().transposed(std::vector{1, 0}))) ==
        std::vector<double>{0, 3, 1, 4, 2, 5});
  const View backwards(tensor.data<std::int16_t>() + 2, DType::int16, {2, 3}, {6, -2});
  CHECK(values_of(Tensor(backwards)) == std::vector<double>{2, 1, 0, 5, 4, 3});
}

TEST_CASE("pixels are taken apart into planes, whatever their size and count") {
  for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::float64}) {
    for (const std::int64_t channels : {2, 3, 4, 5}) {
      const std::int64_t pixels = 77;
      Tensor interleaved(dtype, {pixels, channels});
      Tensor planes(dtype, {channels, pixels});
      for (std::int64_t at = 0; at < interleaved.size(); ++at)
        interleaved.set(at, static_cast<double>(at % 251));
      copy(interleaved.view(),
           {planes.data(), dtype, {pixels, channels}, {size_of(dtype), pixels * size_of(dtype)}});
      std::int64_t misplaced = 0;
      for (std::int64_t at = 0; at < interleaved.size(); ++at)
        misplaced +=
            planes.at((at % channels * pixels) + (at / channels)) == interleaved.at(at) ? 0 : 1;
      CHECK(misplaced == 0);
    }
  }
}

TEST_CASE("a shape too large to count is refused") {
  CHECK_THROWS_WITH(Tensor(DType::uint8, {1LL << 40, 1LL << 40}), mentions("too large"));
}

TEST_CASE("numbers are read whole") {
  CHECK(parse_number(" 3/4 ") == 0.75);
  CHECK(parse_integer("+12") == 12);
  for (const char* text : {"", "1.5x", "nan", "inf", "1/0", "1e999"}) {
    CHECK_THROWS_AS(parse_number(text), Error);
  }
}

TEST_CASE("an unknown word gets its near spelling, or the choices") {
  const std::vector<std::string_view> modes{"nearest", "linear", "cubic"};
  CHECK(unknown_word("mode", "cuibc", modes) == "unknown mode 'cuibc'; did you mean 'cubic'?");
  CHECK_THAT(unknown_word("mode", "bilinear", modes), mentions("did you mean 'linear'?"));
  CHECK_THAT(unknown_word("mode", "sharp", modes), mentions("choose from nearest, linear, cubic"));
}

}  // namespace halfpixel::test
