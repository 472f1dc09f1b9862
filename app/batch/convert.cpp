#include "batch/convert.hpp"

#include <algorithm>

#include "batch/data_set.hpp"
#include "dataset/mask_file.hpp"
#include "files/guard.hpp"
#include "io/about.hpp"
#include "io/resize_file.hpp"
#include "io/scan_policy.hpp"
#include "io/write.hpp"
#include "pipeline/pipeline.hpp"

namespace halfpixel::batch {
namespace {

/// An array has no place for one.
io::Orientation carried_orientation(const io::FileResize& picture) {
  const io::Header& output = picture.plan().output;
  return io::holds_as_array(output.format, output.scan) ? io::Orientation{} : output.orientation;
}

/// A picture's mask and annotations, as far as headers settle them.
class SampleRest {
 public:
  SampleRest(const Task& task, const io::FileResize& picture, bool draws)
      : task_(task),
        picture_(picture),
        placement_{picture.route(true), picture.orientation(), carried_orientation(picture),
                   draws} {
    if (task.set->lists(task) || !task.labels.input.empty())
      annotated = task.set->annotate(task, placement_, draws);
    if (annotated) notes = std::move(annotated->findings.notes);
  }

  void plan_mask() {
    const auto& [input, output] = task_.mask;
    if (input.empty()) return;
    const io::Format format = io::about(output, [&] { return dataset::mask_format_of(output); });
    if (files::is_absent(input)) fail("its mask ", input, " is missing");
    io::about(input, [&] {
      mask.emplace(input, task_.settings->max_bytes);
      mask->plan(
          placement_, task_.settings->data_set, [&] { return usual_mask_frame(); }, format,
          lower(task_.settings->request).input.spacing);
    });
    if (io::lies_apart(mask->output(), picture_.plan().output)) {
      notes.emplace_back(
          "the mask's header puts it elsewhere in the world, or turns it another way; the two are "
          "paired voxel by voxel all the same");
    }
  }

  void make(Products& products, int threads) {
    if (annotated) products[labels_part].head = annotated->labels;
    if (!mask) return;
    io::about(task_.mask.input, [&] {
      labels = mask->run(threads);
      products[mask_part] = mask->encode(labels, task_.mask.output, threads);
    });
  }

  std::optional<Annotated> annotated;
  std::optional<dataset::MaskFile> mask;
  Tensor labels;
  std::vector<std::string> notes;

 private:
  dataset::Frame usual_mask_frame() {
    if (const auto frame = task_.set->usual_mask_frame()) return *frame;
    notes.emplace_back(
        "the mask takes the picture's EXIF orientation, as no size tells how it was drawn; "
        "--drawn-on upright leaves it as it lies");
    return dataset::Frame::stored;
  }

  const Task& task_;
  const io::FileResize& picture_;
  dataset::Placement placement_;
};

report::Drawing drawing_of(const io::FileResize& file, const Tensor& picture, SampleRest& rest) {
  report::Drawing drawing{
      {&picture, file.last_plan().output_layout()}, &file.plan().output, carried_orientation(file)};
  if (rest.mask) drawing.mask = {&rest.labels, rest.mask->layout()};
  if (rest.annotated) drawing.figures = *rest.annotated->findings.figures;
  return drawing;
}

}  // namespace

Outcome convert(const Task& task, int threads, const Hooks& hooks) {
  const ByteLimit limit(task.settings->max_bytes);
  const io::Format format = io::about(io::output_name(task.output),
                                      [&] { return output_format(*task.settings, task.output); });
  // An array's bytes are its tensor's own memory.
  Tensor result;
  std::optional<SampleRest> rest;
  Products products;
  const bool makes = hooks.store || hooks.draw;
  Outcome outcome = io::about(io::input_name(task.input), [&] {
    io::FileResize file(task.input, *task.settings, format);
    const io::FilePlan& plan = file.plan();
    if (task.set != nullptr) rest.emplace(task, file, hooks.draw != nullptr);
    if (rest && makes) rest->plan_mask();
    if (hooks.inspect) {
      Tensor input = file.read();
      hooks.inspect(input.view(), plan.request);
      if (makes) result = file.run(std::move(input), threads);
    } else if (makes) {
      result = file.run(threads);
    }
    if (hooks.store) products[picture_part] = file.encode(result, task.output, threads);
    if (rest && makes) rest->make(products, threads);
    if (rest && hooks.draw) hooks.draw(drawing_of(file, result, *rest));
    const TensorType output{plan.output.dtype, plan.output.shape};
    return Outcome{.notes = plan.notes,
                   .details = {{file.input(), output, plan.plan, plan.mapping}}};
  });
  if (hooks.store) hooks.store(products);
  if (rest) {
    outcome.notes.insert(outcome.notes.end(), rest->notes.begin(), rest->notes.end());
    outcome.annotated = std::move(rest->annotated);
  }
  return outcome;
}

bool holds_products(const Task& task, const Products& products) {
  return std::ranges::all_of(files_of(task), [&](const TaskFile& file) {
    return files::holds(file.output, products[file.part]);
  });
}

bool fits_task(const Task& task) {
  const Settings& settings = *task.settings;
  const ByteLimit limit(settings.max_bytes);
  const auto header_of = [&](const std::string& output, io::Form form) {
    return io::read_header(output,
                           {.orient = false, .form = form, .max_bytes = settings.max_bytes});
  };
  try {
    const io::FileResize file(task.input, settings, output_format(settings, task.output));
    if (!file.could_write(header_of(task.output, io::Form::plain))) return false;
    if (task.mask.input.empty() && task.labels.input.empty()) return true;
    SampleRest rest(task, file, false);
    rest.plan_mask();
    return (!rest.mask ||
            header_of(task.mask.output, io::Form::labels).shape == rest.mask->output().shape) &&
           (task.labels.input.empty() ||
            files::holds(task.labels.output, {rest.annotated->labels}));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halfpixel::batch
