#include <algorithm>

#include "halfpixel/files.hpp"
#include "io/about.hpp"
#include "io/file_request.hpp"
#include "io/resize_file.hpp"
#include "io/side_by_side.hpp"
#include "plan/check_view.hpp"
#include "plan/parse.hpp"
#include "plan/reading.hpp"

namespace halfpixel {
namespace {

std::shared_ptr<const io::FileRequest> checked_request(io::FileRequest asked) {
  asked.max_bytes = ByteLimit::current();
  check_request(asked.request);
  io::check_draft(asked);
  if (!asked.reader.empty()) asked.reader = parse_reader(asked.reader);
  return std::make_shared<const io::FileRequest>(std::move(asked));
}

auto with_file(const File& file, const io::FileRequest& asked, const auto& work) {
  const ByteLimit limit(asked.max_bytes);
  return io::about(io::input_name(file.name), [&] {
    io::FileResize opened(file, asked, io::Format::npy);
    return work(opened);
  });
}

io::Stacking stacking_of(const std::vector<File>& files, const io::FileRequest& asked) {
  if (files.empty()) fail("a batch needs at least one file");
  return with_file(files[0], asked, [&](const io::FileResize& first) {
    return io::Stacking(first.last_plan(), files.size());
  });
}

}  // namespace

FileResizer::FileResizer(Request request, FileOptions options)
    : asked_(checked_request({std::move(options), std::move(request)})) {}

FileResizer FileResizer::from_flags(const std::map<std::string, std::string>& flags) {
  RequestText text;
  for (const auto& flag : flags) {
    std::string name = flag.first;
    std::ranges::replace(name, '_', '-');
    text.own.emplace(name, flag.second);
  }
  io::FileRequest asked;
  io::parse_file_request(text, asked);
  return FileResizer(checked_request(std::move(asked)));
}

Tensor FileResizer::operator()(const File& file, int threads) const {
  return with_file(file, *asked_, [&](io::FileResize& opened) { return opened.run(threads); });
}

void FileResizer::operator()(const File& file, const MutableView& output, int threads) const {
  with_file(file, *asked_, [&](io::FileResize& opened) { opened.run(output, threads); });
}

FileResizer::Outline FileResizer::outline(const File& file) const {
  return with_file(file, *asked_, [](const io::FileResize& opened) {
    const io::FilePlan& plan = opened.plan();
    return Outline{
        {plan.output.dtype, plan.output.shape}, plan.mapping, opened.last_plan().further_outputs()};
  });
}

Route FileResizer::route(const File& file, bool as_stored) const {
  return with_file(file, *asked_,
                   [&](const io::FileResize& opened) { return opened.route(as_stored); });
}

std::vector<Tensor> FileResizer::each(const std::vector<File>& files, int threads) const {
  std::vector<Tensor> results(files.size());
  io::for_each_input(files.size(), threads,
                     [&](std::size_t k, int own) { results[k] = (*this)(files[k], own); });
  return results;
}

Tensor FileResizer::batch(const std::vector<File>& files, int threads) const {
  const TensorType type = stacking_of(files, *asked_).type();
  check_limit("the batch", type.dtype, type.shape, asked_->max_bytes);
  Tensor stack(type.dtype, type.shape);
  batch(files, stack.mutable_view(), threads);
  return stack;
}

void FileResizer::batch(const std::vector<File>& files, const MutableView& output,
                        int threads) const {
  const io::Stacking stacking = stacking_of(files, *asked_);
  check_view("output", output, stacking.type().dtype, stacking.type().shape);
  io::for_each_input(files.size(), threads, [&](std::size_t k, int own) {
    with_file(files[k], *asked_, [&](io::FileResize& opened) {
      stacking.check(opened.last_plan());
      opened.run(stacking.place(output, k), own);
    });
  });
}

}  // namespace halfpixel
