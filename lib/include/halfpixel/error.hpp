#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

namespace halfpixel {

/// Bad usage or bad input. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An error in one group of a list. The message starts with "step N: ", counting from 1.
class StepError : public Error {
 public:
  StepError(std::size_t index, std::string option, std::string cause)
      : Error("step " + std::to_string(index + 1) + ": " + cause),
        step(index),
        field(std::move(option)),
        reason(std::move(cause)) {}

  /// Its index in `Request::steps`.
  std::size_t step;
  /// The option at fault, such as "crop-at".
  std::string field;
  /// Starts with that option's flag.
  std::string reason;
};

/// The framework accepts the request, but reads out of bounds or corrupts its output.
class NoRightAnswer : public Error {
 public:
  using Error::Error;
};

}  // namespace halfpixel
