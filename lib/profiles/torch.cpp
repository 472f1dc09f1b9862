// torch.nn.functional.interpolate: its arguments and what it refuses.
#include "profiles/frameworks.hpp"
#include "profiles/torch_interpolate.hpp"

namespace halfpixel {
namespace {

/// The number of axes that a mode resizes, or 0 if it takes any.
std::size_t axes_needed(std::string_view mode) {
  if (mode.starts_with("nearest") || mode == "area") return 0;
  if (mode == "linear") return 1;
  return mode == "trilinear" ? 3 : 2;
}

std::vector<CallAxis> spatial_axes(const Call& call) {
  const std::vector<CallAxis>& axes = call.axes;
  if (axes.size() == 1) return axes;
  // Three axes with no stated layout are NCW to torch, unless the call says otherwise.
  if (axes.size() == 3 && call.guesses_layout) {
    const std::size_t needed = axes_needed(call.profile().mode());
    if (needed == 3) return axes;
    if (needed < 2 && !axes[0].changes() && !axes[1].changes()) return {axes[2]};
  }
  return call.spatial();
}

void check_keys(const Call& call, std::size_t axes) {
  const Profile& profile = call.profile();
  const std::string_view mode = profile.mode();
  const bool interpolates = mode.ends_with("linear") || mode == "bicubic";
  if (const std::size_t needed = axes_needed(mode); needed != 0 && needed != axes) {
    call.refuse(mode, " resizes ", needed, needed == 1 ? " axis" : " axes", ", and this input has ",
                axes, "; linear takes NCW, bilinear NCHW and trilinear NCDHW");
  }
  if (profile.toggle("align_corners") && !interpolates) {
    call.refuse("takes align_corners only with linear, bilinear, trilinear and bicubic");
  }
  if (profile.toggle("antialias") && !mode.starts_with("bi") && mode != "lanczos") {
    call.refuse("takes antialias only with bilinear, bicubic and lanczos");
  }
  if (!profile.toggle("antialias") && mode == "lanczos" && profile.value("device") == "cpu") {
    call.refuse("lanczos needs antialias=true");
  }
  if (profile.toggle("recompute_scale_factor") && !call.by_scale) {
    call.refuse("takes recompute_scale_factor only with --scale");
  }
}

TorchAxis checked_axis(const Call& call, const CallAxis& asked) {
  const TorchAxis axis = torch_axis_of(call, asked.axis, asked.input, asked.output, asked.scale);
  if (call.by_scale && axis.output == 0) {
    call.refuse("rounds ", asked.input, " times ", asked.scale, " down to an empty axis");
  }
  return axis;
}

Recipe torch_recipe(const Call& call) {
  TorchInterpolate job = torch_interpolate_of(call);
  for (const CallAxis& axis : spatial_axes(call)) job.axes.push_back(checked_axis(call, axis));
  check_keys(call, job.axes.size());
  Recipe recipe(call.input);
  add_torch_interpolate(recipe, call, job);
  return recipe;
}

std::string torch_code(const Call& call) {
  const Profile& profile = call.profile();
  std::vector<std::string> values;
  for (const CallAxis& axis : spatial_axes(call)) {
    values.push_back(call.by_scale ? to_text(axis.scale) : to_text(axis.output));
  }
  std::string code = torch_call_text(call, "torch.nn.functional.interpolate") +
                     concat(call.by_scale ? "scale_factor=" : "size=",
                            values.size() == 1 ? values[0] : concat("(", join(values, ", "), ")"),
                            ", mode=\"", profile.mode(), "\"");
  for (const char* key : {"align_corners", "antialias", "recompute_scale_factor"}) {
    if (profile.toggle(key)) code += concat(", ", key, "=True");
  }
  return code + ")";
}

Luma torch_luma(DType dtype) {
  const Precision precision = dtype == DType::float64 ? Precision::float64 : Precision::float32;
  return {{0.2989, 0.587, 0.114}, {precision, Sum::fused, {dtype, Rounding::toward_zero}}};
}

Conventions torch_conventions(const Profile& profile) {
  return {.luma = torch_luma,
          .needs_gpu = profile.value("device") == "cuda",
          .layouts = {"NCHW", "NCDHW"}};
}

}  // namespace

const Framework& torch_framework() {
  static const Framework framework{
      .name = "torch",
      .title = "PyTorch 2.16",
      .default_mode = "nearest",
      .modes = {{"nearest", Family::nearest},
                {"nearest-exact", Family::nearest},
                {"bilinear", Family::linear},
                {"linear", Family::linear},
                {"trilinear", Family::linear},
                {"bicubic", Family::cubic},
                {"lanczos", Family::lanczos},
                {"area", Family::area},
                {"inter-area", Family::area}},
      .keys = {{"align_corners", Key::Kind::toggle, "false"},
               {"antialias", Key::Kind::toggle, "false"},
               {"device", Key::Kind::choice, "cpu", {"cpu", "cuda"}},
               {"recompute_scale_factor", Key::Kind::toggle, "false"},
               {"threads", Key::Kind::choice, "many", {"many", "1"}}},
      .recipe = torch_recipe,
      .code = torch_code,
      .conventions = torch_conventions,
  };
  return framework;
}

}  // namespace halfpixel
