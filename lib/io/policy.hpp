// What a file's header and its output's format add to the user's request.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfpixel/plan.hpp"
#include "io/input.hpp"
#include "pipeline/pipeline.hpp"

namespace halfpixel::io {

/// A request, with the options that concern files.
struct FileRequest : FileOptions {
  Request request;
  std::optional<int> quality;
  std::int64_t max_bytes = default_max_bytes;
  /// Decoding may stop after the last row that is needed, and so miss damage to the file.
  bool stops_early = false;
};

/// How the input of a request is opened.
ReadOptions read_options_for(const FileRequest& asked);

/// All that is done with one file.
struct FilePlan {
  /// Whether the samples that are read become colours before `plan`.
  bool mixes_first = false;
  Request request;
  Plan plan;
  /// Where `plan` resizes inks, indices or a reader's int32, its result is `finished`, and this
  /// runs the remaining steps.
  std::optional<Plan> rest;
  /// Whether the mode is still to be decided by the samples, with `holds_labels`.
  bool depends_on_content = false;
  Header output;
  /// From the whole input, even where a draft of it is decoded.
  Mapping mapping;
  /// What the user should know of the choices made.
  std::vector<std::string> notes;
  /// What `rest` was planned from.
  Request rest_request;
};

/// Adds to a request what a header says of the input, where the user has not said it.
void describe(const Header& input, Request& request);

bool follows_a_profile(const Pipeline& pipeline);

/// Whether the request starts with Pillow's thumbnail, of which a draft is a part.
bool drafts_as_pillow(const Request& request);

/// Lets the file shrink as far as the request allows.
void shrink_for(const Request& request, InputFile& file);

/// Refuses what cannot be done or written. `labels` says that the content is a mask's.
FilePlan plan_file(const InputFile& file, const FileRequest& asked, Format format, bool labels);

}  // namespace halfpixel::io
