#include "batch/convert.hpp"

#include "io/about.hpp"
#include "io/resize_file.hpp"

namespace halfpixel::batch {

Outcome convert(const Task& task, int threads, const Hooks& hooks) {
  const ByteLimit limit(task.settings->max_bytes);
  const io::Format format = io::about(io::output_name(task.output),
                                      [&] { return output_format(*task.settings, task.output); });
  Tensor result;
  io::Encoded bytes;
  Outcome outcome = io::about(io::input_name(task.input), [&] {
    io::FileResize file(task.input, *task.settings, format);
    const io::FilePlan& plan = file.plan();
    if (hooks.inspect) {
      Tensor input = file.read();
      hooks.inspect(input.view(), plan.request);
      if (hooks.store) result = file.run(std::move(input), threads);
    } else {
      result = file.run(threads);
    }
    if (hooks.store) bytes = file.encode(result, task.output, threads);
    const TensorType output{plan.output.dtype, plan.output.shape};
    return Outcome{.notes = plan.notes,
                   .details = {{file.input(), output, plan.plan, plan.mapping}}};
  });
  if (hooks.store) hooks.store(bytes);
  return outcome;
}

bool fits_task(const Task& task) {
  const Settings& settings = *task.settings;
  const ByteLimit limit(settings.max_bytes);
  try {
    return io::FileResize(task.input, settings, output_format(settings, task.output))
        .could_write(
            io::read_header(task.output, {.orient = false, .max_bytes = settings.max_bytes}));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halfpixel::batch
