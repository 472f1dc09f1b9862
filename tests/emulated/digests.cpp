// digests INSTRUCTION_SET
// Checks every golden on that instruction set, and prints a digest of each result, and of those of
// seeded native requests, so that two CPUs can be compared with `diff`.
#include <algorithm>
#include <cstdio>
#include <map>

#include "core/text.hpp"
#include "golden/golden.hpp"
#include "support/tensors.hpp"

namespace halfpixel::test {
namespace {

using enum DType;

constexpr int native_cases = 600;

/// How many plans each kernel took part in.
using KernelCounts = std::map<std::string, int>;

std::uint64_t fnv1a(const Tensor& tensor) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : std::span(tensor.data(), tensor.byte_size())) {
    hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
  }
  return hash;
}

void print_digest(const std::string& name, const Request& request, const Tensor& input,
                  KernelCounts& counts) {
  const Plan plan(request, input.shape(), input.dtype());
  for (const std::string& kernel : plan.kernels()) ++counts[kernel];
  const Tensor result = plan.run(input.view(), 1);
  std::puts(concat(result.dtype(), " ", to_text(fnv1a(result)), " ", name).c_str());
}

void report(const std::string& line) { std::fputs((line + "\n").c_str(), stderr); }

bool goldens_pass(KernelCounts& counts) {
  golden::Tally tally;
  for (const auto& path : golden::find_recordings("golden")) {
    const golden::Recording recording = golden::read_recording(path);
    for (int index = 0; const golden::Case& golden : recording.cases) {
      const std::string name = concat(path.string(), ", case ", index++);
      const golden::Outcome outcome = golden::check(golden, 1);
      tally.add(outcome);
      if (outcome.verdict == golden::Outcome::Verdict::failed) report(name + ": " + outcome.reason);
      if (outcome.compared) print_digest(name, golden.request, golden.input, counts);
    }
  }
  report(concat("goldens on ", instruction_set(), ": ", tally.passed, " passed, ", tally.failed,
                " failed, ", tally.refused, " refused"));
  return tally.failed == 0;
}

std::string_view any_choice(Random& random, std::string_view option) {
  const auto options = request_options();
  const auto choices = std::ranges::find(options, option, &Option::name)->choices;
  return choices[random.integer(0, std::ssize(choices) - 1)];
}

/// One draw to a statement or a braced list, as compilers order a call's arguments differently.
void print_native_digest(int seed, KernelCounts& counts) {
  Random random(seed);
  const auto length = [&] { return random.pick({random.integer(1, 9), random.integer(10, 130)}); };
  const bool planar = random.integer(0, 1) == 0;
  Shape shape{length(), length()};
  shape.insert(planar ? shape.begin() : shape.end(), random.integer(1, 4));
  std::string options = concat("layout=", planar ? "CHW" : "HWC", " size=", length());
  options += concat("x", length());
  for (const std::string_view option : {"mode", "edge", "coord"}) {
    options += concat(" ", option, "=", any_choice(random, option));
  }
  const DType dtype = random.pick({uint8, uint8, uint8, int8, uint16, int16, int32, float32});
  print_digest(concat(dtype, " ", shape, " ", options), request_of(options),
               noise(dtype, shape, random), counts);
}

bool run(std::string_view expected_set) {
  if (instruction_set() != expected_set) {
    fail("this CPU chose ", instruction_set(), ", not ", expected_set);
  }
  KernelCounts counts;
  const bool passed = goldens_pass(counts);
  for (int seed = 0; seed < native_cases; ++seed) print_native_digest(seed, counts);
  for (const auto& [kernel, count] : counts) report(concat("  ", kernel, ": ", count));
  return passed;
}

}  // namespace
}  // namespace halfpixel::test

int main(int argc, char** argv) {
  try {
    return halfpixel::test::run(argc > 1 ? argv[1] : halfpixel::instruction_set()) ? 0 : 1;
  } catch (const std::exception& error) {
    halfpixel::test::report(error.what());
    return 2;
  }
}
