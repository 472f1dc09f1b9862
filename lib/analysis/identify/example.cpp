#include "analysis/identify/example.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/ordinary.hpp"

namespace halfpixel::diagnosis {
namespace {

/// A spike is so many times larger than any ordinary value.
constexpr double spike = 8;

bool has_spikes(const Example& example) {
  if (!is_float(example.input.dtype()) || !is_float(example.output.dtype())) return false;
  if (example.pair.nodata) return true;
  const double largest = example.claim.magnitude;
  return largest > spike * example.claim.ordinary_magnitude &&
         largest > spike * magnitude_of(ordinary_range(example.output.view()));
}

Tensor cleared(const View& view, std::optional<NoData> nodata) {
  const double most = 2 * magnitude_of(ordinary_range(view));
  Tensor result(view);
  for (std::int64_t at = 0; at < result.size(); ++at) {
    const double value = result.at(at);
    if (std::abs(value) > most || (nodata && nodata->marks(value))) result.set(at, NAN);
  }
  return result;
}

}  // namespace

Example::Example(const ResizePair& given)
    : input(given.input),
      output(given.output),
      pair{input.view(), output.view(), {}, given.nodata},
      range(finite_range(input)),
      claim(input, range, output) {
  if (given.unturned) pair.unturned = unturned.emplace(*given.unturned).view();
}

std::vector<Example> without_spikes(std::span<const Example> examples) {
  std::vector<Example> copies;
  if (std::ranges::none_of(examples, has_spikes)) return copies;
  for (const Example& example : examples) {
    if (has_spikes(example)) {
      const auto nodata = example.pair.nodata;
      const Tensor input = cleared(example.pair.input, nodata);
      const Tensor output = cleared(example.pair.output, nodata);
      const Tensor unturned = example.unturned ? cleared(*example.pair.unturned, nodata) : Tensor();
      ResizePair pair{input.view(), output.view()};
      if (example.unturned) pair.unturned = unturned.view();
      // A clip is still to the range of all the samples.
      copies.emplace_back(pair).range = example.range;
    } else {
      copies.emplace_back(example.pair);
    }
    copies.back().original = &example;
  }
  return copies;
}

}  // namespace halfpixel::diagnosis
