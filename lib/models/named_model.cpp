#include "models/named_model.hpp"

#include "halfpixel/models.hpp"
#include "models/preprocessor.hpp"
#include "models/presets.hpp"
#include "plan/parse.hpp"
#include "plan/spelling.hpp"

namespace halfpixel {
namespace {

Request request_with(const OptionValues& flags, const char* option, const std::string& value) {
  RequestText text{flags};
  text.own[option] = value;
  expand_model(text);
  return parse_request(text);
}

}  // namespace

std::string_view expand_model(RequestText& text) {
  const auto preset = text.own.extract("preset");
  const auto file = text.own.extract("preprocessor");
  if (preset && file) fail("--preset and --preprocessor each give all the steps; give one");
  if (preset || file) text.own = plain_options(text.own);
  if (file) {
    FileModel model = with_preprocessor(file.mapped(), text);
    text = std::move(model.text);
    return model.reader;
  }
  if (!preset) return {};
  parse_request(text);  // What is wrong with the given flags is not the preset's fault.
  try {
    text = with_preset(preset.mapped(), text);
    return find_preset(preset.mapped()).reader;
  } catch (const Error& error) {
    fail("--preset: ", error.what());
  }
}

Request preprocessor_request(const std::filesystem::path& path, const OptionValues& flags) {
  return request_with(flags, "preprocessor", path.string());
}

Request preset_request(const std::string& preset, const OptionValues& flags) {
  return request_with(flags, "preset", preset);
}

}  // namespace halfpixel
