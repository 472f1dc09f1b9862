#include "io/resize_file.hpp"

#include "io/codec.hpp"

namespace halfpixel::io {
namespace {

FilePlan first_plan(InputFile& file, const FileRequest& asked, Format format) {
  if (asked.draft) shrink_for(asked.request, file);
  return plan_file(file, asked, format, false);
}

}  // namespace

FileResize::FileResize(const std::string& path, const FileRequest& asked, Format format)
    : asked_(asked),
      file_(path, read_options_for(asked)),
      plan_(first_plan(file_, asked, format)) {}

TensorType FileResize::input() const {
  const Header& header = file_.header();
  TensorType type{header.dtype, plan_.mixes_first ? mixed(header).shape : header.shape};
  if (const auto& draft = file_.draft()) {
    type.shape[0] = draft->whole.height;
    type.shape[1] = draft->whole.width;
  }
  return type;
}

bool FileResize::could_write(const Header& written) const {
  const Header& output = plan_.output;
  if (written.format != output.format) return false;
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
  if (plan_.depends_on_content && holds_labels((plan_.mixes_first ? colors : samples).view())) {
    plan_ = plan_file(file_, asked_, plan_.output.format, true);
  }
  return std::move(plan_.mixes_first ? colors : samples);
}

Tensor FileResize::run(Tensor input, int threads) const {
  const auto step = [&](const Plan& plan) {
    if (!plan.is_copy()) input = plan.run(input.view(), threads);
  };
  step(plan_.plan);
  if (plan_.rest) {
    Header resized = file_.header();
    resized.shape = input.shape();
    input = finished(resized, input);
    step(*plan_.rest);
  }
  return input;
}

Encoded FileResize::encode(const Tensor& result) const {
  const Header& output = plan_.output;
  return io::encode(result, output.format,
                    {output, output.format, asked_.quality, output.samples, output.palette,
                     plan_.rest ? &*plan_.rest : &plan_.plan});
}

}  // namespace halfpixel::io
