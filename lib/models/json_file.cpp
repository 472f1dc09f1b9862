#include "models/json_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/nesting.hpp"
#include "core/text.hpp"

namespace halfpixel {

using Json = nlohmann::json;

Json read_json_object(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read: ", std::strerror(errno));
  try {
    Json json = Json::parse(file, limit_nesting, true, /*ignore_comments=*/true);
    if (!json.is_object()) fail("expected a JSON object");
    return json;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail(message.substr(message.find(' ') + 1));
  }
}

std::string text_at(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

}  // namespace halfpixel
