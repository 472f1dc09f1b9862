#include "io/resize_file.hpp"

#include "core/parallel.hpp"
#include "engine/reach.hpp"
#include "engine/stream.hpp"
#include "io/codec.hpp"
#include "io/mask_sample.hpp"
#include "io/scan_policy.hpp"
#include "io/write.hpp"
#include "plan/check_view.hpp"
#include "plan/labels.hpp"

namespace halfpixel::io {
namespace {

FilePlan first_plan(InputFile& file, const FileRequest& asked, Format format) {
  check_frame(asked.frame, file.header().frames);
  if (asked.stops_early) file.stop_early();
  if (asked.draft) shrink_for(asked.request, file);
  return plan_file(file, asked, format, false);
}

/// Reads the next rows as they are stored, with colours for their indices or inks.
void read_mixed_rows(InputFile& file, std::int64_t count, std::byte* to) {
  Header rows = file.header();
  if (file.turn().transposes()) rows.shape[1] = rows.shape[0];
  rows.shape[0] = count;
  Tensor samples(rows.dtype, rows.shape);
  file.read_rows(count, samples.data());
  const Tensor colors = mixed(rows, samples);
  std::copy_n(colors.data(), colors.byte_size(), to);
}

}  // namespace

FileResize::FileResize(const File& file, const FileRequest& asked, Format format)
    : asked_(asked),
      file_(file, read_options_for(asked)),
      plan_(first_plan(file_, asked, format)) {}

TensorType FileResize::input() const {
  TensorType type = plan_.plan.recipe().input;
  if (const auto& draft = file_.draft()) {
    type.shape[0] = draft->whole.height;
    type.shape[1] = draft->whole.width;
  }
  return type;
}

Route FileResize::route(bool as_stored) const {
  const TensorType type = input();
  Request request = file_.draft() ? asked_.request : plan_.request;
  if (file_.draft()) request.image = true;
  Route route(request, type.shape, type.dtype);
  if (plan_.rest && !file_.draft()) {
    const TensorType& halfway = plan_.rest->recipe().input;
    route = route.then({plan_.rest_request, halfway.shape, halfway.dtype});
  }
  return as_stored ? route.from_stored(file_.turn().tag) : route;
}

bool FileResize::could_write(const Header& written) const {
  const Header& output = plan_.output;
  if (written.format != output.format) return false;
  // A scan's file may add or drop axes of length 1, and holds bool as bytes.
  if (output.scan && holds_as_array(output.format, output.scan)) {
    return written.scan && size_of(written.dtype) == size_of(output.dtype) &&
           std::ranges::is_permutation(
               in_scan_order({nullptr, output.dtype, output.shape}, output.scan->axes).shape,
               in_scan_order({nullptr, written.dtype, written.shape}, written.scan->axes).shape);
  }
  if (output.format->holds.arrays)
    return written.dtype == output.dtype && written.shape == output.shape;
  const std::int64_t meant =
      channels_of(mixed(output).shape) + (output.transparent.empty() ? 0 : 1);
  const std::int64_t found = channels_of(written.shape);
  // Some formats spread grey over three channels, and WebP leaves out alpha that is opaque.
  const bool same_channels =
      found == meant || (meant == 2 && found == 4) || (!output.format->holds.gray && found == 3);
  return same_channels && written.shape[0] == output.shape[0] &&
         written.shape[1] == output.shape[1] &&
         written.dtype == (output.dtype == DType::boolean ? DType::uint8 : output.dtype);
}

Tensor FileResize::read() {
  Tensor samples = file_.read();
  Tensor colors = plan_.mixes_first ? mixed(file_.header(), samples) : Tensor();
  const View content = (plan_.mixes_first ? colors : samples).view();
  if (plan_.depends_on_content &&
      holds_labels(content, plan_.plan.input_layout(), is_scan(file_.header()))) {
    plan_ = plan_file(file_, asked_, plan_.output.format, true);
  }
  return std::move(plan_.mixes_first ? colors : samples);
}

Tensor FileResize::run_rest(Tensor result, int threads) const {
  if (!plan_.rest) return result;
  Header resized = file_.header();
  resized.shape = result.shape();
  result = finished(resized, result);
  if (plan_.rest->is_copy()) return result;
  return plan_.rest->run(result.view(), threads);
}

Tensor FileResize::run(Tensor input, int threads) const {
  if (!plan_.plan.is_copy()) input = plan_.plan.run(input.view(), threads);
  return run_rest(std::move(input), threads);
}

bool FileResize::is_worth_streaming(int threads) const {
  const Header& header = file_.header();
  // An array is read at the speed of memory, so it gains more from all threads.
  if (header.samples == Samples::array || file_.decodes_whole()) return false;
  const TensorType& input = plan_.plan.recipe().input;
  const std::int64_t samples = element_count(input.shape);
  std::int64_t most_held = 4 << 20;
  if (plan_.depends_on_content) {
    if (may_hold_labels(input) && channels_of(input.shape) > 4) return false;
    most_held = 16 << 20;  // A mask that is streamed is decoded twice.
  }
  // Streaming has work for two threads, which suits only a resize that is quicker than decoding.
  if (threads > 2 && element_count(plan_.plan.output_shape()) > samples / 2) most_held = 32 << 20;
  return samples * size_of(input.dtype) > most_held;
}

bool FileResize::stream(const Place& place, int threads) {
  const Orientation turn = file_.turn();
  const Recipe& recipe = plan_.plan.recipe();
  const Stream stream(recipe, {turn.transposes(), turn.mirrors_x(), turn.mirrors_y()});
  if (!stream.saves_memory()) return false;
  std::optional<MaskSample> sample;
  if (plan_.depends_on_content && may_hold_labels(recipe.input)) sample.emplace(recipe.input, turn);
  if (!sample) file_.narrow_to(stream.region()[0], stream.region()[1]);
  const auto read_rows = [&](std::int64_t count, std::byte* to) {
    plan_.mixes_first ? read_mixed_rows(file_, count, to) : file_.read_rows(count, to);
    if (sample) sample->add(count, to);
  };
  stream.run(read_rows, place(), threads);

  // That took it for a picture, which most files are.
  const std::optional<bool> is_mask = sample ? sample->holds_labels() : false;
  if (is_mask == false) return true;
  file_.rewind();
  if (!is_mask) return false;
  plan_ = plan_file(file_, asked_, plan_.output.format, true);
  return this->stream(place, threads);
}

void FileResize::run_first_plan(const Place& place, int threads) {
  threads = available_threads(threads);
  if (is_worth_streaming(threads) && stream(place, threads)) return;
  if (file_.header().samples != Samples::array && !plan_.depends_on_content &&
      !file_.turn().turns()) {
    const std::vector<Span> region = region_read(plan_.plan.recipe());
    file_.narrow_to(region[0], region[1]);
  }
  const Tensor input = read();
  plan_.plan.run(input.view(), place(), threads);
}

Tensor FileResize::run(int threads) {
  if (plan_.plan.is_copy()) return run(read(), threads);
  Tensor result;
  run_first_plan(
      [&] {
        result = {};
        result = {plan_.plan.output_dtype(), plan_.plan.output_shape()};
        return result.mutable_view();
      },
      threads);
  return run_rest(std::move(result), threads);
}

void FileResize::run(const MutableView& output, int threads) {
  check_view("output", output, plan_.output.dtype, plan_.output.shape);
  if (plan_.rest) return copy(run(threads).view(), output);
  run_first_plan([&] { return output; }, threads);
}

Encoded FileResize::encode(const Tensor& result, std::string_view path, int threads) const {
  const Header& output = plan_.output;
  return io::encode(result, output.format,
                    {output, output.format, asked_.quality, output.samples, output.palette,
                     &last_plan(), path, threads});
}

}  // namespace halfpixel::io
