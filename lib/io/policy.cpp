#include "io/policy.hpp"

#include <algorithm>
#include <cmath>

#include "core/element.hpp"
#include "io/reader.hpp"
#include "io/scan_policy.hpp"
#include "io/write.hpp"
#include "pipeline/ruled_box.hpp"
#include "plan/layout.hpp"
#include "plan/mapping.hpp"
#include "plan/reading.hpp"
#include "profiles/native.hpp"

namespace halfpixel::io {
namespace {

template <class... Kinds>
bool is_one_of(const step::Any& any) {
  return (std::holds_alternative<Kinds>(any) || ...);
}

/// Whether every resize picks samples, and sums none.
bool is_nearest(const Pipeline& pipeline) {
  std::vector<const step::Resize*> resizes = pipeline.all<step::Resize>();
  std::erase_if(resizes, [](const step::Resize* resize) { return !resize->resamples(); });
  for (const step::Tile* tile : pipeline.all<step::Tile>()) resizes.push_back(&tile->method);
  return std::ranges::all_of(resizes, [&](const step::Resize* resize) {
    if (!resize->like.empty()) return Profile(resize->like).mode_entry().family == Family::nearest;
    const std::optional<Mode> mode = resize->native.mode;
    return mode ? mode == Mode::nearest || is_pooling(*mode) : pipeline.input.labels;
  });
}

bool sets_depth(const Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.all<step::Retype>(), &step::Retype::is_depth);
}

bool has_color_fill(const Request& request) {
  return request.fill.size() > 1 || std::ranges::any_of(request.steps, has_color_fill);
}

/// The resize that a draft can stand in for, or null. Others count on the whole image's own pixels.
step::Resize* draftable_resize(Pipeline& pipeline) {
  const auto first = std::ranges::find_if_not(pipeline.steps, is_one_of<step::Recolor, step::Cast>);
  auto* const resize = first == pipeline.steps.end() ? nullptr : std::get_if<step::Resize>(&*first);
  if (resize == nullptr || !pipeline.input.layout.empty() || pipeline.input.nodata) return nullptr;
  const auto* const factors = std::get_if<Factors>(&resize->geometry);
  const step::Native& native = resize->native;
  const bool is_plain =
      !std::holds_alternative<ListedLengths>(resize->geometry) &&
      (factors == nullptr || (factors->factors.size() == 1 && factors->axes.empty())) &&
      resize->roi.empty() && resize->box.empty() && !picks_box(resize->geometry) &&
      !native.offsets && !native.coord && native.mode != Mode::nearest;
  return is_plain ? resize : nullptr;
}

Size resized_size(const step::Resize& resize, Size from) {
  Request request;
  resize.to(request);
  const Shape shape = cached_plan(request, {from.height, from.width}, DType::uint8).output_shape();
  return {shape[1], shape[0]};
}

/// The least size of the draft that Pillow's thumbnail makes, if this resize is one.
std::optional<Size> thumbnail_draft(const step::Resize& resize) {
  const auto* const ruled = std::get_if<Ruled>(&resize.geometry);
  if (ruled == nullptr || ruled->rule.rule.name() != "thumbnail" || resize.like.empty())
    return std::nullopt;
  const Profile profile(resize.like);
  if (profile.framework().name != "pillow" || profile.value("reducing_gap").empty())
    return std::nullopt;
  const auto widened = [&](std::int64_t length) {
    const double least = static_cast<double>(length) * profile.number("reducing_gap");
    return static_cast<std::int64_t>(std::min<double>(least, longest_axis));
  };
  const Size box = ruled->rule.rule.size("size");
  return Size{widened(box.width), widened(box.height)};
}

/// Square slices are asked to become oblong, by lengths that would be square in the other order.
bool looks_reversed(const Shape& shape, const Shape& asked) {
  return asked.size() == 3 && asked[0] == asked[1] && asked[1] != asked[2] &&
         shape.back() == shape[shape.size() - 2];
}

bool can_be(double value, DType dtype) {
  if (is_float(dtype)) return true;
  const auto [lowest, highest] = range_of(dtype);
  return value >= lowest && value <= highest && value == std::trunc(value);
}

ReadOptions read_options_of(const FileRequest& asked, const Pipeline& pipeline) {
  ReadOptions options{std::string(asked.reader.empty() ? default_reader(pipeline) : asked.reader),
                      asked.orient, Form::unmixed, asked.max_bytes};
  if (const std::optional<Color> color = first_conversion(pipeline)) {
    options.form = color == Color::gray ? Form::for_gray : Form::for_color;
  }
  options.frame = asked.frame;
  options.needs_white = sets_depth(pipeline);
  if (pipeline.input.wants_indices) options.form = Form::labels;
  return options;
}

/// Each method settles one matter, in the order that `plan` calls them.
class Planning {
 public:
  Planning(const InputFile& file, const FileRequest& asked, Format format)
      : file_(file),
        asked_(asked),
        format_(format),
        input_(file.header()),
        request_(asked.request),
        pipeline_(lower(request_)),
        reading_(read_options_of(asked, pipeline_)),
        rules_(rules_of(reading_.reader, input_.format)) {}

  FilePlan plan(bool labels) && {
    if (file_.draft()) aim_at_draft(*file_.draft());
    notes_ = input_.remarks;
    follow_reader();
    if (suit_scan(input_, format_, pipeline_)) request_ = request_of(pipeline_);
    const bool depends_on_content = settle_mode(labels);
    const bool mixes_first = settle_palette();
    describe_input();
    follow_origin(input_, request_);

    const std::optional<Request> before = split_off_unfinished();
    std::optional<Plan> first;
    if (before) {
      first = cached_plan(*before, input_.shape, input_.dtype);
      input_.shape = first->output_shape();
      input_ = finished(input_);
      describe_input();
    }
    const Plan last = plan_for_format();
    if (first) mapping_ = compose(mapping_, first->mapping());
    mapping_ = compose(mapping_, last.mapping());
    Header output = describe_output(last);
    return {mixes_first,
            before.value_or(request_),
            first.value_or(last),
            first ? std::optional(last) : std::nullopt,
            depends_on_content,
            std::move(output),
            mapping_,
            std::move(notes_),
            first ? request_ : Request{}};
  }

 private:
  /// Asks a draft for the size that the whole image would have got, and for the same view.
  void aim_at_draft(const InputFile::Draft& draft) {
    const double factor = draft.factor;
    const double width = static_cast<double>(draft.whole.width) / factor;
    const double height = static_cast<double>(draft.whole.height) / factor;
    const double left = draft.partial_left ? static_cast<double>(input_.shape[1]) - width : 0;
    const double top = draft.partial_top ? static_cast<double>(input_.shape[0]) - height : 0;
    step::Resize& resize = *draftable_resize(pipeline_);
    const Size size = resized_size(resize, draft.whole);
    // Pillow leaves a draft of the right size alone, with its incomplete row and column.
    const bool is_done = thumbnail_draft(resize) && size == Size{input_.shape[1], input_.shape[0]};
    resize.geometry = GivenSize{size};
    resize.rules = {};
    if (!is_done) resize.box = {left, top, left + width, top + height};
    request_ = request_of(pipeline_);
    mapping_ = {{{1 / factor, left}, {1 / factor, top}},
                {{factor, -left * factor}, {factor, -top * factor}}};
  }

  void follow_reader() {
    if (asked_.reader.empty()) {
      for (const std::string& loss : file_.losses()) note_reader(loss);
    }
    const bool is_picked =
        input_.bilevel || (input_.samples == Samples::indices && input_.shape.size() == 2);
    if (!rules_.resizes_as_stored || !is_picked || pipeline_.has<step::Cast>() ||
        !pipeline_.resamples() || !force_nearest(request_)) {
      return;
    }
    pipeline_ = lower(request_);
    notes_.push_back(
        concat("the reader ", reading_.reader, " resizes a ", input_.bilevel ? "1-bit" : "palette",
               " image with nearest, whatever the mode; --color rgb converts it first"));
  }

  void note_reader(std::string_view deed) {
    notes_.push_back(
        concat("the reader ", reading_.reader, " ", deed, "; --reader native does not"));
  }

  /// Makes nearest the default for what may hold labels. True if only the content can tell.
  bool settle_mode(bool labels) {
    const bool lossless = format_.is_lossless(asked_.quality);
    if (pipeline_.input.wants_indices) {
      request_.labels = pipeline_.input.labels = true;
      check_labels(lossless);
      return false;
    }
    if (!pipeline_.leaves_mode_open()) return false;
    const auto casts = pipeline_.all<step::Cast>();
    const DType dtype = casts.empty() ? input_.dtype : casts[0]->dtype;
    if (is_scan(input_) && dtype != DType::boolean && (casts.empty() || !is_float(dtype)))
      return settle_mode_of_scan(labels || input_.scan->labels);
    std::string what;
    if (default_mode(dtype) == Mode::nearest) {
      what = to_text(dtype);
    } else if (!lossless || is_float(dtype) || file_.draft()) {
      return false;
    } else if (input_.samples == Samples::indices && (labels || !input_.format->quantizes_photos)) {
      what = "a palette image";
    } else if (input_.bilevel && (labels || format_->holds.two_levels)) {
      what = "a 1-bit image";
    } else if (labels) {
      what = "an array of flat regions";
    } else {
      return true;
    }
    request_.labels = pipeline_.input.labels = true;
    notes_.push_back(
        concat(what, " may hold labels, so the mode is nearest; --mode picks another"));
    return false;
  }

  /// Scanners and their tools write intensities as int32 and labels as floats, so no type decides.
  bool settle_mode_of_scan(bool labels) {
    set_open_modes(labels ? Mode::nearest : Mode::cubic, pipeline_);
    request_ = request_of(pipeline_);
    if (labels)
      notes_.emplace_back("the scan holds labels, so the mode is nearest; --mode picks another");
    return !labels;
  }

  void check_labels(bool lossless) const {
    if (input_.samples != Samples::array && input_.samples != Samples::bands &&
        input_.shape.size() == 3) {
      fail("--color index needs a palette or a grey image, and this one has ", input_.shape[2],
           " channels");
    }
    if (!is_nearest(pipeline_)) fail("--color index gives labels, which only nearest keeps");
    if (!lossless) fail("--color index gives labels, which a lossy file would change");
  }

  /// How many of the first steps the reader's library runs on the samples as they are stored.
  [[nodiscard]] std::size_t unmixed_steps() const {
    std::size_t count = 0;
    for (std::size_t k = 0; k < pipeline_.steps.size() && rules_.resizes_as_stored; ++k) {
      const step::Any& any = pipeline_.steps[k];
      const auto* const resize = std::get_if<step::Resize>(&any);
      const auto* const crop = std::get_if<step::Crop>(&any);
      if ((resize != nullptr && resizes_as_stored(resize->like)) ||
          (crop != nullptr && crop->fill.empty() && resizes_as_stored(crop->like))) {
        count = k + 1;
      } else if (!is_one_of<step::Mirror, step::Turn, step::Crop>(any)) {
        break;
      }
    }
    return count;
  }

  /// Past the image's edge, the library's crop gives the palette's first colour.
  [[nodiscard]] bool crops_indices() const {
    return !has_color_fill(request_) &&
           std::ranges::any_of(std::span(pipeline_.steps).first(unmixed_steps()),
                               is_one_of<step::Crop>);
  }

  /// Leaves the input with its palette only if the output is to have it. True if it is mixed.
  bool settle_palette() {
    if (input_.samples != Samples::indices && input_.samples != Samples::inks) return false;
    if (input_.shape.size() == 3) {
      mixes_later_ = input_.samples == Samples::inks && unmixed_steps() > 0;
      if (mixes_later_) return false;
    } else if (only_moves_pixels(pipeline_) && !has_color_fill(request_) && is_nearest(pipeline_) &&
               holds_palette(format_, *input_.palette)) {
      return false;
    } else if (pipeline_.input.wants_indices ||
               rules_.palettes == ReadingRules::Palettes::indices) {
      if (!pipeline_.input.wants_indices && asked_.reader.empty())
        note_reader("gives a palette's indices");
      input_.samples = Samples::levels;
      input_.palette.reset();
      return false;
    } else if (crops_indices()) {
      mixes_later_ = true;
      return false;
    }
    input_ = mixed(input_);
    return true;
  }

  void describe_input() {
    describe(input_, request_);
    if (request_.bands && pipeline_.has<step::Recolor>() && input_.shape[2] != 3) {
      fail("--color would take the last channel for alpha, and the file does not say that it is");
    }
    if (input_.nodata && !can_be(*input_.nodata, input_.dtype)) input_.nodata.reset();
    if (!input_.nodata || pipeline_.input.nodata) return;
    if (!follows_a_profile(pipeline_)) {
      request_.nodata = *input_.nodata;
    } else if (!is_nearest(pipeline_)) {
      notes_.push_back(concat("the framework sums the no-data value like any other; --nodata ",
                              *input_.nodata, " leaves it out"));
    }
  }

  /// A reader's int32 has no white for --depth, and few formats hold it.
  [[nodiscard]] bool needs_16_bits_back() const {
    return input_.dtype == DType::int32 && file_.stored_dtype() == DType::uint16 &&
           (!holds_dtype(format_, DType::int32) || sets_depth(pipeline_));
  }

  /// Takes the steps that run before the samples are `finished` out of the request.
  std::optional<Request> split_off_unfinished() {
    if (!mixes_later_ && !needs_16_bits_back()) return std::nullopt;
    const auto count = static_cast<std::ptrdiff_t>(unmixed_steps());
    Pipeline head = pipeline_;
    Pipeline tail = pipeline_;
    head.input = {.layout = input_.shape.size() == 3 ? "HWC" : "HW", .bands = true};
    head.steps.erase(head.steps.begin() + count, head.steps.end());
    tail.steps.erase(tail.steps.begin(), tail.steps.begin() + count);
    if (!tail.groups.empty()) tail.groups.erase(tail.groups.begin(), tail.groups.begin() + count);
    request_ = request_of(tail);
    return request_of(head);
  }

  Plan plan_for_format() {
    Plan plan = cached_plan(request_, input_.shape, input_.dtype);
    scan_ = scan_for(input_, pipeline_, plan, format_);
    if (holds_as_array(format_, scan_)) return plan;
    const Request before = request_;
    ask_for_image(plan);
    return request_ == before ? plan : cached_plan(request_, input_.shape, input_.dtype);
  }

  /// Asks for what an image file needs: HWC, and the file's own bits where others came of them.
  void ask_for_image(const Plan& plan) {
    const Shape& shape = plan.output_shape();
    std::string layout = plan.output_layout();
    // Where no step needed the layout, it is still to be guessed.
    if (layout.empty() && shape.size() > 2 && input_.samples == Samples::array &&
        !pipeline_.resamples())
      layout = layout_of(shape, pipeline_.input.layout);
    if (shape.size() > 2 && !layout.empty() && layout != "HWC") {
      if (pipeline_.has<step::Arrange>())
        fail(name_of(format_), " cannot hold the layout ", layout, "; write .npy");
      const bool is_batch_of_one =
          (layout == "NCHW" || layout == "NHWC" || layout == "DHW") && shape[0] == 1;
      if (layout != "CHW" && !is_batch_of_one) {
        fail(name_of(format_), " cannot hold ", layout, " ", shape, "; write .npy",
             input_.scan ? ", .nii or .tif" : "");
      }
      request_.out_layout = "HWC";
    }
    const DType result = plan.output_dtype();
    if (pipeline_.has<step::Normalize>() || pipeline_.has<step::Retype>() ||
        (pipeline_.has<step::Cast>() && holds_dtype(format_, result)) ||
        !holds_dtype(format_, DType::uint8)) {
      return;
    }
    if (is_float(result) && input_.dtype == DType::uint8) request_.depth = 8;
    if (is_float(result) && input_.dtype == DType::uint16) request_.depth = 16;
  }

  [[nodiscard]] bool changes_look() const {
    return std::ranges::any_of(
               pipeline_.all<step::Recolor>(),
               [](const step::Recolor* each) { return each->color == Color::bgr; }) ||
           std::ranges::any_of(pipeline_.all<step::Normalize>(), [](const step::Normalize* each) {
             return !each->mean.empty() || !each->std.empty();
           });
  }

  /// Lengths are whole numbers, which must not make square pixels slightly oblong.
  void keep_pixels_square(Resolution& resolution) const {
    const Shape& shape = file_.header().shape;
    const double shorter = static_cast<double>(std::min(shape[0], shape[1])) *
                           std::abs(mapping_.forward.x.scale) *
                           (file_.draft() ? file_.draft()->factor : 1);
    if (std::abs((resolution.y / resolution.x) - 1) * shorter <= 1) resolution.y = resolution.x;
  }

  Header describe_output(const Plan& plan) {
    Header output = input_;
    output.format = format_;
    output.dtype = plan.output_dtype();
    output.shape = plan.output_shape();
    output.scan = scan_;
    if (is_scan(input_) && looks_reversed(input_.shape, asked_.request.shape)) {
      notes_.emplace_back("--shape lists the lengths as Z,Y,X, and not as X,Y,Z");
    }
    check_holds(format_, output.dtype, output.shape, output.samples, output.scan);

    const bool keeps_values = only_moves_pixels(pipeline_);
    if (output.scan && format_->holds.scans) {
      output.scan->keeps_values = !pipeline_.has<step::Normalize>() && !sets_depth(pipeline_);
      output.scan->labels &= output.scan->keeps_values && is_nearest(pipeline_);
      move_scan(mapping_, format_, output, notes_);
    }
    if (changes_look()) output.color_space = {};
    if (!keeps_values) output.band_descriptions.clear();
    if (!keeps_values || output.dtype != input_.dtype) output.transparent.clear();
    if (const std::optional<NoData> nodata = plan.output_nodata()) {
      output.nodata = nodata->value;
    } else if (!keeps_values) {
      output.nodata.reset();
    }
    // A value that the user gave needs no line.
    if (pipeline_.input.nodata && !format_->holds.georeference) output.nodata.reset();
    const std::vector<std::string> lost =
        fit_metadata(format_, output.palette ? 3 : channels_of(output.shape), output);
    for (const std::string& part : lost)
      notes_.push_back(concat(part, " does not fit the output, and is left out"));
    const bool was_square = output.resolution && output.resolution->x == output.resolution->y;
    follow(mapping_.forward, output);
    if (was_square) keep_pixels_square(*output.resolution);
    return output;
  }

  const InputFile& file_;
  const FileRequest& asked_;
  Format format_;
  /// What the request, as it stands, is run on.
  Header input_;
  Request request_;
  Pipeline pipeline_;
  ReadOptions reading_;
  ReadingRules rules_;
  bool mixes_later_ = false;
  Mapping mapping_;
  /// The output's, before it has moved.
  std::optional<Scan> scan_;
  std::vector<std::string> notes_;
};

}  // namespace

ReadOptions read_options_for(const FileRequest& asked) {
  return read_options_of(asked, lower(asked.request));
}

void describe(const Header& input, Request& request) {
  const Pipeline::Input said = lower(request).input;
  request.image = input.is_image();
  request.bands = input.samples == Samples::bands;
  std::string layout = said.layout;
  if (layout.empty() && request.bands) request.layout = "HWC";
  if (layout.empty() && is_scan(input)) layout = request.layout = input.scan->layout();
  if (input.scan && said.spacing.empty()) request.from_spacing = input.scan->voxel_size(layout);
}

bool follows_a_profile(const Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.all<step::Resize>(),
                             [](const step::Resize* resize) { return !resize->like.empty(); });
}

bool drafts_as_pillow(const Request& request) {
  Pipeline pipeline = lower(request);
  const step::Resize* const resize = draftable_resize(pipeline);
  return resize != nullptr && thumbnail_draft(*resize);
}

void shrink_for(const Request& request, InputFile& file) {
  Pipeline pipeline = lower(request);
  const step::Resize* const resize = draftable_resize(pipeline);
  const Header& header = file.header();
  if (resize == nullptr || header.samples == Samples::array || pipeline.input.wants_indices) return;
  const std::optional<Size> least = thumbnail_draft(*resize);
  file.shrink(least ? *least : resized_size(*resize, {header.shape[1], header.shape[0]}));
}

FilePlan plan_file(const InputFile& file, const FileRequest& asked, Format format, bool labels) {
  return Planning(file, asked, format).plan(labels);
}

}  // namespace halfpixel::io
