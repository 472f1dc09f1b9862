#include "batch/companions.hpp"

#include <algorithm>
#include <filesystem>

#include "dataset/mask_file.hpp"
#include "io/about.hpp"

namespace halfpixel::batch {
namespace {

bool names_folder(const std::string& path) {
  std::error_code ignored;
  return path.ends_with('/') || std::filesystem::is_directory(path, ignored);
}

bool has_placeholder(const std::string& pattern) { return pattern.find('{') != std::string::npos; }

bool names_text_file(const std::string& path) { return lower_case(path).ends_with(".txt"); }

std::string folder_part(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// As in 'masks/**/*.png', where the stars can only mean what they match in the picture's name.
std::string without_stars(std::string pattern) {
  for (const auto& [stars, word] : {std::pair("**", "{dir}"), std::pair("*", "{stem}")}) {
    if (const std::size_t at = pattern.rfind(stars); at != std::string::npos)
      pattern.replace(at, std::string_view(stars).size(), word);
  }
  return pattern;
}

void check_is_there(const std::string& path) {
  std::error_code ignored;
  if (!path.empty() && !std::filesystem::exists(path, ignored))
    fail(path, ": there is no such file or folder");
}

}  // namespace

Companions::Companions(const dataset::Options& options, std::string base,
                       const std::vector<Match>& inputs)
    : base_(std::move(base)), count_(inputs.size()) {
  if (!options.is_used()) return;
  if (std::ranges::count(inputs, "-", &Match::path) != 0)
    fail("standard input has no name to find its mask or annotations by");
  if (!options.annotations.empty()) settle_annotations(options);
  if (options.mask.empty()) return;
  settle_masks(options);
  for (const Match& input : inputs) pictures_.insert(place_of(input.path));
  for (const Match& input : inputs) {
    std::string mask = place_of(mask_of(input));
    if (mask != place_of(input.path)) masks_.insert(std::move(mask));
  }
}

std::string Companions::pattern_of(std::string given, std::string_view name, bool is_file) const {
  given = without_stars(std::move(given));
  if (names_folder(under(base_, given)) || !(is_file || has_placeholder(given)))
    given = concat(folder_pattern(given), name);
  if (!has_placeholder(given) && count_ > 1) {
    fail(given, ": is one file, for ", count_, " inputs; give a folder, or a pattern with {stem}");
  }
  output_for(given, {"input"});
  return given;
}

void Companions::settle_masks(const dataset::Options& options) {
  given_mask_ = {options.mask, options.mask_output};
  const auto pattern = [&](const std::string& given) {
    return pattern_of(given, "{stem}.", io::format_by_extension(given).has_value());
  };
  io::about("--mask", [&] {
    mask_.input = pattern(options.mask);
    check_is_there(under(base_, fixed_folder_of(mask_.input)));
  });
  io::about("--mask-output", [&] {
    mask_.output = pattern(options.mask_output);
    if (mask_.output.ends_with('.') || mask_.output.ends_with('}')) return;
    io::about(mask_.output, [&] { dataset::mask_format_of(mask_.output); });
  });
}

void Companions::settle_annotations(const dataset::Options& options) {
  const std::string input = under(base_, options.annotations);
  if (files::status_of(input) && !names_text_file(input)) {
    std::string output = under(base_, options.annotations_output);
    if (names_folder(output)) output = output / std::filesystem::path(input).filename();
    coco_ = {input, output};
    return;
  }
  given_labels_ = {options.annotations, options.annotations_output};
  const auto pattern = [&](const std::string& given) {
    return pattern_of(given, "{stem}.txt", names_text_file(given));
  };
  io::about("--annotations", [&] {
    if (!has_wildcards(input)) check_is_there(input);
    labels_.input = pattern(options.annotations);
    if (lower_case(labels_.input).ends_with(".json"))
      fail("a COCO file is named in full, and holds all the pictures");
  });
  io::about("--annotations-output", [&] {
    if (lower_case(options.annotations_output).ends_with(".json"))
      fail("YOLO's text files stay text files, so give a folder");
    labels_.output = pattern(options.annotations_output);
  });
  label_folders_.emplace(under(base_, fixed_folder_of(labels_.input)),
                         under(base_, fixed_folder_of(labels_.output)));
}

std::vector<std::string> Companions::output_folders() const {
  if (!has_placeholder(mask_.output)) return {};
  return {under(base_, fixed_folder_of(mask_.output))};
}

std::string Companions::place_of(const std::string& path) {
  return places_.folder_of(path) + path.substr(path.rfind('/') + 1);
}

bool Companions::is_mask(const Match& input) {
  return !masks_.empty() && masks_.contains(place_of(input.path));
}

std::string Companions::mask_of(const Match& input) {
  std::string path = under(base_, output_for(mask_.input, input));
  if (!mask_.input.ends_with('.')) return path;
  for (const std::string_view extension :
       split("png,tif,tiff,npy,nii.gz,nii,bmp,gif,pgm,pbm,ppm,webp,tga,npz,jpg,jpeg", ',')) {
    for (std::string mask : {concat(path, extension), path + upper_case(extension)}) {
      if (!files::status_of(mask)) continue;
      // Beside its mask, a photo must not be taken for the mask's own.
      const bool is_photo = extension.starts_with("jp") && pictures_.contains(place_of(mask));
      if (!is_photo && place_of(mask) != place_of(input.path)) return mask;
    }
  }
  // It is missing, and the message should name a file that the user would expect.
  const std::string own = lower_case(io::extension_of(input.path));
  const bool keeps_own = own.starts_with("nii") && place_of(path + own) != place_of(input.path);
  return path + (keeps_own ? own : "png");
}

void Companions::add_to(Task& task, const Match& input) {
  if (!mask_.input.empty()) {
    task.mask = {mask_of(input), under(base_, output_for(mask_.output, input))};
    if (mask_.output.ends_with('.')) {
      const std::string own = lower_case(io::extension_of(task.mask.input));
      const bool suits = std::ranges::count(io::output_format_words(), own) != 0 &&
                         io::parse_output_format(own).is_lossless({});
      task.mask.output += suits ? own : "png";
    }
  }
  if (labels_.input.empty()) return;
  task.labels = {under(base_, output_for(labels_.input, input)),
                 under(base_, output_for(labels_.output, input))};
  label_folders_.emplace(folder_part(task.labels.input), folder_part(task.labels.output));
}

void Companions::add_to(Job& job) const {
  job.outputs[mask_part] = {given_mask_.output, has_placeholder(mask_.output)};
  job.outputs[labels_part] = {given_labels_.output, has_placeholder(labels_.output)};
  job.coco = coco_;
  if (!has_placeholder(labels_.output)) return;
  for (const auto& [from, to] : label_folders_) {
    if (files::status_of(from + "classes.txt"))
      job.class_lists.push_back({from + "classes.txt", to + "classes.txt"});
  }
}

}  // namespace halfpixel::batch
