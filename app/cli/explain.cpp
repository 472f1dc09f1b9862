#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "analysis/measure/imagined_input.hpp"
#include "analysis/measure/wording.hpp"
#include "batch/settings.hpp"
#include "cli/commands.hpp"
#include "cli/imagined_input.hpp"
#include "core/text.hpp"
#include "json/diagnosis.hpp"
#include "plan/reading.hpp"

namespace halfpixel::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string weights_text(const std::optional<OutputWeights>& output) {
  if (!output) return "no such output";
  // A long filter is shown around its peak.
  constexpr std::int64_t most_shown = 12;
  const std::vector<double>& weights = output->weights;
  const std::int64_t count = std::ssize(weights);
  const std::int64_t shown = std::min(count, most_shown);
  const std::int64_t peak = std::ranges::max_element(weights) - weights.begin();
  const auto first = std::clamp<std::int64_t>(peak - (shown / 2), 0, count - shown);
  std::vector<std::string> terms;
  if (first > 0) terms.push_back(concat("(", first, " more)"));
  for (std::int64_t k = first; k < first + shown; ++k) {
    terms.push_back(concat("[", output->indices[k], "] ", significant(weights[k], 4)));
  }
  if (first + shown < count) terms.push_back(concat("(", count - first - shown, " more)"));
  if (output->fill != 0) terms.push_back(concat("fill ", significant(output->fill, 4)));
  return terms.empty() ? "zero" : join(terms, "  ");
}

std::string shift_text(double shift) {
  if (std::abs(shift) < 0.005) return "none";
  return concat(std::round(std::abs(shift) * 100) / 100, " source pixels ",
                shift < 0 ? "before" : "after", " the outputs' centres");
}

void print(const Explanation& explanation, const TensorType& input) {
  std::cout << concat(explanation.profile, ": ", input.dtype, " ", input.shape, " to ",
                      explanation.dtype, " ", explanation.shape, "\n");
  for (const AxisExplanation& axis : explanation.axes) {
    std::cout << '\n'
              << axis.name << ": " << axis.input << " to " << axis.output << '\n'
              << "  output i samples at  " << axis.formula << '\n'
              << "  mean shift           " << shift_text(axis.mean_shift) << '\n';
    for (const OutputWeights& output : axis.outputs) {
      std::cout << "  output " << std::left << std::setw(14) << output.output
                << weights_text(output) << '\n';
    }
  }
  std::cout << (explanation.arithmetic.empty() ? "\nThe input is copied.\n" : "\nArithmetic:\n");
  for (const std::string& line : explanation.arithmetic) std::cout << "  " << line << '\n';
}

void print(const std::optional<Parting>& parting, const std::vector<Explanation>& both) {
  if (!parting) {
    std::cout << "\nThe two have the same weights everywhere; only their arithmetic can differ.\n";
    return;
  }
  std::cout << "\nThey first part at output "
            << (parting->first ? parting->first : parting->second)->output << " of "
            << parting->name << ":\n"
            << "  " << both[0].profile << "\n    " << weights_text(parting->first) << '\n'
            << "  " << both[1].profile << "\n    " << weights_text(parting->second) << '\n';
}

TensorType input_of(const TranslateSource& source, std::vector<Request>& requests) {
  if (source.from_size.has_value() != source.from_shape.empty()) {
    fail("give the input's size with either --from-size WxH or --from-shape");
  }
  if (!source.from_size) return {source.dtype, source.from_shape};
  const std::string layout = lower(requests[0]).input.layout;
  for (Request& request : requests) request.image = layout.empty();
  return {source.dtype,
          diagnosis::imagined_shape(*source.from_size, source.dtype, layout, requests)};
}

constexpr std::array model_options{"preset", "preprocessor"};

bool names_model(const Arguments& arguments) {
  return std::ranges::any_of(model_options,
                             [&](const char* name) { return arguments.value(name).has_value(); });
}

/// As `resize` would take the flags, with `like` as the profile. Here --dtype is the input's.
batch::Settings settings_of(const Arguments& arguments, const std::string& like) {
  RequestText text = arguments.request_text();
  text.own.erase("dtype");
  if (!like.empty()) text.own["like"] = like;
  for (const char* name : model_options) {
    if (const auto value = arguments.value(name)) text.own[name] = *value;
  }
  return batch::make_settings(std::move(text));
}

/// The flags with which `resize` does the same without the model.
std::vector<std::string> plain_flags(const batch::Settings& settings) {
  const Pipeline pipeline = lower(settings.request);
  std::vector<std::string> words;
  if (settings.reader != default_reader(pipeline)) words = {"--reader", settings.reader};
  if (settings.draft) words.emplace_back("--draft");
  std::ranges::copy(arguments_of(pipeline), std::back_inserter(words));
  return words;
}

int run_explain(const Arguments& arguments) {
  std::vector<std::string> profiles = arguments.values("like");
  if (profiles.size() > 2) fail("--like is given ", profiles.size(), " times; give one or two");
  if (profiles.empty()) profiles.emplace_back();
  TranslateSource source = imagined_resize(arguments);
  std::vector<Request> requests;
  requests.reserve(profiles.size());
  for (const std::string& like : profiles) requests.push_back(settings_of(arguments, like).request);

  std::vector<std::string> flags;
  if (names_model(arguments)) {
    flags = plain_flags(settings_of(arguments, profiles[0]));
    source.dtype = dtype_of(arguments, DType::uint8);
    const bool has_input = source.from_size || !source.from_shape.empty();
    if (!arguments.json()) std::cout << join(flags, " ") << (has_input ? "\n\n" : "\n");
    if (!has_input && arguments.json()) std::cout << Json{{"args", flags}}.dump(2) << '\n';
    if (!has_input) return exit_done;
  }
  const TensorType input = input_of(source, requests);

  std::vector<std::int64_t> outputs;
  if (const auto text = arguments.value("at")) {
    for (const auto piece : split(*text, ',')) {
      outputs.push_back(io::about("--at", [&] { return parse_integer(piece); }));
    }
  }
  std::vector<Explanation> all;
  all.reserve(requests.size());
  for (const Request& request : requests) {
    all.push_back(explain(request, input.shape, input.dtype, outputs));
  }
  const auto parting = all.size() == 2
                           ? first_parting(requests[0], requests[1], input.shape, input.dtype)
                           : std::nullopt;
  if (arguments.json()) {
    auto result = json::to_json(all[0]);
    if (!flags.empty()) result["args"] = flags;
    if (all.size() == 2) {
      result["second"] = json::to_json(all[1]);
      result["parting"] = parting ? json::to_json(*parting) : nullptr;
    }
    std::cout << result.dump(2) << '\n';
    return exit_done;
  }
  print(all[0], input);
  if (all.size() == 2) {
    std::cout << '\n';
    print(all[1], input);
    print(parting, all);
  }
  return exit_done;
}

}  // namespace

Command explain_command() {
  std::vector<Flag> flags = imagined_input_flags();
  flags.push_back({"at", "I[,I...]", "The outputs to show on each axis; -1 is the last"});
  flags = with_request_flags(flags, {Option::Group::geometry, Option::Group::method});
  for (const Flag& flag : with_request_flags({}, {Option::Group::preprocessing})) {
    if (flag.name != "dtype") flags.push_back(flag);
  }
  flags.push_back(then_flag());
  for (const char* name : model_options)
    flags.push_back(
        flag_of(*std::ranges::find(batch::file_options(), name, &Option::name), "Preprocessing"));
  Flag& like = *std::ranges::find(flags, "like", &Flag::name);
  like.repeats = true;
  like.help += "; give two to compare them";
  return {"explain",
          "Show which source samples and weights make each output, or a preset as flags",
          {"explain --preset ultralytics,size=320",
           "explain --from-size 512x512 --size 224x224 --like opencv:nearest",
           "explain --from-size 10x10 --size 5x5 --like pillow:bilinear --like opencv:linear",
           "explain --from-shape 1,21,65,65 --scale 8 --layout NCHW --mode linear --at 0,4,-1"},
          flags,
          run_explain};
}

}  // namespace halfpixel::cli
