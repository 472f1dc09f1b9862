#include <map>

#include "onnx/arithmetic/steps.hpp"
#include "onnx/export/picture.hpp"

namespace halfpixel::graph {

Expr with_leading_axes(const Expr& x, int rank) {
  std::vector<Expr> lengths = x.lengths();
  lengths.insert(lengths.begin(), rank, Int(1));
  return reshape(x, {lengths.end() - rank, lengths.end()});
}

Lengths patch_grid(const Picture& picture, const PatchRule& rule) {
  return {picture.size.width / rule.size.width, picture.size.height / rule.size.height};
}

void add_step(Picture& picture, const step::Patch& patch) {
  const PatchRule& rule = patch.rule;
  const Lengths grid = patch_grid(picture, rule);
  const std::map<char, std::int64_t> inner{{'C', picture.imagined.subject().channels()},
                                           {'T', 1},
                                           {'H', rule.size.height},
                                           {'W', rule.size.width}};
  // The height and the width each become blocks, patches within a block, and pixels within that.
  // A size that is no multiple fails here.
  std::string letters = picture.imagined.recipe.output_layout + 'T';
  if (picture.imagined.axis_of('C') == no_axis) letters += 'C';
  std::vector<Expr> split;
  std::map<char, int> place;
  for (const char letter : letters) {
    if (letter == 'H' || letter == 'W') {
      const Int patches = letter == 'H' ? grid.height : grid.width;
      split.insert(split.end(), {patches / rule.merge, Int(rule.merge)});
    }
    place[letter] = static_cast<int>(split.size());
    split.push_back(Int(inner.at(letter)));
  }

  std::vector<int> order{place['H'] - 2, place['W'] - 2, place['H'] - 1, place['W'] - 1};
  std::vector<Expr> one_frame{grid.area()};
  std::vector<Expr> all_frames = one_frame;
  std::vector<Expr> joined = one_frame;
  for (const std::string_view axis : halfpixel::split(rule.order, '.')) {
    std::int64_t length = 1;
    for (const char letter : axis) {
      const std::int64_t own = letter == 'T' ? rule.frames : inner.at(letter);
      order.push_back(place[letter]);
      one_frame.push_back(Int(inner.at(letter)));
      all_frames.push_back(Int(own));
      length *= own;
    }
    joined.push_back(Int(length));
  }
  for (const char letter : {'T', 'C'}) {
    if (rule.order.find(letter) == std::string::npos) order.push_back(place[letter]);
  }
  const Expr patches = reshape(transpose(reshape(picture.pixels, split), order), one_frame);
  Expr result = reshape(expand(patches, all_frames), joined);
  if (rule.count != 0) {
    const Int count = required(grid.area(), grid.area() <= rule.count);
    const Int slot(range(Int(rule.count)));
    result = gather_or_fill(result, 0, select(slot < count, slot, Gather::outside), {0}, no_axis);
  }
  picture.pixels = with_leading_axes(result, result.rank() + static_cast<int>(rule.batch_axes));
}

}  // namespace halfpixel::graph
