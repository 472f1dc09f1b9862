#include "io/formats/npy.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "io/bytes.hpp"

namespace halfpixel::io {
namespace {

using Text = std::string_view;

/// In the order of DType.
constexpr auto type_codes =
    std::to_array<Text>({"b1", "i1", "u1", "i2", "u2", "i4", "i8", "f2", "f4", "f8"});

constexpr std::int64_t longest_header = 1 << 16;

[[noreturn]] void refuse_header() { fail("the .npy header is damaged"); }

/// The header is a Python dict. This is its text from the start of a key's value.
Text value_of(Text header, Text key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == Text::npos) refuse_header();
  const std::size_t start = header.find_first_not_of(' ', colon + 1);
  if (start == Text::npos) refuse_header();
  return header.substr(start);
}

/// What lies between a value's first character and `closer`.
Text enclosed(Text value, char closer) {
  const std::size_t end = value.find(closer, 1);
  if (end == Text::npos) refuse_header();
  return value.substr(1, end - 1);
}

DType dtype_of(Text code) {
  const auto* const found = std::ranges::find(type_codes, code);
  if (found != type_codes.end()) return static_cast<DType>(found - type_codes.begin());
  Text kind = code;
  if (code.starts_with('O')) kind = "Python objects";
  if (code.starts_with('c')) kind = "complex numbers";
  if (code.starts_with('U') || code.starts_with('S')) kind = "strings";
  if (code == "u4") kind = "uint32";
  if (code == "u8") kind = "uint64";
  fail("an array of ", kind,
       " cannot be resized; save bool, int8 to int64, uint8, uint16 or float16 to float64");
}

Shape shape_of(Text value) {
  if (!value.starts_with('(')) refuse_header();
  Shape shape;
  for (Text length : split(enclosed(value, ')'), ',')) {
    if (length.ends_with('L')) length.remove_suffix(1);  // Python 2
    if (length.empty()) continue;
    if (length.size() > 18 || length.find_first_not_of("0123456789") != Text::npos) refuse_header();
    shape.push_back(parse_integer(length));
  }
  if (shape.size() > max_rank)
    fail("the array has ", shape.size(), " axes; the most is ", max_rank);
  return shape;
}

class NpyDecoder final : public Decoder {
 public:
  NpyDecoder(Source& source, const DecodeOptions& options) : source_(source) {
    Cursor start(source.head(12), std::endian::little);
    const unsigned version = start.seek(6).number(1);
    if (version < 1 || version > 3) fail("version ", version, " of .npy is not supported");
    const std::int64_t header_size = start.seek(8).number(version == 1 ? 2 : 4);
    if (header_size > longest_header)
      fail("the .npy header is over ", longest_header, " bytes long");
    offset_ = static_cast<std::int64_t>(start.position()) + header_size;
    std::string header(Cursor(source.head(offset_), std::endian::little)
                           .seek(offset_ - header_size)
                           .take(header_size));
    std::ranges::replace_if(
        header, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');

    const Text descr = value_of(header, "descr");
    if (descr.starts_with('['))
      fail("a structured array cannot be resized; save one of its fields");
    Text code = enclosed(descr, descr[0]);
    order_ = code.starts_with('>') ? std::endian::big : std::endian::little;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    header_.dtype = dtype_of(code);
    const Text fortran_order = value_of(header, "fortran_order");
    is_fortran_ = fortran_order.starts_with("True");
    if (!is_fortran_ && !fortran_order.starts_with("False")) refuse_header();
    header_.shape = shape_of(value_of(header, "shape"));
    header_.samples = Samples::array;
    check_limit("the array", header_.dtype, header_.shape, options.max_bytes);
    if (source.size() && *source.size() < offset_ + (rows() * row_bytes())) fail_truncated();
    if (is_fortran_) block_rows_ = rows();
  }

 private:
  void decode(std::int64_t first, std::int64_t count, std::byte* to) override {
    const std::int64_t bytes = count * row_bytes();
    const Shape& shape = header_.shape;
    Tensor reversed =
        is_fortran_ ? Tensor(header_.dtype, {shape.rbegin(), shape.rend()}) : Tensor();
    std::byte* const stored = is_fortran_ ? reversed.data() : to;
    if (!source_.read_on(offset_ + (first * row_bytes()), stored, bytes)) fail_truncated();
    convert_byte_order(stored, bytes, header_.dtype, order_);
    if (!is_fortran_) return;
    std::vector<int> axes(shape.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    copy(reversed.view().transposed(axes), {to, header_.dtype, shape});
  }

  Source& source_;
  std::int64_t offset_ = 0;
  std::endian order_ = std::endian::little;
  bool is_fortran_ = false;
};

Encoded encode_npy(const Tensor& tensor, const WriteOptions& /*options*/) {
  return {npy_header(tensor.dtype(), tensor.shape()), bytes_of(tensor)};
}

}  // namespace

std::string npy_header(DType dtype, const Shape& shape) {
  const char order = std::endian::native == std::endian::big ? '>' : '<';
  std::string dict = concat("{'descr': '", size_of(dtype) == 1 ? '|' : order,
                            type_codes.at(static_cast<std::size_t>(dtype)),
                            "', 'fortran_order': False, 'shape': (", join(shape, ", "),
                            shape.size() == 1 ? "," : "", "), }");
  std::string header("\x93NUMPY\1\0", 8);
  // The data starts on a multiple of 64.
  dict.append(63 - ((header.size() + 2 + dict.size()) % 64), ' ');
  dict += '\n';
  append_little_endian(header, dict.size(), 2);
  return header + dict;
}

extern constexpr Codec npy_codec{
    .name = ".npy",
    .extensions = {"npy"},
    .recognizes = [](Text head) { return head.starts_with("\x93NUMPY"); },
    .open = open_as<NpyDecoder>,
    .encode = encode_npy,
    .holds = {.arrays = true, .dtypes = ~0U},
};

}  // namespace halfpixel::io
