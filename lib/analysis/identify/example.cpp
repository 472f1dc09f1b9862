#include "analysis/identify/example.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/identify/excerpt.hpp"
#include "analysis/measure/ordinary.hpp"
#include "profiles/origin.hpp"

namespace halfpixel::diagnosis {
namespace {

/// A spike is so many times larger than any ordinary value.
constexpr double spike = 8;

bool holds_spikes(const Example& example) {
  if (!is_float(example.input.dtype) || !is_float(example.output.dtype)) return false;
  if (example.nodata) return true;
  const double largest = example.claim.magnitude;
  return largest > spike * example.claim.ordinary_magnitude &&
         largest > spike * magnitude_of(ordinary_range(example.output));
}

/// It cannot show the order of the channels.
bool is_gray_in_rgb(const Dense& input) {
  if (input.shape.back() != 3) return false;
  const Indices pixels =
      spread_indices(0, std::min<std::int64_t>(input.size() / 3, INT32_MAX), 200);
  return std::ranges::all_of(
      pixels, [&](std::int64_t pixel) { return input.at(3 * pixel) == input.at((3 * pixel) + 2); });
}

Dense cleared(const View& view, std::optional<NoData> nodata) {
  const double most = 2 * magnitude_of(ordinary_range(view));
  Tensor result(view);
  for (std::int64_t at = 0; at < result.size(); ++at) {
    const double value = result.at(at);
    if (std::abs(value) > most || (nodata && nodata->marks(value))) result.set(at, NAN);
  }
  return Dense(std::move(result));
}

}  // namespace

Dense::Dense(const View& view) : View(view.data, view.dtype, view.shape) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(data) % size_of(dtype) == 0;
  if (!view.is_dense() || !is_aligned) *this = Dense(Tensor(view));
}

Dense::Dense(Tensor tensor)
    : View(tensor.view()), storage_(std::make_shared<Tensor>(std::move(tensor))) {}

Example::Example(Dense from, const ResizePair& given)
    : input(std::move(from)),
      output(given.output),
      given_input(input),
      given_output(output),
      nodata(given.nodata),
      pair(&given),
      range(finite_range(input)),
      claim(input, range, output) {}

Request Example::on_its_grid(Request request) const {
  request.from_spacing = pair->from_spacing;
  const auto place = [&](Request& group) {
    group.like = at_tilt(at_origin(group.like, pair->origin, request.layout), pair->tilt);
  };
  place(request);
  std::ranges::for_each(request.steps, place);
  return request;
}

Reading::Reading(std::vector<Example> pairs) : examples(std::move(pairs)) {
  std::vector<double> details(examples.size());
  std::ranges::transform(examples, details.begin(), [](const Example& example) {
    return is_gray_in_rgb(example.input) ? 0 : roughness(example);
  });
  std::swap(examples.front(), examples[std::ranges::max_element(details) - details.begin()]);
}

void Reading::lead_with(const ResizePair* pair) {
  std::iter_swap(examples.begin(), std::ranges::find(examples, pair, &Example::pair));
}

std::vector<const Example*> Reading::like(const Example& one) const {
  std::vector<const Example*> alike;
  for (const Example& example : examples) {
    if (example.input.shape == one.input.shape && example.output.shape == one.output.shape)
      alike.push_back(&example);
  }
  return alike;
}

double roughness(const Example& example) {
  const Dense& input = example.input;
  // A multiple of every usual count of channels.
  const std::int64_t gap = std::min<std::int64_t>(12, input.size() - 1);
  double total = 0;
  for (const std::int32_t at :
       spread_indices(0, std::min<std::int64_t>(input.size() - gap, INT32_MAX), 1000)) {
    const double step = std::abs(input.at(at + gap) - input.at(at));
    if (std::isfinite(step)) total += std::sqrt(step);
  }
  return total;
}

std::optional<Reading> without_spikes(const Reading& reading) {
  std::optional<Reading> calm;
  for (std::size_t k = 0; k < reading.examples.size(); ++k) {
    if (!holds_spikes(reading.examples[k])) continue;
    if (!calm) calm = reading;
    Example& example = calm->examples[k];
    example.input = cleared(example.input, example.nodata);
    example.output = cleared(example.output, example.nodata);
  }
  return calm;
}

}  // namespace halfpixel::diagnosis
