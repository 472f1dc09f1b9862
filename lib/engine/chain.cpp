#include "engine/chain.hpp"

#include <algorithm>
#include <numeric>

namespace halfpixel {

std::optional<Chain> Chain::make(std::span<const Step> steps, Rows input) {
  Chain chain;
  for (const Step& step : steps) {
    // Within a row, another shape changes nothing.
    if (std::holds_alternative<Reshape>(step)) {
      input.type = type_after(step, input.type);
      continue;
    }
    LineKernelPtr kernel = make_line_kernel(step, input);
    if (!kernel) return std::nullopt;
    const LineKernel::Traits& traits = kernel->traits();
    const std::int64_t row_bytes = input.samples() * size_of(input.type.dtype);
    const std::int64_t lines = row_bytes / traits.input_bytes;
    if (lines < 4 * traits.batch) {
      chain.batch_ = std::max(chain.batch_, traits.batch / std::gcd(traits.batch, lines));
    }
    if (!chain.empty()) chain.row_stride_ = std::max(chain.row_stride_, padded_row(row_bytes));
    chain.kernel_scratch_ = std::max(chain.kernel_scratch_, padded_row(traits.scratch_bytes));
    chain.links_.push_back({std::move(kernel), lines});
    input.type = type_after(step, input.type);
  }
  return chain;
}

std::int64_t Chain::scratch_bytes(std::int64_t rows) const {
  return kernel_scratch_ + (2 * rows * row_stride_);
}

void Chain::add_names(std::vector<std::string>& names) const {
  for (const Link& link : links_) names.emplace_back(link.kernel->traits().name);
}

void Chain::run(const Batch& batch) const {
  const std::span<const Line> rows = batch.lines;
  std::byte* const scratch = batch.scratch;
  // Links write to two sets of rows in turn.
  const auto between = [&](std::size_t link, std::size_t row) {
    return scratch + kernel_scratch_ + (((link % 2 * rows.size()) + row) * row_stride_);
  };
  std::array<Line, largest_batch> lines;
  Upcoming unfetched = batch.upcoming;
  for (std::size_t link = 0; link < links_.size(); ++link) {
    const auto& [kernel, lines_per_row] = links_[link];
    const LineKernel::Traits& traits = kernel->traits();
    Upcoming upcoming = take_part(unfetched, links_.size() - link);
    std::int64_t calls = (std::ssize(rows) * lines_per_row + traits.batch - 1) / traits.batch;
    if (links_.size() == 1 && lines_per_row == 1) {
      for (std::size_t first = 0; first < rows.size(); first += traits.batch) {
        const std::size_t count = std::min<std::size_t>(traits.batch, rows.size() - first);
        kernel->run({rows.subspan(first, count), scratch, take_part(upcoming, calls--)});
      }
      return;
    }
    std::int64_t waiting = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::byte* const input = link == 0 ? rows[row].input : between(link - 1, row);
      std::byte* const output = link + 1 == links_.size() ? rows[row].output : between(link, row);
      for (std::int64_t line = 0; line < lines_per_row; ++line) {
        lines[waiting++] = {input + (line * traits.input_bytes),
                            output + (line * traits.output_bytes),
                            (rows[row].index * lines_per_row) + line};
        if (waiting < traits.batch) continue;
        kernel->run({std::span(lines).first(waiting), scratch, take_part(upcoming, calls--)});
        waiting = 0;
      }
    }
    if (waiting > 0) kernel->run({std::span(lines).first(waiting), scratch, upcoming});
  }
}

}  // namespace halfpixel
