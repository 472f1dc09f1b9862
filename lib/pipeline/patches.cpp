#include "pipeline/patches.hpp"

#include <algorithm>

namespace halfpixel {
namespace {

constexpr std::string_view prefix = "patches,size=";

}  // namespace

PatchRule::PatchRule(std::string_view text)
    : rule_(concat(prefix, text), "size,merge=1,frames=1,order=CTHW,count=0,batch=0") {
  size = rule_.size("size");
  merge = rule_.integer("merge");
  frames = rule_.integer("frames");
  order = upper_case(rule_.word("order"));
  count = rule_.integer("count");
  batch_axes = rule_.integer("batch");

  const auto axes = split(order, '.');
  std::string letters = join(axes, "");
  std::ranges::sort(letters);
  if ((letters != "CHTW" && letters != "CHW") || std::ranges::count(axes, "") != 0) {
    fail("order needs C, H, W and perhaps T, once each, as in HWC or C.H.W, not '", order, "'");
  }
  if (frames > 1 && letters == "CHW") fail("frames needs a T in order");
}

std::string PatchRule::text() const { return rule_.text().substr(prefix.size()); }

}  // namespace halfpixel
