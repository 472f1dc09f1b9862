#include "python/inputs.hpp"

#include "io/about.hpp"

namespace halfpixel::python {

namespace nb = nanobind;

Input::Input(const nb::tuple& source) {
  if (source.size() == 2) {
    request_ = nb::cast<const Request*>(source[0]);
    array_.emplace(source[1]);
    return;
  }
  const auto text_of = [](nb::handle object) {
    const auto bytes = nb::cast<nb::bytes>(object);
    return std::string_view(bytes.c_str(), bytes.size());
  };
  asked_ = nb::cast<const io::FileRequest*>(source[0]);
  name_ = text_of(source[1]);
  const nb::object contents = source[2];
  // The program's name for standard input is an ordinary one here.
  file_ = contents.is_none() ? File(name_ == "-" ? "./-" : name_)
                             : File::in_memory(text_of(contents), name_);
}

void Input::named(const auto& work) const { name_.empty() ? work() : io::about(name_, work); }

Input::Opened::Opened(const Input& input) : input_(input) {
  input.named([&] {
    if (input.file_) {
      file_.emplace(*input.file_, *input.asked_, io::Format::npy);
    } else {
      plan_ = plan_for(input.array_->view(), *input.request_);
    }
  });
}

Route Input::Opened::route(bool as_stored) const {
  if (file_) return file_->route(as_stored);
  const View array = input_.array_->view();
  return {*input_.request_, array.shape, array.dtype};
}

void Input::Opened::run(const MutableView& output, int threads) {
  input_.named([&] {
    file_ ? file_->run(output, threads) : plan_->run(input_.array_->view(), output, threads);
  });
}

}  // namespace halfpixel::python
