#include "batch/job_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/nesting.hpp"
#include "core/synonyms.hpp"
#include "io/about.hpp"
#include "pipeline/options.hpp"
#include "plan/spelling.hpp"

namespace halfpixel::batch {
namespace {

using Json = nlohmann::ordered_json;
using Text = std::string_view;
using Kind = Option::Kind;

std::string key_of(Text flag) {
  std::string key(flag);
  std::ranges::replace(key, '-', '_');
  return key;
}

std::vector<Option> job_options() {
  std::vector<Option> options{
      {"input", {}, Kind::text, "", "A file, a folder, or a pattern with *, **, ?, [abc] or {a,b}"},
      {"output",
       {},
       Kind::text,
       "",
       "A file, a folder, or a pattern with {dir}, {stem}, {ext} and {name}"},
      {"threads", {}, Kind::integer, "", "Threads for the whole run; the least of all jobs holds"},
      {"no-orient", {}, Kind::toggle, "", "The opposite of orient"},
      {"no-antialias", {}, Kind::toggle, "", "The opposite of antialias"},
      {"no-enlarge", {}, Kind::toggle, "", "A smaller input keeps its size"}};
  for (const auto table : {file_options(), request_options(), shorthand_options()})
    options.insert(options.end(), table.begin(), table.end());
  return options;
}

Json parse(const std::string& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    fail("is UTF-16; save it as UTF-8");
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    limit_nesting(depth);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key &&
        !keys.back().insert(key_of(value.get<std::string>())).second) {
      fail("the key ", value.dump(), " is given twice");
    }
    return event != Json::parse_event_t::object_end;
  };
  try {
    // With a callback, the parser goes over a whole list after each object in it. So the watched
    // pass drops its objects.
    std::ignore = Json::parse(text, watch, true, true);
    return Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& error) {
    const Text message = error.what();
    const bool after_comma = message.find("object key - unexpected '}'") != Text::npos ||
                             message.find("value - unexpected ']'") != Text::npos;
    fail(message.substr(message.find("] ") + 2),
         after_comma ? "; JSON allows no comma after the last item" : "");
  }
}

[[noreturn]] void refuse_type(Text expected, const Json& value) {
  fail("expected ", expected, ", not ",
       value.is_object() ? "an object" : value.dump().substr(0, 60));
}

std::string number_text(const Json& value, bool whole, Text expected) {
  if (!value.is_number()) refuse_type(expected, value);
  if (value.is_number_integer()) return value.dump();
  const auto number = value.get<double>();
  if (whole && number != std::trunc(number)) refuse_type(expected, value);
  return whole && std::abs(number) < 0x1p53 ? to_text(static_cast<std::int64_t>(number))
                                            : to_text(number);
}

/// Text that may be one whole number, such as the side of a square.
bool takes_count(const Option& option) {
  return option.kind == Kind::text && (option.placeholder.starts_with("WxH") ||
                                       option.name == "patches" || option.name == "max-bytes");
}

/// The value as the flag would have it. A list may also be a string, as on the command line.
std::string value_text(const Option& option, const Json& value) {
  const bool whole = option.kind == Kind::integer || option.kind == Kind::integers;
  switch (option.kind) {
    case Kind::text:
      if (takes_count(option) && value.is_number())
        return option.name == "max-bytes" ? value.dump()
                                          : number_text(value, true, "a whole number");
      if (!value.is_string())
        refuse_type(
            option.placeholder == "WxH" ? "a string such as \"640x480\", width first" : "a string",
            value);
      if (value.get<std::string>().find('\0') != Text::npos)
        refuse_type("a string without NUL", value);
      return value.get<std::string>();
    case Kind::toggle:
      if (!value.is_boolean()) refuse_type("true or false", value);
      return value.dump();
    case Kind::integer:
    case Kind::number: return number_text(value, whole, whole ? "a whole number" : "a number");
    default: break;
  }
  if (value.is_string()) return value.get<std::string>();
  const Text expected = whole ? "a list of whole numbers" : "a number or a list of numbers";
  if (!value.is_array()) return number_text(value, whole, expected);
  if (value.empty()) refuse_type(expected, value);
  std::vector<std::string> numbers;
  for (const Json& item : value) numbers.push_back(number_text(item, whole, expected));
  return join(numbers, ",");
}

void check_key(const std::string& key, std::span<const Text> known) {
  if (std::ranges::count(known, key) == 0) fail(unknown_word("key", key, known));
}

/// Whether a step may have it.
bool is_step_option(const Option& option) {
  return find_typed_option(option.name.substr(option.name.starts_with("no-") ? 3 : 0)) != nullptr;
}

class Reader {
 public:
  explicit Reader(std::string base) : base_(std::move(base)) {
    for (const Option& option : options_) keys_.push_back(key_of(option.name));
  }

  /// The entry's keys over `base`. A null takes one of those away.
  [[nodiscard]] RequestText text_of(const std::string& place, const Json& entry,
                                    RequestText base) const {
    RequestText text{values_of(place, entry, base.own, false)};
    const bool has_steps = entry.contains("steps");
    if (has_steps && !entry["steps"].is_null()) text.steps = steps_of(place, entry["steps"]);
    drop_overruled_as_typed(base.own, text);
    if (!has_steps && !replaces_steps(text.own)) text.steps = std::move(base.steps);
    text.own.merge(base.own);
    return text;
  }

  void add_job(Work& work, const std::string& place, RequestText text) const {
    OptionValues& values = text.own;
    for (const char* key : {"input", "output"}) {
      if (!values.contains(key)) fail(place, ": the key '", key, "' is missing");
      if (values[key] == "-") fail(place, ".", key, ": a job takes files, not '-'");
    }
    const std::string input = values.extract("input").mapped();
    const std::string output = values.extract("output").mapped();
    if (const auto given = values.extract("threads")) {
      const int threads = parse_threads(given.mapped());
      if (threads != 0 && (work.threads == 0 || threads < work.threads)) work.threads = threads;
    }
    Settings settings = io::about(place, [&] {
      try {
        return make_settings(text);
      } catch (const Error& error) {
        fail(with_keys(error));
      }
    });
    const auto inputs =
        io::about(place + ".input", [&] { return find_inputs(base_, input, work.notes); });
    const bool several = inputs[0].path != under(base_, input);
    try {
      add_tasks(work, inputs, several, base_, output, std::move(settings));
    } catch (const Error& error) {
      // A message that is not about the output starts with its own key.
      const bool has_key = Text(error.what()).starts_with("--");
      fail(place, has_key ? "." : ".output: ", with_keys(error));
    }
  }

 private:
  /// A job's own geometry takes the place of a default list, as it does of a default geometry.
  static bool replaces_steps(const OptionValues& own) {
    OptionValues geometry{{"size", ""}};
    drop_overruled_as_typed(geometry, {own});
    return geometry.empty();
  }

  [[nodiscard]] std::vector<OptionValues> steps_of(const std::string& place,
                                                   const Json& list) const {
    if (!list.is_array() || list.empty())
      io::about(place + ".steps", [&] { refuse_type("a list of objects", list); });
    std::vector<OptionValues> steps;
    OptionValues none;
    for (const Json& entry : list)
      steps.push_back(values_of(concat(place, ".steps[", steps.size(), "]"), entry, none, true));
    return steps;
  }

  /// Takes each key that the entry has out of `base`.
  [[nodiscard]] OptionValues values_of(const std::string& place, const Json& entry,
                                       OptionValues& base, bool is_step) const {
    io::about(place, [&] {
      if (!entry.is_object()) refuse_type("an object", entry);
    });
    OptionValues own;
    std::set<std::string> meanings;
    for (const auto& item : entry.items()) {
      const std::string key = key_of(item.key());
      const std::string meaning = key_of(plain_name(key));
      if (!meanings.insert(meaning).second) fail(place, ": '", meaning, "' is given twice");
      if (key == "steps" && is_step) fail(place, ": a step cannot hold further steps");
      if (key == "steps") continue;
      const auto found = std::ranges::find(keys_, meaning);
      if (found == keys_.end()) io::about(place, [&] { refuse_key(item.key()); });
      const Option& option = options_[found - keys_.begin()];
      if (is_step && !is_step_option(option))
        fail(place, ": '", key, "' belongs to the whole job; put it beside 'steps'");
      const bool negates = option.name.starts_with("no-");
      const std::string name(option.name.substr(negates ? 3 : 0));
      base.erase(name);
      if (item.value().is_null()) continue;
      io::about(concat(place, ".", key), [&] {
        std::string text = value_text(option, item.value());
        if (negates) text = text == "true" ? "false" : "true";
        check_value(name, text);
        own[name] = name == "preprocessor" || name == "report" ? under(base_, text) : text;
      });
    }
    return own;
  }

  [[noreturn]] void refuse_key(const std::string& key) const {
    for (const Text flag : {"dry-run", "skip-existing", "shard", "manifest", "json"}) {
      if (key_of(key) == key_of(flag)) fail("'", key, "' is no key; give the command --", flag);
    }
    if (key == "resume") fail("'resume' is no key; give the command --resume");
    if (key == "then") fail("'then' is no key; \"steps\" is a list with an object for each group");
    std::vector<Text> known(keys_.begin(), keys_.end());
    known.emplace_back("steps");
    fail(unknown_word("key", key, known));
  }

  /// The place already names the key, so the flag is left out of the message.
  static void check_value(const std::string& name, const std::string& text) {
    if ((name == "output" || dataset::is_path_option(name)) && text.find('\\') != Text::npos)
      fail("/ separates folders, not \\");
    // What a shorthand means may depend on the other keys.
    if (name == "input" || name == "output" ||
        std::ranges::count(shorthand_options(), name, &Option::name) != 0)
      return;
    try {
      if (name == "threads") {
        parse_threads(text);
      } else {
        check_option(name, text);
      }
    } catch (const Error& error) {
      const Text message = error.what();
      fail(message.substr(message.find(": ") + 2));
    }
  }

  std::string base_;
  std::vector<Option> options_ = job_options();
  std::vector<std::string> keys_;
};

/// Matches an option's words in any letter case, and after a library's prefix. JSON Schema has no
/// flag for the former.
std::string pattern_of(const Option& option) {
  std::vector<std::string> words = words_for(option.choices);
  for (const Text word : shorthand_values(option.name)) words.emplace_back(word);
  std::string pattern = "(^|[._])(";
  for (const unsigned char letter : join(words, "|")) {
    if (std::isalpha(letter) != 0) {
      pattern += {'[', static_cast<char>(std::toupper(letter)), static_cast<char>(letter), ']'};
    } else {
      pattern += letter == '-' ? "[-_ ]" : to_text(static_cast<char>(letter));
    }
  }
  return pattern + ")$";
}

Json schema_of(const Option& option) {
  const bool whole = option.kind == Kind::integer || option.kind == Kind::integers;
  const char* const number = whole ? "integer" : "number";
  Json schema = Json::object();
  if (!option.help.empty()) schema["description"] = option.help;
  switch (option.kind) {
    case Kind::text: schema["type"] = Json::array({"string", "null"}); break;
    case Kind::toggle: schema["type"] = Json::array({"boolean", "null"}); break;
    case Kind::integer:
    case Kind::number: schema["type"] = Json::array({number, "null"}); break;
    default:
      schema["type"] = Json::array({"array", number, "string", "null"});
      schema["items"] = {{"type", number}};
  }
  if (takes_count(option)) schema["type"].push_back("integer");
  if (!option.choices.empty()) {
    // Editors offer the examples.
    schema["examples"] = option.choices;
    schema["pattern"] = pattern_of(option);
  }
  return schema;
}

}  // namespace

Work read_job_file(const std::string& path) {
  const std::string text = io::read_text(path);
  return io::about(io::input_name(path), [&] {
    const Json file = parse(text);
    if (!file.is_object()) refuse_type("an object with \"version\" and \"jobs\"", file);
    for (const auto& item : file.items())
      check_key(item.key(), std::to_array<Text>({"version", "defaults", "jobs", "$schema"}));
    if (file.contains("version") && file["version"] != 1)
      io::about("version", [&] { refuse_type("1", file["version"]); });
    if (!file.contains("jobs")) fail("the key 'jobs' is missing");
    const Json& jobs = file["jobs"];
    if (!jobs.is_array() || jobs.empty())
      io::about("jobs", [&] { refuse_type("a list of jobs", jobs); });

    const Reader reader(path.substr(0, path.rfind('/') + 1));
    const RequestText defaults =
        reader.text_of("defaults", file.value("defaults", Json::object()), {});
    Work work{.other_inputs = {path}};
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      const std::string place = concat("jobs[", k, "]");
      reader.add_job(work, place, reader.text_of(place, jobs[k], defaults));
    }
    return work;
  });
}

std::string job_schema() {
  Json schema = Json::parse(R"({
    "$schema": "http://json-schema.org/draft-07/schema#",
    "title": "A job file for halfpixel batch",
    "type": "object",
    "required": ["jobs"],
    "additionalProperties": false,
    "properties": {
      "$schema": {"type": "string"},
      "version": {"const": 1},
      "defaults": {"$ref": "#/definitions/job"},
      "jobs": {"type": "array", "minItems": 1, "items": {"$ref": "#/definitions/job"}}
    },
    "definitions": {
      "job": {"type": "object", "additionalProperties": false, "properties": {"steps": {
        "description": "Groups of steps that run in turn, as between --then",
        "type": ["array", "null"], "minItems": 1, "items": {"$ref": "#/definitions/step"}}}},
      "step": {"type": "object", "additionalProperties": false}
    }
  })");
  Json& definitions = schema["definitions"];
  const auto refer = [&](const Option& option, const char* holder, const std::string& name) {
    definitions[holder]["properties"][key_of(name)]["$ref"] =
        "#/definitions/job/properties/" + key_of(option.name);
  };
  for (const Option& option : job_options()) {
    definitions["job"]["properties"][key_of(option.name)] = schema_of(option);
    if (is_step_option(option)) refer(option, "step", std::string(option.name));
    const Text prefix = option.name.starts_with("no-") ? "no-" : "";
    for (const auto& [alias, meaning] : option_aliases()) {
      if (meaning != option.name.substr(prefix.size())) continue;
      refer(option, "job", concat(prefix, alias));
      if (is_step_option(option)) refer(option, "step", concat(prefix, alias));
    }
  }
  return schema.dump(2) + '\n';
}

}  // namespace halfpixel::batch
