#include "python/running.hpp"

#include <atomic>
#include <chrono>
#include <deque>
#include <thread>

#include "core/limits.hpp"
#include "io/about.hpp"
#include "io/side_by_side.hpp"
#include "plan/check_view.hpp"
#include "python/inputs.hpp"

namespace halfpixel::python {
namespace {

namespace nb = nanobind;

Input::Opened open_without_gil(const Input& input) {
  const nb::gil_scoped_release released;
  return Input::Opened(input);
}

nb::object named_outputs(const Plan& plan, const nb::object& result) {
  nb::dict outputs;
  outputs[plan.output_name().c_str()] = result;
  plan.write_further_outputs([&](const std::string& name, const TensorType& type) {
    const nb::object array = new_array(type.shape, type.dtype);
    outputs[name.c_str()] = array;
    return Buffer(array).view();
  });
  return outputs;
}

nb::object run_one(const nb::tuple& source, nb::object out, int threads, std::int64_t max_bytes,
                   bool by_name) {
  const ByteLimit limit(max_bytes);
  const Input input(source);
  Input::Opened opened = open_without_gil(input);
  if (out.is_none()) out = new_array(opened.plan().output_shape(), opened.plan().output_dtype());
  const Buffer output(out);
  {
    const nb::gil_scoped_release released;
    opened.run(output.view(), threads);
  }
  return by_name ? named_outputs(opened.plan(), out) : out;
}

nb::dict to_dict(const Mapping::Axes& axes) {
  nb::dict result;
  for (const auto& [name, affine] : {std::pair{"x", axes.x}, {"y", axes.y}, {"z", axes.z}}) {
    nb::dict axis;
    axis["scale"] = affine.scale;
    axis["offset"] = affine.offset;
    if (axes.swaps_xy && *name != 'z') axis["from"] = *name == 'x' ? "y" : "x";
    result[name] = axis;
  }
  return result;
}

nb::dict mapping_of(const nb::tuple& source, std::int64_t max_bytes) {
  const ByteLimit limit(max_bytes);
  const Input input(source);
  const Mapping both = open_without_gil(input).mapping();
  nb::dict result;
  result["forward"] = to_dict(both.forward);
  result["inverse"] = to_dict(both.inverse);
  return result;
}

class Batch {
 public:
  Batch(const nb::list& sources, int threads) : threads_(threads), loose_(sources.size()) {
    for (const nb::handle source : sources) {
      Input& input = inputs_.emplace_back(nb::cast<nb::tuple>(source));
      if (input.name().empty()) input.call(concat("inputs[", inputs_.size() - 1, "]"));
    }
  }

  /// Each result with its further outputs.
  nb::list by_name() {
    std::vector<std::optional<Plan>> plans(inputs_.size());
    for_each([&](std::size_t k, Input::Opened& opened, int threads) {
      run_loose(k, opened, threads);
      plans[k] = opened.plan();
    });
    nb::list results;
    for (std::size_t k = 0; k < plans.size(); ++k)
      results.append(named_outputs(*plans[k], take(k)));
    return results;
  }

  /// One array, or a list if the results differ in shape or type and there is no `out`.
  nb::object stacked(nb::object out) {
    const io::Stacking stacking(open_without_gil(inputs_[0]).plan(), inputs_.size());
    const TensorType& type = stacking.type();
    const bool must_agree = !out.is_none();
    // Whether they agree shows only as they are read, so the stack is made in that hope.
    if (!must_agree && is_worth_making(stacking)) out = new_array(type.shape, type.dtype);
    std::optional<Buffer> stack;
    if (!out.is_none()) check_view("output", stack.emplace(out).view(), type.dtype, type.shape);
    std::atomic<bool> all_agree = true;
    for_each([&](std::size_t k, Input::Opened& opened, int threads) {
      if (must_agree) io::about(inputs_[k].name(), [&] { stacking.check(opened.plan()); });
      if (stack && stacking.takes(opened.plan()))
        return opened.run(stacking.place(stack->view(), k), threads);
      all_agree = false;
      run_loose(k, opened, threads);
    });
    if (all_agree) return out;
    nb::list results;
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
      if (!loose_[k]) loose_[k].emplace(stacking.place(stack->view(), k));
      results.append(take(k));
    }
    return results;
  }

 private:
  /// Past the limit, the headers are read first: the batch is refused only if it is one array.
  bool is_worth_making(const io::Stacking& stacking) {
    const TensorType& type = stacking.type();
    if (element_count(type.shape) * size_of(type.dtype) <= ByteLimit::current()) return true;
    std::atomic<bool> all_agree = true;
    for_each([&](std::size_t, const Input::Opened& opened, int) {
      if (!stacking.takes(opened.plan())) all_agree = false;
    });
    if (all_agree) check_limit("the batch", type.dtype, type.shape, ByteLimit::current());
    return false;
  }

  /// Without the GIL, which the calling thread takes back now and then to heed Ctrl-C.
  void for_each(const std::function<void(std::size_t, Input::Opened&, int threads)>& work) const {
    using Clock = std::chrono::steady_clock;
    const std::thread::id caller = std::this_thread::get_id();
    Clock::time_point heeded = Clock::now();
    const nb::gil_scoped_release released;
    io::for_each_input(inputs_.size(), threads_, [&](std::size_t k, int threads) {
      if (std::this_thread::get_id() == caller &&
          Clock::now() - heeded > std::chrono::milliseconds(200)) {
        const nb::gil_scoped_acquire acquired;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        heeded = Clock::now();
      }
      Input::Opened opened(inputs_[k]);
      work(k, opened, threads);
    });
  }

  void run_loose(std::size_t k, Input::Opened& opened, int threads) {
    const Plan& plan = opened.plan();
    opened.run(loose_[k].emplace(plan.output_dtype(), plan.output_shape()).mutable_view(), threads);
  }

  nb::object take(std::size_t k) { return to_array(*std::exchange(loose_[k], std::nullopt)); }

  int threads_;
  std::deque<Input> inputs_;
  /// The results that are in no stack.
  std::vector<std::optional<Tensor>> loose_;
};

nb::object run_batch(const nb::list& sources, nb::object out, int threads, std::int64_t max_bytes,
                     bool by_name) {
  const ByteLimit limit(max_bytes);
  Batch batch(sources, threads);
  return by_name || nb::len(sources) == 0 ? batch.by_name() : batch.stacked(std::move(out));
}

}  // namespace

void define_running(nb::module_& module) {
  module.def("run", run_one, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  module.def("batch", run_batch, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  module.def("mapping", mapping_of);
}

}  // namespace halfpixel::python
