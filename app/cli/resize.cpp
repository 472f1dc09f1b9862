#include "cli/resize.hpp"

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/run_files.hpp"

namespace halfpixel::cli {
namespace {

batch::Settings settings_of(const Arguments& arguments) {
  RequestText text = arguments.request_text();
  for (const Option& option : batch::file_options()) {
    if (const auto value = arguments.value(option.name)) text.own.emplace(option.name, *value);
  }
  return batch::make_settings(std::move(text));
}

int run_resize(const Arguments& arguments) {
  batch::Settings settings = settings_of(arguments);
  std::vector<std::string> names = arguments.values("INPUT");
  for (std::string& name : names) name = batch::under("", name);
  batch::Work work{.is_command_line = true};
  const std::vector<batch::Match> inputs = inputs_of(names, work.notes);
  const bool several = inputs.size() > 1 || inputs[0].path != names[0];
  batch::add_tasks(work, inputs, several, "", *arguments.value("output"), std::move(settings));
  return run_files(std::move(work), arguments, several);
}

}  // namespace

void check_resize_flags(const Arguments& arguments) { settings_of(arguments); }

Command resize_command() {
  std::vector<Flag> flags = with_run_flags(
      {{.name = "INPUT",
        .help = "Images or .npy arrays, folders of them, quoted patterns, or - for standard input",
        .required = true,
        .repeats = true},
       {.name = "output",
        .placeholder = "OUTPUT",
        .help = "A file, a folder, a pattern such as 'small/{stem}.png', or -",
        .required = true,
        .letter = 'o'}});
  for (const Option& option : batch::file_options()) {
    flags.push_back(
        flag_of(option, std::ranges::count(dataset::options(), option.name, &Option::name) != 0
                            ? "Masks and annotations"
                            : "Files"));
    if (option.name == "quality") flags.back().letter = 'q';
  }
  flags.push_back(then_flag());
  using enum Option::Group;
  return {.name = "resize",
          .summary = "Resize images and tensors",
          .examples =
              {"resize cat.jpg -o small.png --size 320x240",
               "resize photos/*.jpg -o small/ --fit 1024 --no-enlarge -q 85",
               "resize cat.jpg -o x.npy --preset imagenet",
               "resize cat.jpg -o x.npy --size 224x224 --like pillow:bicubic",
               "resize logits.npy -o full.npy --layout NCHW --size 513x513 --mode linear",
               "resize images -o small/ --fit 640 --mask masks --mask-output small_masks/",
               "resize images -o small/ --fit 640 --annotations a.json --annotations-output b.json",
               "resize cat.jpg -o x.npy --crop square --then --size 224x224 --divide 255"},
          .flags = with_request_flags(std::move(flags), {geometry, method, preprocessing}),
          .run = run_resize};
}

}  // namespace halfpixel::cli
