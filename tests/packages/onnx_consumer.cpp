#include <halfpixel/export.hpp>

int main() {
  using namespace halfpixel;
  const Exported graph = export_onnx({.size = Size{4, 2}, .like = "pillow"}, "pre.onnx");
  return graph.outputs.at(0).shape == Shape{2, 4, 3} ? 0 : 1;
}
