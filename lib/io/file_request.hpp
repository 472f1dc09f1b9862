// The options that say how an input is opened, for flags, job keys and keywords alike.
#pragma once

#include "io/policy.hpp"
#include "pipeline/text.hpp"

namespace halfpixel::io {

/// Whether `parse_file_request` takes it, though it is no member of a Request.
bool is_input_option(std::string_view name);

std::int64_t parse_frame(std::string_view text);

/// Sets `reader`, `orient`, `draft` or `frame`, and passes over any other name.
void set_input_option(FileOptions& options, std::string_view name, const std::string& value);

/// Sets the request and those options of `asked`, from them and from a preset or a preprocessor.
/// `text` is left with the plain steps. Whether any input could get through them is not checked.
void parse_file_request(RequestText& text, FileRequest& asked);

/// Refuses a draft before a resize that is to be exact. `cause` is the flag that asks for that.
void check_draft(const FileRequest& asked, std::string_view cause = "--like");

}  // namespace halfpixel::io
