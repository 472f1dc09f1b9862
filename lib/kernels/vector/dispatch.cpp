#include "kernels/vector/dispatch.hpp"

#include <array>
#include <atomic>
#include <cstdlib>

#include "core/text.hpp"
#include "halfpixel/plan.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {
namespace {

struct Target {
  std::int64_t bit;
  std::string_view name;
};

constexpr std::array<Target, 4> known_targets{
    {{HWY_AVX3, "AVX-512"}, {HWY_AVX2, "AVX2"}, {HWY_NEON, "NEON"}, {0, "none"}}};

/// Highway's own detection is in its shared library, which spends milliseconds on timing its
/// clock when it loads. Without it, only Highway's headers are used.
bool is_usable(const Target& target) {
#if HWY_ARCH_X86
  if ((target.bit & HWY_TARGETS) == 0) return false;
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("f16c");
  if (!has_avx2 || target.bit == HWY_AVX2) return has_avx2;
  // Without VBMI and VNNI, as before Ice Lake and Zen 4, the wider vectors gain nothing.
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
         __builtin_cpu_supports("avx512vnni");
#else
  return HWY_ARCH_ARM_A64 != 0 && target.bit == HWY_NEON;  // Every such CPU has NEON.
#endif
}

const Target* named_target(std::string_view name) {
  for (const Target& target : known_targets) {
    const bool runs = target.bit == 0 || is_usable(target);
    if (runs && (name.empty() || lower_case(name) == lower_case(target.name))) return &target;
  }
  std::vector<std::string> choices = instruction_sets();
  choices.emplace_back("none");
  fail("HALFPIXEL_ISA: this CPU has no '", name, "'; choose from ", join(choices, ", "));
}

std::atomic<const Target*>& chosen() {
  static std::atomic<const Target*> target = [] {
    const char* const forced = std::getenv("HALFPIXEL_ISA");
    return named_target(forced == nullptr ? "" : forced);
  }();
  return target;
}

}  // namespace

std::int64_t chosen_target() { return chosen().load()->bit; }

bool has_vector_kernels() { return chosen_target() != 0; }

std::string instruction_set() { return std::string(chosen().load()->name); }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Target& target : known_targets) {
    if (is_usable(target)) names.emplace_back(target.name);
  }
  return names;
}

void force_instruction_set(std::string_view name) { chosen() = named_target(name); }

}  // namespace halfpixel
