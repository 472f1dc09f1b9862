#include "onnx/audit/tflite_nodes.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "onnx/tflite/operators.hpp"

namespace halfpixel::onnx::auditing {
namespace {

Numbers as_nchw(const Shape& nhwc) {
  Numbers lengths;
  for (const int axis : {0, 3, 1, 2}) {
    lengths.push_back(nhwc[axis] < 0 ? shapes::unknown : static_cast<double>(nhwc[axis]));
  }
  return lengths;
}

void make_nhwc(Shape& shape) {
  if (!shape.empty()) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
}

Resizing converted(const tflite::Resize& resize) {
  Attributes attributes{.mode = resize.is_nearest ? "nearest" : "linear",
                        .coordinates = resize.align_corners        ? "align_corners"
                                       : resize.half_pixel_centers ? "half_pixel"
                                                                   : "asymmetric"};
  attributes.nearest = attributes.coordinates == "asymmetric" ? "floor" : "round_prefer_ceil";
  return {
      .attributes = std::move(attributes),
      .dtype = resize.dtype.value_or(DType::float32),
      .input = as_nchw(resize.input),
      .sizes = as_nchw(resize.output),
      .original = Original{concat(resize.is_nearest ? "tflite:nearest" : "tflite:bilinear",
                                  resize.align_corners ? ",align_corners=true" : "",
                                  resize.half_pixel_centers ? ",half_pixel_centers=true" : "")}};
}

}  // namespace

std::vector<Judged> judge_tflite(std::string_view file, const Runtimes& runtimes, int threads) {
  std::vector<Site> sites;
  for (const tflite::Resize& resize : tflite::resizes_in(file, shapes::most_resizes)) {
    Site& site = sites.emplace_back();
    site.name = resize.name;
    site.op = resize.is_nearest ? "RESIZE_NEAREST_NEIGHBOR" : "RESIZE_BILINEAR";
    if (!resize.subgraph.empty()) site.within = {resize.subgraph};
    site.known = converted(resize);
    sample_site(site, {});
  }
  std::vector<Judged> all = judge_sites(sites, runtimes, threads);
  for (std::size_t k = 0; k < all.size(); ++k) {
    Audit::Node& node = all[k].node;
    node.profile = sites[k].known.original.value().profile;
    make_nhwc(node.from_shape);
    make_nhwc(node.shape);
    for (Audit::Finding& finding : node.on) {
      make_nhwc(finding.from_shape);
      make_nhwc(finding.shape);
    }
  }
  return all;
}

}  // namespace halfpixel::onnx::auditing
