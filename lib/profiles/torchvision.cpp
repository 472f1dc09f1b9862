// torchvision's resize: casts around torch's interpolate, or Pillow for a PIL image.
#include <cmath>

#include "profiles/frameworks.hpp"
#include "profiles/reader.hpp"
#include "profiles/torch_interpolate.hpp"
#include "recipe/build.hpp"

namespace halfpixel {
namespace {

Recipe pil_recipe(const Call& call) {
  Call forwarded = call;
  forwarded.like = pillow_profile_of(call.profile());
  return forwarded.profile().framework().recipe(forwarded);
}

/// How a float32 result is cast back. Only uint8 is clamped, and uint16 is not even rounded.
Store cast_back(DType dtype) {
  if (dtype == DType::uint8 || is_float(dtype)) return {dtype};
  return {dtype, dtype == DType::uint16 ? Rounding::toward_zero : Rounding::half_even,
          Overflow::wrap};
}

void check_mode(const Call& call) {
  const Profile& profile = call.profile();
  const std::string_view mode = profile.mode();
  if (mode == "box" || mode == "hamming" || (mode == "lanczos" && profile.value("api") == "v1")) {
    call.refuse(profile.value("api"), " has ", mode, " only for PIL images; add input=pil");
  }
}

/// OWLv2's `gaussian_blur` before it shrinks both axes. It hands each axis the other one's sigma.
void add_blur(Recipe& recipe, const Call& call, const Plane& plane) {
  const double reach = call.profile().number("blur");
  if (reach <= 0 || reach > 100) call.refuse("takes a blur of up to 100 sigmas, not ", reach);
  call.require_dtype({DType::float32});
  const auto sigma_of = [](const CallAxis& axis) {
    return ((static_cast<float>(axis.input) / static_cast<float>(axis.output)) - 1) / 2;
  };
  if (sigma_of(plane.height) <= 0 || sigma_of(plane.width) <= 0) return;
  for (const auto& [axis, other] :
       {std::pair{plane.height, plane.width}, {plane.width, plane.height}}) {
    const float sigma = sigma_of(other);
    const auto radius = static_cast<std::int64_t>(std::ceil(static_cast<float>(reach) * sigma));
    if (radius >= axis.input) call.refuse("cannot blur by ", radius, " on a side of ", axis.input);
    check_tap_count(static_cast<double>(axis.input) * static_cast<double>((2 * radius) + 1));
    Taps taps;
    for (std::int64_t centre = 0; centre < axis.input; ++centre) {
      for (std::int64_t offset = -radius; offset <= radius; ++offset) {
        const double distance = static_cast<double>(offset) / sigma;
        taps.add(mirror_index(centre + offset, axis.input), std::exp(-distance * distance / 2));
      }
      normalize<float>(taps.open_output());
      taps.close_output();
    }
    recipe.add(
        Filter{axis.axis, std::move(taps), {Precision::float32, Sum::fused, {DType::float32}}});
  }
}

Recipe torchvision_recipe(const Call& call) {
  const Profile& profile = call.profile();
  const Plane plane = call.plane();
  const bool blurs = !profile.value("blur").empty();
  if (blurs && profile.value("input") == "pil") call.refuse("blurs only tensors");
  if (profile.value("input") == "pil") {
    if (profile.value("device") == "cuda") call.refuse("resizes PIL images only on the CPU");
    return pil_recipe(call);
  }

  TorchInterpolate job = torchvision_interpolate_of(call);
  const bool is_v2 = profile.value("api") == "v2";
  if (job.mode == "lanczos" && is_v2 && !job.antialias && !job.on_cuda)
    call.refuse("lanczos needs antialias=true");
  Recipe recipe(call.input);
  if (plane.height.output == plane.height.input && plane.width.output == plane.width.input) {
    return recipe;
  }
  check_mode(call);
  for (const CallAxis& axis : {plane.height, plane.width}) {
    if (axis.output == 0) call.refuse("leaves nothing of an axis of length ", axis.input);
    job.axes.push_back({axis.axis, axis.input, axis.output});
  }

  if (blurs) add_blur(recipe, call, plane);

  const DType dtype = call.input.dtype;
  // CUDA casts to uint16 by way of uint32, which stops at 0. So only an overshoot upward wraps.
  const bool stops_at_zero = job.on_cuda && dtype == DType::uint16 && job.mode == "bicubic";
  if (stops_at_zero) job.result = {DType::float32};
  add_torch_interpolate(recipe, call, job);
  if (stops_at_zero) recipe.add(Convert{cast_back(dtype), 1, ValueRange{0, 0x1p32}});
  // Wide integers lose their low bits in float32, even under nearest.
  if (job.mode.starts_with("nearest") && (dtype == DType::int32 || dtype == DType::int64)) {
    add_cast(recipe, {DType::float32});
    add_cast(recipe, job.result);
  }
  return recipe;
}

std::string torchvision_code(const Call& call) {
  const Profile& profile = call.profile();
  const Plane plane = call.plane();
  std::string mode = upper_case(profile.mode());
  if (mode == "NEAREST-EXACT") mode = "NEAREST_EXACT";
  const std::string function = concat(
      "torchvision.transforms.", profile.value("api") == "v2" ? "v2." : "", "functional.resize");
  const std::string arguments = concat("[", plane.height.output, ", ", plane.width.output,
                                       "], torchvision.transforms.InterpolationMode.", mode);
  if (profile.value("input") == "pil")
    return concat("y = np.asarray(", function, "(Image.fromarray(x), ", arguments, "))");
  return concat(torch_call_text(call, function), arguments,
                profile.toggle("antialias") ? ")" : ", antialias=False)");
}

Conventions torchvision_conventions(const Profile& profile) {
  const bool is_pil = profile.value("input") == "pil";
  Conventions conventions = (is_pil ? pillow_framework() : torch_framework()).conventions(profile);
  conventions.takes_only_lengths = true;
  conventions.crop_rounding = CropRounding::half_even;
  if (!is_pil) conventions.layouts = {"CHW", "NCHW"};
  if (!is_pil) conventions.reader = "torchvision";
  return conventions;
}

}  // namespace

Profile pillow_profile_of(const Profile& torchvision) {
  const std::string_view mode = torchvision.mode();
  return Profile(concat("pillow:", mode == "nearest-exact" ? "nearest" : mode));
}

TorchInterpolate torchvision_interpolate_of(const Call& call) {
  TorchInterpolate job = torch_interpolate_of(call);
  const DType dtype = call.input.dtype;
  const bool takes_bytes = !job.on_cuda || job.mode.starts_with("nearest");
  const bool stays_bytes =
      dtype == DType::uint8 && call.profile().value("api") == "v2" && takes_bytes;
  if (dtype != DType::float64 && !stays_bytes) job.dtype = DType::float32;
  job.result = cast_back(dtype);
  job.antialias = job.antialias && !job.mode.starts_with("nearest");
  return job;
}

const Framework& torchvision_framework() {
  static const Framework framework{
      .name = "torchvision",
      .title = "torchvision 0.29",
      .default_mode = "bilinear",
      .modes = {{"nearest", Family::nearest},
                {"nearest-exact", Family::nearest},
                {"bilinear", Family::linear},
                {"bicubic", Family::cubic},
                {"lanczos", Family::lanczos},
                {"box", Family::area},
                {"hamming", Family::other}},
      .keys = {{"antialias", Key::Kind::toggle, "true"},
               {"api", Key::Kind::choice, "v2", {"v2", "v1"}},
               {"blur", Key::Kind::number},
               {"device", Key::Kind::choice, "cpu", {"cpu", "cuda"}},
               {"input", Key::Kind::choice, "tensor", {"tensor", "pil"}},
               {"threads", Key::Kind::choice, "many", {"many", "1"}}},
      .recipe = torchvision_recipe,
      .code = torchvision_code,
      .conventions = torchvision_conventions,
      .readers = torchvision_readers,
  };
  return framework;
}

}  // namespace halfpixel
