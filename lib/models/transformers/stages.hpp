// The stages that processor classes are made of, and what they build.
#pragma once

#include <string>
#include <vector>

#include "models/model.hpp"
#include "models/transformers/settings.hpp"

namespace halfpixel::transformers {

/// One class's steps, while its stages add to them.
struct Builder {
  /// Adds flags, written as on a command line, with `{key}` for a setting. `--like` sets the
  /// method of the resizes that follow; `{like}` there is the back end with the file's filter.
  void add(Text flags);
  /// The steps, once every stage has run.
  ModelSteps finish() &&;

  Settings& settings;
  /// The back end, as `--like` names it; without a mode, it takes the file's filter.
  std::string library;
  std::string like;
  ModelSteps steps;
  std::vector<std::string> outputs;
  /// The channels are reversed at the start, for a class that reverses them after normalising.
  bool reverses_means = false;
};

/// Flags or a function, and when they apply. `when` lists settings that must all be on, each with
/// `!` for off or `|` for another that will do. `pillow` is on under that back end.
struct Stage {
  Stage(const char* text) : flags(text) {}
  Stage(void (*code)(Builder&)) : function(code) {}
  Stage(Text condition, Stage stage) : Stage(stage) { when = condition; }

  void run(Builder& builder) const;

  Text when;
  Text flags;
  void (*function)(Builder&) = nullptr;
  /// A setting of which only one state is reproduced.
  Text needed;
  bool needs_on = false;
};

/// Refuses a file in which this setting is on.
Stage refuse(Text key);
/// Refuses a file in which it is off.
Stage require(Text key);

/// Where a centre crop starts. The two back ends differ only where it is larger than the picture.
Text crop_rounding_of(const Settings& settings);

// What the back ends do themselves, each under its `do_` setting.
void resize(Builder& builder);
/// For a class that passes over `longest_edge`.
void resize_without_limit(Builder& builder);
void center_crop(Builder& builder);
void normalize(Builder& builder);
void pad(Builder& builder);
/// For a class that never normalises.
void rescale(Builder& builder);

/// For a class whose Pillow back end gives floats even if it neither rescales nor normalises.
void floats_under_pillow(Builder& builder);
/// For a class that ignores `do_convert_rgb`.
void drop_alpha(Builder& builder);
/// For a class that ignores `resample`.
void always_bicubic(Builder& builder);
void to_bgr(Builder& builder);
/// Goes first, for a class that turns to BGR last.
void to_bgr_after_normalizing(Builder& builder);
/// To a square, with the colour of `image_mean`.
void pad_with_mean(Builder& builder);

// Pads of which only the usual form is reproduced.
void tvp_pad(Builder& builder);
void fuyu_pad(Builder& builder);
void same_line_height(Builder& builder);

// Sizes that follow from the settings alone.
void convnext_resize(Builder& builder);
void maskformer_resize(Builder& builder);
void levit_resize(Builder& builder);
void poolformer_resize(Builder& builder);
void donut_resize(Builder& builder);
void llava_next_tiles(Builder& builder);
void onevision_canvases(Builder& builder);
void nemotron_resize(Builder& builder);

// Arithmetic that amounts to another mean and deviation.
void efficientnet_scaling(Builder& builder);
void vivit_scaling(Builder& builder);

// Older spellings of settings, which the classes still read.
void read_clip_square(Builder& builder);
void read_detr_keys(Builder& builder);
void read_maskformer_size(Builder& builder);
void read_pixel_budget(Builder& builder);
void read_idefics_size(Builder& builder);
void read_owl_rescale(Builder& builder);
void read_swin2sr_pad(Builder& builder);
void read_nemotron_norm(Builder& builder);

}  // namespace halfpixel::transformers
