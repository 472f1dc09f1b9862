#include "dataset/json_text.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "files/names.hpp"

namespace halfpixel::dataset {
namespace {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names

/// The parser calls it when the stream is at the end of each token.
class SpanTaker {
 public:
  using Kind = JsonValue::Kind;

  SpanTaker(const rapidjson::MemoryStream& stream, JsonFilter is_wanted)
      : stream_(stream), is_wanted_(is_wanted), last_end_(stream.src_) {}

  bool Null() { return add(Kind::null); }
  bool Bool(bool /*value*/) { return add(Kind::boolean); }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }
  bool Double(double value) { return add(Kind::number, value); }
  static bool RawNumber(const char* /*text*/, unsigned /*length*/, bool /*copy*/) { return false; }
  bool String(const char* /*text*/, unsigned /*length*/, bool /*copy*/) {
    return add(Kind::string);
  }
  bool Key(const char* /*text*/, unsigned /*length*/, bool /*copy*/) {
    if (unwanted_depth_ > 0) return true;
    const std::string_view quoted = token();
    key_ = quoted.substr(1, quoted.size() - 2);
    return true;
  }
  bool StartObject() { return open(Kind::object); }
  bool StartArray() { return open(Kind::list); }
  bool EndObject(unsigned /*count*/) { return close(); }
  bool EndArray(unsigned /*count*/) { return close(); }

  std::vector<JsonValue> values;

 private:
  std::string_view token() {
    const char* start = std::exchange(last_end_, stream_.src_);
    while (*start <= ' ' || *start == ',' || *start == ':') ++start;
    return {start, last_end_};
  }

  bool add(Kind kind, double number = 0) {
    if (unwanted_depth_ > 0) return true;
    const std::string_view text = token();
    const std::string_view key = std::exchange(key_, {});
    if (is_wanted_ == nullptr || is_wanted_(open_.size(), key))
      values.push_back({key, text, number, 1, kind});
    return true;
  }

  bool open(Kind kind) {
    constexpr std::size_t deepest = 256;
    if (open_.size() + unwanted_depth_ == deepest) fail("is nested over ", deepest, " levels deep");
    const std::size_t place = values.size();
    add(kind);
    if (values.size() == place) {
      ++unwanted_depth_;
    } else {
      open_.push_back(place);
    }
    return true;
  }

  bool close() {
    last_end_ = stream_.src_;
    if (unwanted_depth_ > 0) {
      --unwanted_depth_;
      return true;
    }
    JsonValue& value = values[open_.back()];
    value.text = {value.text.data(), last_end_};
    value.extent = static_cast<std::uint32_t>(values.size() - open_.back());
    open_.pop_back();
    return true;
  }

  const rapidjson::MemoryStream& stream_;
  JsonFilter is_wanted_;
  const char* last_end_;
  std::string_view key_;
  std::vector<std::size_t> open_;
  std::size_t unwanted_depth_ = 0;
};

struct StringTaker : rapidjson::BaseReaderHandler<> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the parser is a template
  bool String(const char* first, unsigned length, bool /*copy*/) {
    text.assign(first, length);
    return true;
  }

  std::string text;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace

const JsonValue* JsonValue::find(std::string_view name) const {
  const JsonValue* found = nullptr;
  for (const JsonValue& member : *this) {
    if (member.key == name) found = &member;
  }
  return found;
}

std::string JsonValue::plain_text() const {
  if (kind != Kind::string) return std::string(text);
  rapidjson::MemoryStream stream(text.data(), text.size());
  StringTaker taker;
  rapidjson::Reader().Parse(stream, taker);
  return std::move(taker.text);
}

double JsonValue::as_number() const {
  if (kind == Kind::string) return parse_number(plain_text());
  if (kind != Kind::number || !std::isfinite(number))
    fail(text.substr(0, 40), " is not a finite number");
  return number;
}

std::vector<double> JsonValue::as_numbers() const {
  if (kind != Kind::list) fail("expected a list of numbers, not ", text.substr(0, 40));
  std::vector<double> numbers;
  numbers.reserve(extent - 1);
  for (const JsonValue& item : *this) numbers.push_back(item.as_number());
  return numbers;
}

std::vector<JsonValue> parse_json(std::string_view text, JsonFilter is_wanted) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  SpanTaker taker(stream, is_wanted);
  taker.values.reserve(std::min<std::size_t>(text.size() / 4, 1024));
  // Python writes NaN and Infinity.
  const auto result = rapidjson::Reader().Parse<rapidjson::kParseNanAndInfFlag>(stream, taker);
  if (!result.IsError()) return std::move(taker.values);
  const std::string_view before = text.substr(0, result.Offset());
  const std::string_view reason = rapidjson::GetParseError_En(result.Code());
  fail("line ", std::ranges::count(before, '\n') + 1, ", column ",
       before.size() - before.rfind('\n'), ": is not JSON: ",
       before.size() == text.size() ? "it ends too soon"
                                    : lower_case(reason.substr(0, reason.size() - 1)));
}

std::string json_string(std::string_view text) {
  const std::string valid = files::as_utf8(text);
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer, rapidjson::UTF8<>, rapidjson::ASCII<>>(buffer).String(
      valid.c_str(), static_cast<unsigned>(valid.size()));
  return buffer.GetString();
}

std::string JsonEdits::applied_to(const JsonValue& whole) {
  std::ranges::sort(edits_, {}, [](const auto& edit) { return edit.first.data(); });
  std::size_t size = whole.text.size();
  for (const auto& [old, text] : edits_) size += text.size() - old.size();
  std::string result;
  result.reserve(size);
  const char* done = whole.text.data();
  for (const auto& [old, text] : edits_) {
    result.append(done, old.data()).append(text);
    done = old.data() + old.size();
  }
  result.append(done, whole.text.data() + whole.text.size());
  return result;
}

}  // namespace halfpixel::dataset
