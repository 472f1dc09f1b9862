#include "kernels/cell_table.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/strided.hpp"

namespace halfpixel {
namespace {

/// Beyond this, the spread rows that a thread holds would take gigabytes.
constexpr double most_spread_samples = 1 << 26;

int row_axis_of(const Joint& joint) {
  return std::ranges::min_element(joint.axes, {}, &Joint::Axis::axis)->axis;
}

Shape output_of(const Joint& joint, Shape shape) {
  for (const auto& [axis, taps] : joint.axes) shape[axis] = taps.outputs();
  return shape;
}

int first_line_axis(const Joint& joint, const Shape& output) {
  int first = static_cast<int>(output.size());
  while (first > row_axis_of(joint) + 1 &&
         element_count(std::span(output).subspan(first)) < least_vertical_samples) {
    --first;
  }
  return first;
}

/// The axis's place in the joint, or -1.
int place_in(const Joint& joint, std::int64_t axis) {
  const auto found = std::ranges::find(joint.axes, axis, &Joint::Axis::axis);
  return found == joint.axes.end() ? -1 : static_cast<int>(found - joint.axes.begin());
}

/// Calls `use(at, index)` for each element of an array, with its index along one axis.
template <class Use>
void for_each_along(Lengths shape, std::int64_t axis, Use use) {
  const auto [outer, length, inner] = split_at(shape, static_cast<int>(axis));
  for (std::int64_t at = 0, group = 0; group < outer; ++group) {
    for (std::int64_t index = 0; index < length; ++index) {
      for (std::int64_t k = 0; k < inner; ++k) use(at++, index);
    }
  }
}

/// Counts through all indices below `ends`, the last fastest. False when they start again.
bool count_on(std::span<std::int64_t> indices, Lengths ends) {
  for (std::size_t k = ends.size(); k-- > 0; indices[k] = 0) {
    if (++indices[k] < ends[k]) return true;
  }
  return false;
}

bool has_even_taps(const Joint::Axis& axis) {
  return std::ssize(axis.taps.all()) == axis.taps.most_taps() * axis.taps.outputs();
}

bool has_weights(const Joint& joint) {
  return std::ranges::any_of(joint.axes, [](const Joint::Axis& axis) {
    return std::ranges::any_of(axis.taps.all(), [](const Tap& tap) { return tap.weight != 1; });
  });
}

}  // namespace

template <class Real>
bool CellTable<Real>::takes(const Joint& joint, const TensorType& input) {
  const Shape output = output_of(joint, input.shape);
  const int first = first_line_axis(joint, output);
  double spread = 1;
  for (int axis = row_axis_of(joint) + 1; axis < std::ssize(output); ++axis) {
    const int place = axis < first ? -1 : place_in(joint, axis);
    spread *= static_cast<double>(
        place < 0 ? input.shape[axis]
                  : std::max(output[axis] * joint.axes[place].taps.most_taps(), input.shape[axis]));
  }
  for (const auto& [axis, taps] : joint.axes) {
    for (std::int64_t k = 0; k < taps.outputs(); ++k) {
      if (taps[k].empty()) return false;
    }
  }
  const bool is_even = std::ranges::all_of(joint.axes, has_even_taps);
  const bool cuts = joint.mean == Joint::Mean::cut_blocks;
  const Sum sum = joint.arithmetic.sum;
  const bool only_adds = !has_weights(joint);
  const bool has_order = sum == Sum::plain || sum == Sum::fused ||
                         (sum == Sum::fused_from_second && is_even && !cuts) ||
                         (sum == Sum::groups_of_four && only_adds && (is_even || cuts)) ||
                         (sum == Sum::in_float16 && only_adds && std::is_same_v<Real, float>);
  return has_order && spread <= most_spread_samples &&
         (joint.axes.size() == 2 || std::ranges::is_sorted(joint.axes, {}, &Joint::Axis::axis)) &&
         (joint.reversed_channels == 0 || (joint.channel_axis >= first && is_even && !cuts)) &&
         (joint.mean != Joint::Mean::weights ||
          (joint.product == Joint::Product::weights_first && joint.reversed_channels == 0));
}

template <class Real>
CellTable<Real>::CellTable(const Joint& joint, const TensorType& input, std::vector<Step>& spread) {
  const Shape output = output_of(joint, input.shape);
  const int row_axis = row_axis_of(joint);
  const int first = first_line_axis(joint, output);
  line_samples = element_count(std::span(output).subspan(first));
  const bool is_weighted = has_weights(joint);
  for (const auto& [axis, taps] : joint.axes) {
    if (is_weighted) factors.push_back(static_cast<int>(axes.size()));
    axes.push_back(
        {axis == row_axis ? Level::row : (axis < first ? Level::middle : Level::column)});
    if (axis == row_axis) add_rows(axes.back(), taps);
  }
  if (joint.multiplies_last_first) std::ranges::reverse(factors);
  const auto column_presence = add_columns(joint, input.shape, output, first, spread);
  add_middle(joint, input.shape, output, {row_axis + 1, first}, std::ssize(column_presence));
  add_terms(joint, column_presence);
  if (joint.reversed_channels == 0) return;
  is_reversed.resize(line_samples + padding);
  for_each_along(std::span(output).subspan(first), joint.channel_axis - first,
                 [&](std::int64_t at, std::int64_t channel) {
                   is_reversed[at] = channel < joint.reversed_channels ? 1 : 0;
                 });
}

template <class Real>
void CellTable<Real>::add_rows(Axis& axis, const Taps& taps) {
  for (std::int64_t y = 0; y < taps.outputs(); ++y) {
    for (const Tap& tap : taps[y]) {
      row_indices.push_back(tap.index);
      axis.weights.push_back(static_cast<Real>(tap.weight));
    }
    row_starts.push_back(static_cast<std::int32_t>(row_indices.size()));
    axis.counts.push_back(static_cast<Real>(taps[y].size()));
  }
}

template <class Real>
void CellTable<Real>::add_middle(const Joint& joint, const Shape& input, const Shape& output,
                                 Span middle_axes, std::int64_t columns) {
  const auto lengths = std::span(output).subspan(middle_axes.begin, middle_axes.size());
  lines = element_count(lengths);
  std::array<std::int64_t, max_rank> line{};
  std::array<std::int64_t, max_rank> counts{};
  std::array<std::int64_t, max_rank> taken{};
  std::array<int, max_rank> places{};
  for (std::size_t k = 0; k < lengths.size(); ++k)
    places[k] = place_in(joint, middle_axes.begin + static_cast<std::int64_t>(k));
  for (bool more_lines = true; more_lines; more_lines = count_on(line, lengths)) {
    for (std::size_t k = 0; k < lengths.size(); ++k) {
      counts[k] = places[k] < 0 ? 1 : std::ssize(joint.axes[places[k]].taps[line[k]]);
      if (places[k] >= 0) axes[places[k]].counts.push_back(static_cast<Real>(counts[k]));
    }
    for (bool more = true; more; more = count_on(taken, std::span(counts).first(lengths.size()))) {
      std::int64_t source = 0;
      for (std::size_t k = 0; k < lengths.size(); ++k) {
        source *= input[middle_axes.begin + k];
        if (places[k] < 0) {
          source += line[k];
          continue;
        }
        const Tap tap = joint.axes[places[k]].taps[line[k]][taken[k]];
        source += tap.index;
        axes[places[k]].weights.push_back(static_cast<Real>(tap.weight));
      }
      middle_offsets.push_back(source * columns * line_samples);
    }
    middle_starts.push_back(std::ssize(middle_offsets));
  }
}

/// Returns each column's `Terms::presence`.
template <class Real>
std::vector<std::int64_t> CellTable<Real>::add_columns(const Joint& joint, const Shape& input,
                                                       const Shape& output, int first,
                                                       std::vector<Step>& spread) {
  const auto line = std::span(output).subspan(first);
  const std::int64_t stride = line_samples + padding;
  // The axes up to the last that is summed are picked from as one. The rest are a pixel.
  int end = first;
  for (const auto& part : joint.axes) end = std::max(end, part.axis + 1);
  const auto pixels = line.first(end - first);
  std::vector<std::int64_t> most(pixels.size(), 1);
  double columns = 1;
  for (const auto& [axis, taps] : joint.axes) {
    if (axis < first) continue;
    most[axis - first] = taps.most_taps();
    columns *= static_cast<double>(taps.most_taps());
  }
  column_counts.assign(line_samples, 1);
  column_counts.resize(stride, static_cast<Real>(columns));
  if (pixels.empty()) return {-1};

  // A sample that lacks a tap takes its last one again, and is then left out of the sum.
  const auto tap_of = [](const Taps& taps, std::int64_t index, std::int64_t tap) {
    return taps[index][std::min(tap, std::ssize(taps[index]) - 1)];
  };
  for (int place = 0; place < std::ssize(axes); ++place) {
    Axis& axis = axes[place];
    if (axis.level != Level::column) continue;
    const Taps& taps = joint.axes[place].taps;
    const bool is_factor = !factors.empty();
    axis.counts.resize(stride, 1);
    axis.weights.resize(is_factor ? (taps.most_taps() * line_samples) + padding : 0);
    for_each_along(line, joint.axes[place].axis - first, [&](std::int64_t at, std::int64_t index) {
      axis.counts[at] = static_cast<Real>(taps[index].size());
      column_counts[at] *= axis.counts[at];
      for (std::int64_t tap = 0; is_factor && tap < taps.most_taps(); ++tap)
        axis.weights[(tap * line_samples) + at] =
            static_cast<Real>(tap_of(taps, index, tap).weight);
    });
  }

  Gather gather{first};
  std::vector<std::int64_t> column_presence;
  std::vector<std::int64_t> taken(pixels.size());
  std::vector<Real> present(line_samples);
  const std::int64_t count = element_count(pixels);
  const std::int64_t pixel_samples = line_samples / count;
  for (bool more = true; more; more = count_on(taken, most)) {
    gather.indices.resize(gather.indices.size() + count);
    std::int32_t* const sources = &gather.indices.end()[-count];
    bool is_whole = true;
    for (int k = 0; k < std::ssize(pixels); ++k) {
      const int place = place_in(joint, first + k);
      const auto length = static_cast<std::int32_t>(input[first + k]);
      if (place >= 0) axes[place].columns.push_back(taken[k] * line_samples);
      for_each_along(pixels, k, [&](std::int64_t at, std::int64_t index) {
        sources[at] = (sources[at] * length) +
                      (place < 0 ? static_cast<std::int32_t>(index)
                                 : tap_of(joint.axes[place].taps, index, taken[k]).index);
        if (place < 0 || taken[k] < std::ssize(joint.axes[place].taps[index])) return;
        if (is_whole) std::ranges::fill(present, 1);
        is_whole = false;
        std::fill_n(&present[at * pixel_samples], pixel_samples, 0);
      });
    }
    column_presence.push_back(is_whole ? -1 : std::ssize(presence));
    if (!is_whole) presence.insert(presence.end(), present.begin(), present.end());
  }
  presence.resize(presence.size() + padding);

  Shape flat(input.begin(), input.begin() + first);
  flat.push_back(element_count(std::span(input).subspan(first, pixels.size())));
  flat.insert(flat.end(), input.begin() + end, input.end());
  spread.emplace_back(Reshape{std::move(flat)});
  spread.emplace_back(std::move(gather));
  return column_presence;
}

template <class Real>
void CellTable<Real>::add_terms(const Joint& joint,
                                const std::vector<std::int64_t>& column_presence) {
  std::int32_t rows = 1;
  std::int32_t middles = 1;
  for (std::size_t place = 0; place < axes.size(); ++place) {
    const auto most = static_cast<std::int32_t>(joint.axes[place].taps.most_taps());
    if (axes[place].level == Level::row) rows = most;
    if (axes[place].level == Level::middle) middles *= most;
  }
  const bool rows_lead = axes[0].level == Level::row;
  const bool swaps = joint.arithmetic.sum == Sum::fused_from_second;
  const bool is_in_order = rows_lead && !swaps && joint.reversed_channels == 0;
  const bool joins = is_in_order && factors.empty();
  period = is_in_order ? 1 : rows;
  for (std::int32_t row = 0; row < period; ++row) {
    for (std::int32_t middle = 0; middle < middles; ++middle) {
      for (std::int32_t column = 0; column < std::ssize(column_presence); ++column) {
        if (joins && column > 0 && column_presence[column] < 0 && terms.back().presence < 0) {
          ++terms.back().count;
        } else {
          terms.push_back({row, middle, column, 1, column_presence[column]});
        }
      }
    }
  }
  if (!rows_lead) {
    // There are two axes, so one of `middle` and `column` is 0.
    const std::vector<Terms> by_rows = terms;
    const std::size_t others = terms.size() / rows;
    for (std::size_t k = 0; k < terms.size(); ++k)
      terms[k] = by_rows[(k % rows * others) + (k / rows)];
  }
  if (joint.reversed_channels > 0) reversed_terms.assign(terms.rbegin(), terms.rend());
  for (auto* const order : {&terms, &reversed_terms}) {
    if (swaps && order->size() > 1) std::swap((*order)[0], (*order)[1]);
  }
}

template struct CellTable<float>;
template struct CellTable<double>;

}  // namespace halfpixel
