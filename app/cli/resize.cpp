#include <filesystem>

#include "cli/commands.hpp"
#include "cli/run_files.hpp"
#include "core/text.hpp"

namespace halfpixel::cli {
namespace {

batch::Settings settings_of(const Arguments& arguments) {
  RequestText text = arguments.request_text();
  for (const Option& option : batch::file_options()) {
    if (const auto value = arguments.value(option.name)) text.own.emplace(option.name, *value);
  }
  return batch::make_settings(std::move(text));
}

/// In `--fill 1 2 3` the flag gets only 1, and the other files would be written with that.
void refuse_stray_value(const std::string& name) {
  std::error_code ignored;
  if (name == "-" || std::filesystem::exists(name, ignored)) return;
  if (name.empty()) fail("an input's name is empty");
  if (name.find_first_not_of("0123456789+-.,") == std::string::npos) {
    fail("'", name, "' is no file; join a flag's values without spaces, as in 1,2,3 or 640x480");
  }
  if (const std::string word = lower_case(name); word == "true" || word == "false") {
    fail("'", name, "' is no file; a switch takes no value, and has a --no- form");
  }
}

/// A plain name that leads nowhere is left to fail as a bad file, so that the others go on.
std::vector<batch::Match> inputs_of(const std::vector<std::string>& names,
                                    std::vector<std::string>& notes) {
  std::vector<batch::Match> inputs;
  for (const std::string& name : names) {
    std::error_code ignored;
    if (batch::has_wildcards(name) ||
        (name != "-" && std::filesystem::is_directory(name, ignored))) {
      for (batch::Match& match : batch::find_inputs("", name, notes))
        inputs.push_back(std::move(match));
    } else {
      refuse_stray_value(name);
      inputs.push_back(batch::literal_match(name));
    }
  }
  return inputs;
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
  for (const Option& option : batch::file_options()) flags.push_back(flag_of(option, "Files"));
  flags.push_back(then_flag());
  using enum Option::Group;
  return {.name = "resize",
          .summary = "Resize images and tensors",
          .examples = {"resize cat.jpg -o small.png --size 320x240",
                       "resize cat.jpg -o x.npy --size 224x224 --like pillow:bicubic",
                       "resize logits.npy -o full.npy --layout NCHW --size 513x513 --mode linear",
                       "resize cat.jpg -o x.npy --crop square --then --size 224x224 --divide 255",
                       "resize photos/*.jpg -o small/ --fit 1024x1024"},
          .flags = with_request_flags(std::move(flags), {geometry, method, preprocessing}),
          .run = run_resize};
}

}  // namespace halfpixel::cli
