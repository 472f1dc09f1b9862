#pragma once

#include <functional>
#include <optional>

#include "engine/stage.hpp"
#include "engine/views.hpp"
#include "kernels/kernel.hpp"

namespace halfpixel {

/// Steps that have schedules of their own within them.
class Composite {
 public:
  virtual ~Composite() = default;
  virtual void add_names(std::vector<std::string>& names) const = 0;
  [[nodiscard]] virtual double work() const = 0;
  virtual void run(const View& input, const MutableView& output, int threads) const = 0;
};

/// A recipe's steps, fused into as few stages as the kernels allow. It gives the same bytes as
/// `run_reference` on that recipe.
class Schedule {
 public:
  /// A Stream needs `keeps_steps`, which costs a copy of the tables.
  explicit Schedule(const Recipe& recipe, bool keeps_steps = false);

  [[nodiscard]] std::vector<std::string> kernels() const;
  [[nodiscard]] double work() const { return work_; }
  /// More threads than this would cost more to wake than they save.
  [[nodiscard]] int useful_threads() const;
  /// The bytes of the largest result between two stages that is held whole.
  [[nodiscard]] std::int64_t largest_stored() const;

  /// Takes the place of the first stages, and so of the input's samples.
  struct Opening {
    std::ptrdiff_t stages;
    std::function<void(const MutableView& result)> run;
  };
  /// The views have the recipe's input and output types, and do not overlap.
  void run(const View& input, const MutableView& output, int threads,
           const Opening* opening = nullptr) const;

 private:
  friend class Stream;

  /// A step that reads and writes whole, dense tensors.
  struct Whole {
    Step step;
    WholeKernel kernel;
  };

  struct Entry {
    /// They lead to `input`.
    std::vector<Seeing> views;
    TensorType input;
    /// One of these three.
    StagePtr stage;
    std::optional<Whole> whole;
    std::shared_ptr<const Composite> composite;
    TensorType output;
    /// The next stage reads the output through a Feed.
    bool feeds_next = false;
    /// Whole steps that then change the output where it lies.
    std::vector<Whole> touches;
    /// Empty unless the schedule keeps them.
    std::vector<Step> steps;
  };

  /// Makes a step one of the last entry's touches, if it can be one and is no better fed.
  bool add_touch(const Step& step);
  static void run_stages(std::span<const Entry> chain, const View& input, const MutableView& output,
                         Share share);

  std::vector<Entry> entries_;
  std::vector<Seeing> last_views_;
  /// About one for each product on a vector kernel.
  double work_ = 0;
};

}  // namespace halfpixel
