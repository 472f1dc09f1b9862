// A model's bytes, with its tensors exchanged on the way. Protobuf's parser would copy the weights.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace halfpixel::onnx {

/// Bytes that lie in several places.
class Pieces {
 public:
  Pieces() = default;
  Pieces(Pieces&&) noexcept = default;

  /// They must outlive this.
  void refer_to(std::string_view bytes);
  /// Returns the index by which `replace` finds them.
  std::size_t add(std::string bytes);
  void replace(std::size_t index, std::string bytes);

  [[nodiscard]] const std::vector<std::string_view>& views() const { return views_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string joined() const;

 private:
  std::vector<std::string_view> views_;
  std::deque<std::string> owned_;
  std::size_t size_ = 0;
  /// Whether the last view may grow by the bytes that follow it.
  bool extends_ = false;
};

/// Appends what takes the place of one TensorProto.
using TensorExchange = std::function<void(std::string_view tensor, Pieces& to)>;

/// Refuses a model that is damaged, nested too deeply, or too large without its tensors' values.
Pieces with_tensors_exchanged(std::string_view model, const TensorExchange& exchange);

/// A TensorProto that lies in `file`, with `left_in_file` in place of its values if they are many.
std::string without_values(std::string_view tensor, std::string_view file);

[[noreturn]] void fail_damaged();

}  // namespace halfpixel::onnx
