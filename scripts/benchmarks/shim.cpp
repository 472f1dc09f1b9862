// What the benchmarks need to call from C++: zimg, and halfpixel without its Python package.
#include <omp.h>
#include <zimg.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "analysis/diff/diagnose.hpp"
#include "analysis/diff/texture.hpp"
#include "halfpixel/halfpixel.hpp"

namespace {

struct ZimgPlan {
  zimg_filter_graph* graph;
  std::vector<halfpixel::Tensor> scratch;
};

zimg_image_format grey_format(int width, int height, bool floats) {
  zimg_image_format format;
  zimg_image_format_default(&format, ZIMG_API_VERSION);
  format.width = width;
  format.height = height;
  format.pixel_type = floats ? ZIMG_PIXEL_FLOAT : ZIMG_PIXEL_BYTE;
  format.pixel_range = ZIMG_RANGE_FULL;
  return format;
}

}  // namespace

extern "C" {

/// What diff judges the softness of two DHWC arrays by. Each is uint8, or else float32.
long texture_figures(const void* a, int a_is_float, const void* b, int b_is_float,
                     const long* shape, double largest, double* figures) {
  const auto view = [&](const void* data, int is_float) {
    return halfpixel::View(data,
                           is_float != 0 ? halfpixel::DType::float32 : halfpixel::DType::uint8,
                           {1, shape[0], shape[1], shape[2], shape[3]});
  };
  const auto texture = halfpixel::causes::texture_of(halfpixel::causes::corrected_sides(
      view(a, a_is_float), view(b, b_is_float), "NDHWC", largest));
  return texture ? std::ranges::copy(texture->figures, figures).out - figures : 0;
}

ZimgPlan* plan_zimg(int width, int height, int new_width, int new_height, int floats, int filter) {
  const zimg_image_format from = grey_format(width, height, floats != 0);
  const zimg_image_format to = grey_format(new_width, new_height, floats != 0);
  zimg_graph_builder_params parameters;
  zimg_graph_builder_params_default(&parameters, ZIMG_API_VERSION);
  parameters.resample_filter = static_cast<zimg_resample_filter_e>(filter);
  parameters.cpu_type = ZIMG_CPU_AUTO_64B;
  zimg_filter_graph* const graph = zimg_filter_graph_build(&from, &to, &parameters);
  std::size_t bytes = 0;
  if (graph == nullptr || zimg_filter_graph_get_tmp_size(graph, &bytes) != 0) return nullptr;
  auto* const plan = new ZimgPlan{graph};
  for (int thread = 0; thread < omp_get_num_procs(); ++thread) {
    plan->scratch.emplace_back(halfpixel::DType::uint8, halfpixel::Shape{static_cast<long>(bytes)});
  }
  return plan;
}

void run_zimg(ZimgPlan* plan, const char* source, int source_plane, int source_row, char* target,
              int target_plane, int target_row, int planes, int threads) {
#pragma omp parallel for num_threads(threads)
  for (long plane = 0; plane < planes; ++plane) {
    zimg_image_buffer_const from{ZIMG_API_VERSION};
    from.plane[0] = {source + (plane * source_plane), source_row, ZIMG_BUFFER_MAX};
    zimg_image_buffer to{ZIMG_API_VERSION};
    to.plane[0] = {target + (plane * target_plane), target_row, ZIMG_BUFFER_MAX};
    zimg_filter_graph_process(plan->graph, &from, &to, plan->scratch[omp_get_thread_num()].data(),
                              nullptr, nullptr, nullptr, nullptr);
  }
}

/// Seconds for each of `calls` resizes of a 32x32 RGB image to 16x16.
double time_small_resize(const unsigned char* pixels, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) {
    halfpixel::resize({pixels, halfpixel::DType::uint8, {32, 32, 3}},
                      {.size = halfpixel::Size{16, 16}, .like = "pillow:bilinear"}, 1);
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}
}
