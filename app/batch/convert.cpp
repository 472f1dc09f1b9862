#include "batch/convert.hpp"

#include "batch/fit_request.hpp"
#include "io/about.hpp"

namespace halfpixel::batch {
namespace {

io::Content read_input(const Task& task) {
  const Settings& settings = *task.settings;
  io::ReadOptions options{
      .orient = settings.orient, .keep_palette = true, .max_bytes = settings.max_bytes};
  if (settings.draft) {
    options.draft = [&](const Shape& image) { return least_draft_size(settings.request, image); };
  }
  return io::read_file(task.input, options);
}

TensorType type_of(const io::Content& content) {
  TensorType type{content.tensor.dtype(), content.tensor.shape()};
  if (content.draft) {
    type.shape[0] = content.draft->full_size.height;
    type.shape[1] = content.draft->full_size.width;
  }
  return type;
}

/// Frees the input before encoding starts.
Tensor run(const Plan& plan, Tensor input, int threads) {
  if (!plan.is_copy()) return plan.run(input.view(), threads);
  return input;
}

}  // namespace

Outcome convert(const Task& task, int threads, const Hooks& hooks) {
  const ByteLimit limit(task.settings->max_bytes);
  const std::string_view name = io::input_name(task.input);
  const io::Format format = io::about(io::output_name(task.output),
                                      [&] { return output_format(*task.settings, task.output); });
  io::Content content = read_input(task);
  Fitted fitted = io::about(name, [&] { return fit_request(*task.settings, format, content); });
  Outcome outcome{.notes = std::move(fitted.notes),
                  .details = {{type_of(content), fitted.plan, fitted.mapping}}};
  if (hooks.inspect) io::about(name, [&] { hooks.inspect(content.tensor.view(), fitted.request); });
  if (!hooks.store) return outcome;
  const Tensor result =
      io::about(name, [&] { return run(fitted.plan, std::move(content.tensor), threads); });
  const io::Encoded bytes =
      io::about(name, [&] { return io::encode(result, format, fitted.write_options); });
  hooks.store(bytes);
  if (bytes.dropped_icc)
    outcome.notes.emplace_back("the ICC profile does not fit the output, and is left out");
  return outcome;
}

}  // namespace halfpixel::batch
