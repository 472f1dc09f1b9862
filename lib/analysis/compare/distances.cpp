#include "analysis/compare/distances.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/measure/planes.hpp"
#include "core/parallel.hpp"
#include "halfpixel/diff.hpp"

namespace halfpixel::compare {
namespace {

/// Short enough that a run of every tensor stays in the cache while all the pairs are formed.
constexpr std::int64_t run_length = 2048;

std::vector<double> run_of(const Tensor& tensor, std::int64_t start) {
  if (start >= tensor.size()) return {};
  const View run{tensor.data() + (start * size_of(tensor.dtype())),
                 tensor.dtype(),
                 {std::min(run_length, tensor.size() - start)}};
  return Planes(run, "W").grid(0).values;
}

double raised(double largest, const std::vector<double>& a, const std::vector<double>& b) {
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double distance = std::abs(b[k] - a[k]);
    if (distance <= largest) continue;
    if (!std::isnan(distance)) {
      largest = distance;
    } else if (std::isnan(a[k]) != std::isnan(b[k])) {
      largest = std::numeric_limits<double>::infinity();
    }
  }
  return largest;
}

}  // namespace

Distances largest_differences(std::span<const Tensor* const> tensors, int threads) {
  const std::size_t count = tensors.size();
  std::int64_t longest = 0;
  for (const Tensor* tensor : tensors) longest = std::max(longest, tensor->size());
  const auto alike = [&](std::size_t i, std::size_t j) {
    return tensors[i]->shape() == tensors[j]->shape();
  };
  const auto is_wide = [&](std::size_t i) { return tensors[i]->dtype() == DType::int64; };

  Distances all(count, std::vector<double>(count));
  std::vector<Distances> shares(available_threads(threads), all);
  run_in_parallel(static_cast<int>(shares.size()), [&](Share share) {
    Distances& own = shares[share.part];
    std::vector<std::vector<double>> runs(count);
    for (std::int64_t start = share.part * run_length; start < longest;
         start += share.parts * run_length) {
      for (std::size_t i = 0; i < count; ++i) {
        runs[i] = run_of(*tensors[i], start);
        for (std::size_t j = 0; j < i; ++j) {
          if (alike(i, j)) own[i][j] = raised(own[i][j], runs[i], runs[j]);
        }
      }
    }
  });
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      for (const Distances& share : shares) all[i][j] = std::max(all[i][j], share[i][j]);
      if (!alike(i, j)) all[i][j] = std::numeric_limits<double>::quiet_NaN();
      // The doubles above round large neighbours together.
      if (all[i][j] == 0 && (is_wide(i) || is_wide(j))) {
        all[i][j] = measure(tensors[i]->view(), tensors[j]->view()).max_abs;
      }
      all[j][i] = all[i][j];
    }
  }
  return all;
}

}  // namespace halfpixel::compare
