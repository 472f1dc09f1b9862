#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "analysis/measure/wording.hpp"
#include "cli/commands.hpp"
#include "cli/imagined_input.hpp"
#include "core/text.hpp"
#include "json/diagnosis.hpp"
#include "plan/catalog.hpp"

namespace halfpixel::cli {
namespace {

std::string sizes_text(const Sizes& sizes) { return concat(sizes.from_size, " to ", sizes.size); }

std::string finding(const Translation& translation) {
  if (translation.profile.empty()) return translation.notes.front();
  if (const auto& example = translation.counterexample) {
    std::string text = concat("at ", sizes_text(example->sizes), ", values differ by up to ",
                              significant(example->max_abs, 2));
    if (example->max_shift < 0.005) return text;
    return concat(text, " and samples move by up to ",
                  counted(significant(example->max_shift, 2), "source pixel"));
  }
  if (translation.max_abs == 0) {
    if (translation.verdict == Translation::Verdict::rounding) {
      return "the same weights in other arithmetic; no value differed in the trials, but some may";
    }
    return is_float(translation.dtype) ? "no value differed in the trials"
                                       : "every element is equal";
  }
  return concat(translation.verdict == Translation::Verdict::rounding
                    ? "the same weights in other arithmetic; "
                    : "",
                "values differ by up to ", significant(translation.max_abs, 2));
}

void print(const Translation& translation) {
  const auto line = [](std::string_view label, const std::string& text) {
    std::cout << std::left << std::setw(10) << label << text << '\n';
  };
  std::cout << name_of(translation.verdict) << ": " << finding(translation) << "\n\n";
  line("From", translation.source);
  if (translation.profile.empty()) return;
  line(translation.verdict == Translation::Verdict::different ? "Closest" : "To",
       concat(translation.profile, " (", translation.evidence, ")"));
  line("Code", translation.code);
  if (!translation.agrees.empty()) line("Agrees", join(translation.agrees, "; "));
  line("Swept", concat(translation.dtype, " ", translation.layout, ": ", translation.swept));
  for (const std::string& note : translation.notes) line("Note", note);
}

void print(const std::vector<Translation>& table) {
  std::cout << "From " << table.front().source << ", in " << name_of(table.front().dtype) << "\n\n";
  for (const Translation& row : table) {
    std::string text = row.profile.empty() ? row.notes.front() : row.profile;
    if (!row.agrees.empty()) text += concat("  (agrees ", join(row.agrees, "; "), ")");
    if (row.verdict == Translation::Verdict::rounding && row.max_abs > 0)
      text += concat("  (up to ", significant(row.max_abs, 2), ")");
    std::cout << std::left << std::setw(19) << row.framework << std::setw(11)
              << name_of(row.verdict) << text << '\n';
  }
  for (const Translation& row : table) {
    const std::string_view caveat = framework_info(row.framework).caveat;
    if (!row.profile.empty() && !caveat.empty())
      std::cout << '\n' << row.framework << ": " << caveat << ".\n";
  }
  std::cout << "\n--to FRAMEWORK gives the code, a counterexample and what was swept.\n";
}

int run_translate(const Arguments& arguments) {
  TranslateSource source = imagined_resize(arguments);
  source.request.like = profile_info(arguments.value("PROFILE").value()).text;
  const auto target = arguments.value("to");
  const auto show = [&](const auto& result) {
    if (arguments.json()) {
      std::cout << json::to_json(result).dump(2) << '\n';
    } else {
      print(result);
    }
  };
  if (!target) {
    show(translate_to_all(source, arguments.threads()));
    return exit_done;
  }
  const Translation translation = translate(source, *target, arguments.threads());
  show(translation);
  return translation.verdict == Translation::Verdict::different ? exit_differs : exit_done;
}

}  // namespace

Command translate_command() {
  std::vector<Flag> flags{{"PROFILE", "", "The resize to port, as --like takes it", true},
                          {"to", "FRAMEWORK", "Where to port it (default: a table of them all)"}};
  std::ranges::move(imagined_input_flags(), std::back_inserter(flags));
  flags.push_back(threads_flag());
  return {
      "translate",
      "Find what to write in another framework to get the same resize",
      {"translate torch:bicubic,antialias=true --to onnxruntime",
       "translate torch:bilinear,align_corners=true --to tflite --from-size 65x65 --size 513x513",
       "translate pillow:bicubic --dtype uint8"},
      with_request_flags(flags, {Option::Group::geometry}),
      run_translate};
}

}  // namespace halfpixel::cli
