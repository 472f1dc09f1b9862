#include "onnx/file/external_data.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "core/text.hpp"
#include "io/about.hpp"
#include "onnx/file/messages.hpp"

namespace halfpixel::onnx {
namespace {

/// Runtimes map weights, which they can only from the start of a page.
constexpr std::size_t page_bytes = 4096;

std::optional<std::string> external_entry(const TensorProto& tensor, std::string_view key) {
  std::optional<std::string> value;
  for (const auto& entry : tensor.external_data()) {
    if (entry.key() == key) value = entry.value();
  }
  return value;
}

std::string location_of(const TensorProto& tensor) {
  return external_entry(tensor, "location").value_or("");
}

void set_external_entry(TensorProto& tensor, const std::string& key, const std::string& value) {
  if (!external_entry(tensor, key)) tensor.add_external_data()->set_key(key);
  for (auto& entry : *tensor.mutable_external_data()) {
    if (entry.key() == key) entry.set_value(value);
  }
}

std::string about_weights(const std::string& location) {
  return concat("its weights in '", one_line(location), "'");
}

}  // namespace

ExternalData::ExternalData(const std::string& model_path) {
  namespace fs = std::filesystem;
  if (model_path == "-" || !fs::is_regular_file(model_path)) return;
  folders_ = {fs::canonical(fs::absolute(model_path).parent_path()) / "",
              fs::canonical(model_path).parent_path() / ""};
}

void ExternalData::add(const TensorProto& tensor) {
  namespace fs = std::filesystem;
  const std::string location = location_of(tensor);
  if (paths_.contains(location)) return;
  if (folders_.empty()) fail("has external weights, so it must be named as a file");
  if (location.empty() || location.find('\0') != std::string::npos) fail_damaged();
  std::error_code error;
  const std::string path = fs::weakly_canonical(folders_[0] / fs::path(location), error);
  if (error) fail(about_weights(location), ": ", error.message());
  const auto holds_it = [&](const std::string& folder) { return path.starts_with(folder); };
  if (location.starts_with('/') || std::ranges::count(fs::path(location), "..") > 0 ||
      std::ranges::none_of(folders_, holds_it)) {
    fail(about_weights(location), ": external data must lie within the model's folder");
  }
  paths_[location] = path;
}

std::vector<std::string> ExternalData::paths() const {
  std::vector<std::string> paths;
  paths.reserve(paths_.size());
  for (const auto& [location, path] : paths_) paths.push_back(path);
  return paths;
}

const std::string& ExternalData::path_of(const TensorProto& tensor) const {
  return paths_.at(location_of(tensor));
}

std::string_view ExternalData::file_of(const TensorProto& tensor) const {
  const std::string& path = path_of(tensor);
  if (!files_.contains(path)) {
    files_[path] = io::about(about_weights(location_of(tensor)), [&] {
      if (!std::filesystem::is_regular_file(path)) fail("no such file beside the model");
      return MappedFile(path);
    });
  }
  return files_[path].bytes();
}

std::string_view ExternalData::bytes_of(const TensorProto& tensor) const {
  const std::string_view file = file_of(tensor);
  return io::about(about_weights(location_of(tensor)), [&] {
    const auto number = [&](std::string_view key, std::size_t absent) -> std::size_t {
      const auto text = external_entry(tensor, key);
      return text ? parse_integer(one_line(*text)) : absent;
    };
    const std::size_t offset = number("offset", 0);
    const std::size_t length = number("length", file.size() - offset);
    if (offset > file.size() || length > file.size() - offset) fail("the file is cut short");
    return file.substr(offset, length);
  });
}

void ExternalData::Joined::move_here(TensorProto& tensor) {
  const std::string_view file = data_.file_of(tensor);
  const std::string_view bytes = data_.bytes_of(tensor);
  const auto [start, is_new] = starts_.try_emplace(data_.path_of(tensor));
  if (is_new) {
    pieces_.add(std::string(-pieces_.size() % page_bytes, '\0'));
    start->second = pieces_.size();
    pieces_.refer_to(file);
  }
  set_external_entry(tensor, "location", name_);
  set_external_entry(tensor, "offset", to_text(start->second + (bytes.data() - file.data())));
  set_external_entry(tensor, "length", to_text(bytes.size()));
}

}  // namespace halfpixel::onnx
