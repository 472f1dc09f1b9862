#include "onnx/file/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <filesystem>

#include "io/limits.hpp"
#include "io/source.hpp"

namespace halfpixel::onnx {

MappedFile::MappedFile(const std::string& path) {
  if (path != "-" && std::filesystem::is_directory(path)) fail("is a folder");
  const auto source = std::make_shared<io::Source>(path, default_max_bytes);
  const auto size = static_cast<std::size_t>(source->size().value_or(0));
  if (path == "-" || size == 0) {
    bytes_ = source->whole();
    owner_ = source;
    return;
  }
  const io::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
  if (start == MAP_FAILED) io::fail_with_errno("cannot read");
  owner_ = std::shared_ptr<void>(start, [size](void* mapped) { ::munmap(mapped, size); });
  bytes_ = {static_cast<const char*>(start), size};
}

}  // namespace halfpixel::onnx
