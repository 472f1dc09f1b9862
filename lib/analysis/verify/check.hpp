// Runs one golden through this build, and holds the result against the recorded one.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "halfpixel/request.hpp"
#include "halfpixel/tensor.hpp"

namespace halfpixel::golden {

/// A request, and what the real library returned for it.
struct Case {
  /// The request as flags, for people.
  std::string flags;
  /// The row that counts it: its profile's mode, or what the recorder called it.
  std::string label;
  Request request;
  /// Why the flags make no request, or empty.
  std::string problem;
  Tensor input;
  /// Absent where the framework rejected the request.
  std::optional<Tensor> output;
  /// What it returned beside the output, such as a mask, by name.
  std::map<std::string, Tensor> further;
  std::string rejection;
};

/// The largest error of integers in levels, of float32 and float64 as a share of the input's
/// magnitude, and of float16 in last places. Each is absent where no result had such a type.
using Errors = std::array<std::optional<double>, 3>;

struct Outcome {
  /// `refused`: the framework returned something, but its profile says that no answer is right.
  enum class Verdict : std::uint8_t { passed, failed, refused };

  Verdict verdict = Verdict::passed;
  /// Two results were compared.
  bool compared = false;
  Errors errors;
  /// It was held to a modelled bound, in place of the accuracy promise.
  bool modelled = false;
  /// Why it failed or was refused.
  std::string reason;
};

Outcome check(const Case& golden, int threads = 0);

/// Such as "1 level, 2.4e-07", or "0" where every element was equal.
std::string errors_text(const Errors& errors);

}  // namespace halfpixel::golden
