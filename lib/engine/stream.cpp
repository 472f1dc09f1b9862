#include "engine/stream.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "core/limits.hpp"
#include "engine/reach.hpp"
#include "engine/regroup.hpp"
#include "engine/reorder.hpp"
#include "engine/window.hpp"

namespace halfpixel {
namespace {

std::int64_t bytes_per_row(const TensorType& type, std::int64_t rows) {
  return element_count(type.shape) * size_of(type.dtype) / rows;
}

/// So many stay in the cache between being decoded and being read.
std::int64_t rows_in_band(const TensorType& image) {
  constexpr std::int64_t band_bytes = 1 << 18;
  return (band_bytes / bytes_per_row(image, image.shape[0])) + 1;
}

/// The steps that the engine runs, with the turn among them.
Recipe for_arriving_rows(const Recipe& recipe, Stream::Turn turn) {
  TensorType type = recipe.input;
  if (turn.transposes) {
    std::swap(type.shape[0], type.shape[1]);
    std::swap(turn.mirrors_x, turn.mirrors_y);
  }
  Recipe result(type);
  if (turn.mirrors_y) result.add(flip_of(0, type.shape[0]));
  if (turn.mirrors_x) result.add(flip_of(1, type.shape[1]));
  if (turn.transposes) {
    std::vector<int> order(type.shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[0], order[1]);
    result.add(Rearrange{order});
  }
  for (Step& step : regrouped(recipe).steps) result.add(std::move(step));
  crop_early(result);
  transpose_late(result);
  flip_late(result);
  return result;
}

/// Takes the crops of rows and columns off the front, and returns where they start.
std::array<std::int64_t, 2> take_first_crops(Recipe& recipe) {
  std::array<std::int64_t, 2> corner{};
  for (; !recipe.steps.empty(); recipe.steps.erase(recipe.steps.begin())) {
    const auto* const crop = std::get_if<Gather>(recipe.steps.data());
    if (crop == nullptr || crop->axis > 1 || !is_crop(*crop)) break;
    corner[crop->axis] += crop->indices[0];
    recipe.input.shape[crop->axis] = std::ssize(crop->indices);
  }
  return corner;
}

/// Gives a crop's rows. It reads past those above it, and with its last row past those below.
class CroppedRows {
 public:
  CroppedRows(const Stream::ReadRows& read_rows, const TensorType& whole, const Shape& shape,
              std::array<std::int64_t, 2> corner)
      : read_rows_(read_rows), whole_(whole), shape_(shape), corner_(corner) {}

  void operator()(std::int64_t count, std::byte* to) {
    pass_to(corner_[0]);
    Shape part = shape_;
    for (; count > 0; count -= part[0], next_ += part[0]) {
      part[0] = std::min(count, rows_in_band(whole_));
      read_rows_(part[0], band_.data());
      const Shape strides = band_.view().strides;
      copy({band_.data() + (corner_[1] * strides[1]), whole_.dtype, part, strides},
           {to, whole_.dtype, part});
      to += element_count(part) * size_of(whole_.dtype);
    }
    if (next_ == corner_[0] + shape_[0]) pass_to(whole_.shape[0]);
  }

 private:
  [[nodiscard]] Tensor make_band() const {
    Shape shape = whole_.shape;
    shape[0] = rows_in_band(whole_);
    return {whole_.dtype, shape};
  }

  void pass_to(std::int64_t row) {
    for (std::int64_t count = 0; next_ < row; next_ += count) {
      count = std::min(row - next_, band_.shape()[0]);
      read_rows_(count, band_.data());
    }
  }

  const Stream::ReadRows& read_rows_;
  const TensorType& whole_;
  const Shape& shape_;
  std::array<std::int64_t, 2> corner_;
  Tensor band_ = make_band();
  std::int64_t next_ = 0;
};

}  // namespace

Stream::Stream(const Recipe& recipe, Turn turn)
    : recipe_(for_arriving_rows(recipe, turn)),
      arriving_(recipe_.input),
      region_(region_read(recipe_)),
      corner_(take_first_crops(recipe_)),
      schedule_(recipe_, true) {
  find_histories();
}

void Stream::find_histories() {
  constexpr std::int64_t longest_history = 32 << 20;
  const auto history_of = [&](std::size_t k, bool restarts) -> std::optional<std::int64_t> {
    const Schedule::Entry& entry = schedule_.entries_[k];
    const auto is_in_order = [](const Seeing& view) { return keeps_order(view.step, view.input); };
    if (!entry.stage || !entry.stage->takes_feed() ||
        !std::ranges::all_of(entry.views, is_in_order))
      return std::nullopt;
    const auto bytes = bytes_read_again(entry.steps, entry.input, restarts);
    return bytes && *bytes <= longest_history ? bytes : std::nullopt;
  };
  for (std::size_t k = 0; k < schedule_.entries_.size(); ++k) {
    const Schedule::Entry& entry = schedule_.entries_[k];
    const bool feeds = entry.feeds_next && history_of(k + 1, false) && history_of(k, true);
    const std::optional<std::int64_t> history = history_of(k, feeds);
    if (history) histories_.push_back(*history);
    if (feeds) continue;
    if (history && entry.feeds_next)
      check_limit("the result of one pass", entry.output.dtype, entry.output.shape,
                  working_limit());
    return;
  }
}

void Stream::run_stages(const ReadRows& read_rows, const MutableView& result, int threads) const {
  const TensorType& image = recipe_.input;
  const std::int64_t height = image.shape[0];
  Window source(
      {height, bytes_per_row(image, height), rows_in_band(image), histories_[0]},
      [&](Span rows, std::byte* to) { read_rows(rows.size(), to); }, threads > 1);
  std::deque<Window> between;
  Feed* feed = &source;
  for (std::size_t k = 0;; ++k) {
    const Schedule::Entry& entry = schedule_.entries_[k];
    const Stage& stage = *entry.stage;
    const View input{nullptr, entry.input.dtype, entry.input.shape};
    if (k + 1 == histories_.size()) {
      stage.run({input, feed, result, 0, {0, stage.rows()}});
      break;
    }
    const std::int64_t row_bytes = bytes_per_row(entry.output, stage.rows());
    const auto make = [&entry, input, feed, row_bytes](Span rows, std::byte* to) {
      entry.stage->run({input,
                        feed,
                        {to, entry.output.dtype, entry.output.shape},
                        rows.begin * row_bytes,
                        rows});
    };
    feed = &between.emplace_back(
        Window::Sizes{stage.rows(), row_bytes, StageFeed::strip_rows(row_bytes), histories_[k + 1]},
        make, false);
  }
  source.finish();
}

void Stream::run(const ReadRows& read_rows, const MutableView& output, int threads) const {
  const TensorType& image = recipe_.input;
  CroppedRows cropped(read_rows, arriving_, image.shape, corner_);
  const ReadRows next_rows = crops() ? std::ref(cropped) : read_rows;
  const int useful = std::min(threads, schedule_.useful_threads());
  if (!histories_.empty()) {
    const Schedule::Opening opening{std::ssize(histories_), [&](const MutableView& result) {
                                      run_stages(next_rows, result, threads);
                                    }};
    schedule_.run({nullptr, image.dtype, image.shape}, output, useful, &opening);
  } else if (recipe_.steps.empty() && output.is_dense()) {
    next_rows(image.shape[0], static_cast<std::byte*>(output.data));
  } else {
    Tensor held(image.dtype, image.shape);
    next_rows(image.shape[0], held.data());
    schedule_.run(held.view(), output, useful);
  }
}

}  // namespace halfpixel
