#include "batch/resume.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/for_each.hpp"

namespace halfpixel::batch {
namespace {

std::int64_t little_endian(std::string_view bytes) {
  std::int64_t number = 0;
  for (const unsigned char byte : bytes | std::views::reverse) number = number * 256 + byte;
  return number;
}

/// Of an output whose header is right. Readers forgive a missing end marker, and decoding is slow,
/// so the usual formats are told by their end or their length.
bool is_whole(const std::string& path, io::Format format, std::int64_t max_bytes) {
  const std::int64_t bytes = files::status_of(path).value_or(files::Status{}).bytes;
  const io::ReadOptions options{.orient = false, .max_bytes = max_bytes};
  if (format == io::Format::png) return files::ends_with(path, "IEND\xae\x42\x60\x82");
  if (format == io::parse_output_format("jpg")) return files::ends_with(path, "\xff\xd9");
  if (format == io::parse_output_format("webp"))
    return bytes == 8 + little_endian(files::start_of(path, 8).substr(4));
  if (format == io::Format::npy) {
    const io::Header header = io::read_header(path, options);
    return bytes == 10 + little_endian(files::start_of(path, 10).substr(8)) +
                        element_count(header.shape) * size_of(header.dtype);
  }
  io::read_file(path, options);
  return true;
}

bool looks_finished(const Task& task) {
  const std::int64_t max_bytes = task.settings->max_bytes;
  const std::string& mask = task.mask.output;
  try {
    return fits_task(task) &&
           is_whole(task.output, output_format(*task.settings, task.output), max_bytes) &&
           (mask.empty() || is_whole(mask, io::output_format_of(mask), max_bytes));
  } catch (const Error&) {
    return false;
  }
}

Need need_by_record(const Task& task, Manifest::Entry entry) {
  if (entry == Manifest::Entry::current) return Need::nothing;
  return files::status_of(task.output) ? Need::checking : Need::making;
}

bool is_reproduced(const Task& task, int threads) {
  bool is_same = false;
  try {
    convert(task, threads,
            {.store = [&](const Products& products) { is_same = holds_products(task, products); }});
  } catch (const Error&) {
    return false;
  }
  return is_same;
}

/// No header shows the filter or the quality. But if runs with other settings came before or
/// after, the oldest output or the newest is theirs.
void try_settings(const std::vector<Task>& tasks, std::vector<Need>& needs, int threads) {
  std::map<std::string_view, std::vector<std::pair<std::int64_t, std::size_t>>> groups;
  for (std::size_t k = 0; k < tasks.size(); ++k) {
    if (needs[k] != Need::nothing) continue;
    groups[tasks[k].job->fingerprint].emplace_back(
        files::status_of(tasks[k].output).value_or(files::Status{}).modified, k);
  }
  for (const auto& [fingerprint, group] : groups) {
    const auto [oldest, newest] = std::ranges::minmax(group);
    if (group.size() > 2 && is_reproduced(tasks[oldest.second], threads) &&
        is_reproduced(tasks[newest.second], threads)) {
      continue;
    }
    for (const auto& [time, k] : group) needs[k] = Need::checking;
  }
}

}  // namespace

Need need_by_files(const Task& task) {
  Need need = Need::nothing;
  for (const TaskFile& file : files_of(task)) {
    const auto output = files::status_of(file.output);
    if (!output) return Need::making;
    // `looks_finished` makes a label file again, and so needs no times.
    if (file.part == labels_part) continue;
    const auto input = files::status_of(file.input);
    if (!input) return Need::checking;
    if (input->modified > output->modified) return Need::making;
    // An older file may have been moved into the input's place.
    if (input->changed > output->changed) need = Need::checking;
  }
  return looks_finished(task) ? need : Need::making;
}

std::vector<Need> needs_of(const std::vector<Task>& tasks, const Manifest* manifest,
                           bool may_decode, int threads) {
  std::vector<Need> needs(tasks.size());
  for_each_index(tasks.size(), threads, [&](std::size_t k) {
    needs[k] = manifest != nullptr ? need_by_record(tasks[k], manifest->entry_of(k))
                                   : need_by_files(tasks[k]);
  });
  if (manifest == nullptr && may_decode) try_settings(tasks, needs, threads);
  return needs;
}

}  // namespace halfpixel::batch
