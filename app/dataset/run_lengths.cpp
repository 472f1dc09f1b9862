#include "dataset/run_lengths.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/text.hpp"
#include "dataset/placement.hpp"

namespace halfpixel::dataset {
namespace {

// A packed number is signed, in groups of five bits from the lowest, one to a character. From the
// fourth on, it is the difference from the run two places before.
constexpr int first_character = '0';
constexpr int group_bits = 5;
constexpr int sign_bit = 16;
constexpr int goes_on = 32;

/// Columns as rows on both sides, so that neither is read across.
Plan plan_for_columns(const Route& route) {
  constexpr io::Orientation transposed{5};
  const auto [width, height] = route.input_size();
  return route.from_stored(transposed.tag)
      .then(turning(route.output_size(), transposed))
      .mask_plan({DType::uint8, {width, height}}, {});
}

Runs runs_of(const Tensor& columns) {
  Runs runs;
  const char* const end = columns.data<char>() + columns.size();
  for (const char* at = columns.data<char>(); at != end; at += runs.back()) {
    const void* const change = std::memchr(at, runs.size() % 2 == 0 ? 1 : 0, end - at);
    runs.push_back((change == nullptr ? end : static_cast<const char*>(change)) - at);
  }
  return runs;
}

bool lies_within(const Runs& runs, std::int64_t height, const Route::Box& bounds) {
  std::int64_t start = 0;
  for (std::size_t k = 0; k < runs.size(); start += runs[k++]) {
    if (k % 2 == 0 || runs[k] == 0) continue;
    const auto [first_x, first_y] = std::div(start, height);
    const auto [last_x, last_y] = std::div(start + runs[k] - 1, height);
    const bool wraps = first_x != last_x;
    const auto centre = [](std::int64_t pixel) { return static_cast<double>(pixel) + 0.5; };
    if (centre(first_x) < bounds[0] || centre(last_x) > bounds[2] ||
        centre(wraps ? 0 : first_y) < bounds[1] || centre(wraps ? height - 1 : last_y) > bounds[3])
      return false;
  }
  return true;
}

}  // namespace

Runs unpack_runs(std::string_view text) {
  constexpr std::int64_t longest = std::int64_t{1} << 50;
  Runs runs;
  std::int64_t number = 0;
  std::int64_t unit = 1;
  for (const char character : text) {
    const int group = character - first_character;
    if (group < 0 || group >= 2 * goes_on || unit > longest) fail("the counts are damaged");
    number += (group % goes_on) * unit;
    unit <<= group_bits;
    if ((group & goes_on) != 0) continue;
    if ((group & sign_bit) != 0) number -= unit;
    if (runs.size() > 2) number += runs[runs.size() - 2];
    if (std::abs(number) > longest) fail("the counts are damaged");
    runs.push_back(std::exchange(number, 0));
    unit = 1;
  }
  if (unit != 1) fail("the counts are cut short");
  return runs;
}

std::string pack_runs(const Runs& runs) {
  std::string text;
  for (std::size_t k = 0; k < runs.size(); ++k) {
    std::int64_t rest = runs[k] - (k > 2 ? runs[k - 2] : 0);
    for (bool is_last = false; !is_last; rest >>= group_bits) {
      is_last = rest >= -sign_bit && rest < sign_bit;
      text += static_cast<char>(first_character + (rest & (goes_on - 1)) + (is_last ? 0 : goes_on));
    }
  }
  return text;
}

Tensor columns_of(const Runs& runs, Size size) {
  Tensor columns(DType::uint8, {size.width, size.height});
  std::int64_t done = 0;
  std::size_t k = 0;
  for (; k < runs.size() && runs[k] >= 0 && runs[k] <= columns.size() - done; done += runs[k++])
    std::memset(columns.data() + done, static_cast<int>(k % 2), runs[k]);
  if (k < runs.size() || done < columns.size())
    fail("the counts do not add up to ", size.width, "x", size.height, " pixels");
  return columns;
}

std::int64_t object_pixels(const Runs& runs) {
  std::int64_t count = 0;
  for (std::size_t k = 1; k < runs.size(); k += 2) count += runs[k];
  return count;
}

RunMover::RunMover(const Route& route)
    : size_(route.input_size()), kept_(route.kept()), plan_(plan_for_columns(route)) {}

Runs RunMover::move(const Runs& runs, bool& has_cut) const {
  const Tensor columns = columns_of(runs, size_);
  if (!lies_within(runs, size_.height, kept_)) has_cut = true;
  return runs_of(plan_.run(columns.view(), 1));
}

}  // namespace halfpixel::dataset
