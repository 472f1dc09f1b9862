#include "analysis/verify/check.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "core/text.hpp"
#include "halfpixel/plan.hpp"
#include "plan/catalog.hpp"
#include "recipe/accuracy.hpp"

namespace halfpixel::golden {
namespace {

using Verdict = Outcome::Verdict;

Outcome failed(std::string reason) {
  return {.verdict = Verdict::failed, .reason = std::move(reason)};
}

std::string error_text(double error, ErrorUnit unit) {
  std::array<char, 32> number{};
  std::snprintf(number.data(), number.size(), unit == ErrorUnit::magnitude ? "%.2g" : "%g", error);
  if (unit == ErrorUnit::levels) return concat(number.data(), error == 1 ? " level" : " levels");
  return concat(number.data(), unit == ErrorUnit::last_place ? " ulp" : "");
}

Shape position_of(std::int64_t index, Shape shape) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    index /= std::exchange(shape[axis], index % shape[axis]);
  }
  return shape;
}

/// Empty if the plan has just the recorded further outputs, with the same bytes.
std::string further_difference(const Plan& plan, const Case& golden) {
  const std::vector<NamedTensor> ours = plan.further_outputs();
  for (const auto& [name, expected] : golden.further) {
    const auto found = std::ranges::find(ours, name, &NamedTensor::name);
    if (found == ours.end()) return concat("gives no ", name);
    const Tensor& given = found->tensor;
    if (given.dtype() != expected.dtype() || given.shape() != expected.shape() ||
        std::memcmp(given.data(), expected.data(), given.byte_size()) != 0) {
      return concat("gives another ", name);
    }
  }
  return ours.size() == golden.further.size() ? "" : "gives more outputs than were recorded";
}

Outcome compare(const Plan& plan, const Case& golden, int threads) {
  const Tensor& expected = *golden.output;
  if (plan.output_dtype() != expected.dtype() || plan.output_shape() != expected.shape()) {
    return failed(concat("gives ", plan.output_dtype(), " ", plan.output_shape(), ", not ",
                         expected.dtype(), " ", expected.shape()));
  }
  if (std::string reason = further_difference(plan, golden); !reason.empty()) {
    return failed(std::move(reason));
  }
  const Tensor result = plan.run(golden.input.view(), threads);
  const Accuracy accuracy = measure_accuracy(plan.recipe(), golden.input, result, expected);
  Outcome outcome;
  if (accuracy.breaches > 0) {
    outcome =
        failed(concat(accuracy.breaches, " of ", expected.size(), " elements are off, by up to ",
                      error_text(accuracy.largest, accuracy.unit), " (",
                      error_text(accuracy.allowed, accuracy.unit),
                      " allowed): ", position_of(accuracy.worst, expected.shape()), " is ",
                      result.at(accuracy.worst), ", not ", expected.at(accuracy.worst)));
  }
  outcome.compared = true;
  outcome.errors.at(static_cast<std::size_t>(accuracy.unit)) = accuracy.largest;
  outcome.modelled = plan.recipe().modelled_bound.has_value();
  return outcome;
}

/// A limit of ours, or a flag that we misread, does not count as the framework's rejection.
Outcome judge_rejection(const Case& golden, std::string_view message) {
  if (golden.output) return failed(concat("rejects what the framework accepts: ", message));
  const std::string& like = golden.request.like;
  if (!like.empty() && message.starts_with(concat(profile_info(like).framework, " "))) return {};
  return failed(concat("rejects it, but not in the framework's name: ", message));
}

}  // namespace

Outcome check(const Case& golden, int threads) {
  if (!golden.problem.empty()) return failed(concat("cannot read the request: ", golden.problem));
  try {
    const Plan plan(golden.request, golden.input.shape(), golden.input.dtype());
    if (golden.output) return compare(plan, golden, threads);
    return failed(concat("accepts what the framework rejects: ", golden.rejection));
  } catch (const NoRightAnswer& error) {
    if (golden.output) return {.verdict = Verdict::refused, .reason = error.what()};
    return judge_rejection(golden, error.what());
  } catch (const Error& error) {
    return judge_rejection(golden, error.what());
  } catch (const std::logic_error& error) {
    return failed(concat("internal error: ", error.what()));
  }
}

std::string errors_text(const Errors& errors) {
  std::vector<std::string> parts;
  for (std::size_t unit = 0; unit < errors.size(); ++unit) {
    const double error = errors.at(unit).value_or(0);
    if (error > 0) parts.push_back(error_text(error, static_cast<ErrorUnit>(unit)));
  }
  return parts.empty() ? "0" : join(parts, ", ");
}

}  // namespace halfpixel::golden
