#include <halfpixel/files.hpp>

int main() {
  const auto resizer = halfpixel::FileResizer::from_flags({{"size", "1x1"}, {"like", "pillow"}});
  return resizer(halfpixel::File::in_memory("P5 2 1 255 AC")).at(0) == 'B' ? 0 : 1;
}
