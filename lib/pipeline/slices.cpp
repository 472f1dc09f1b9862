#include "pipeline/slices.hpp"

#include "core/text.hpp"

namespace halfpixel {
namespace {

SliceEnd parse_slice_end(std::string_view text, double share_if_empty) {
  if (text.empty()) return {share_if_empty, 1};
  if (text.find_first_of("./") == std::string_view::npos)
    return {static_cast<double>(parse_integer(text))};
  const std::size_t slash = text.find('/');
  const double number = parse_number(text.substr(0, slash));
  const double of = slash == std::string_view::npos ? 1 : parse_number(text.substr(slash + 1));
  const bool is_share = number >= 0 && number <= of && of > 0 && of < 0x1p31;
  if (!is_share) fail("the share ", text, " is not from 0 to 1");
  return {number, of};
}

}  // namespace

std::string SliceEnd::text() const {
  const bool is_plain = !denominator || (*denominator == 1 && number != 1);
  return is_plain ? to_text(number) : concat(number, "/", *denominator);
}

std::array<SliceEnd, 2> parse_slice(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || colon != text.rfind(':'))
    fail("expected START:STOP, such as 60:135, -150: or 0.4:, not '", text, "'");
  return {parse_slice_end(text.substr(0, colon), 0), parse_slice_end(text.substr(colon + 1), 1)};
}

}  // namespace halfpixel
