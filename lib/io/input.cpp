#include "io/input.hpp"

#include <algorithm>

#include "io/about.hpp"
#include "io/exif.hpp"
#include "io/reader.hpp"

namespace halfpixel::io {
namespace {

/// Rows are converted in bands that stay in the cache.
constexpr std::int64_t band_bytes = 1 << 16;

std::int64_t rows_of(const Header& header) { return header.shape.empty() ? 1 : header.shape[0]; }

std::int64_t row_bytes(const Header& header) {
  return element_count(header.shape) / std::max<std::int64_t>(rows_of(header), 1) *
         size_of(header.dtype);
}

bool heeds(ReadingRules::Turning turning, Orientation orientation) {
  return turning == ReadingRules::Turning::by_any ||
         (turning == ReadingRules::Turning::by_tag && !orientation.in_text);
}

void turn_upright(Header& header) {
  const Orientation turn = std::exchange(header.orientation, {});
  if (turn.transposes()) std::swap(header.shape[0], header.shape[1]);
  const auto mirror = [](bool mirrors, std::int64_t length) {
    return mirrors ? Affine{-1, static_cast<double>(length)} : Affine{};
  };
  follow({.x = mirror(turn.mirrors_x(), header.shape[1]),
          .y = mirror(turn.mirrors_y(), header.shape[0]),
          .swaps_xy = turn.transposes()},
         header);
}

Conversions mixing(const Header& header) {
  Conversions image({header});
  if (header.samples == Samples::indices) image.expand_palette();
  if (header.samples == Samples::inks) image.mix_inks(ReadingRules::Inks::rounded);
  return image;
}

Conversions finishing(const Header& header) {
  Conversions image = mixing(header);
  if (header.dtype == DType::int32) image.clip_to_16_bits();
  return image;
}

Tensor run(const Conversions& image, const Tensor& samples) {
  Tensor result(image.header.dtype, image.header.shape);
  image.run(samples, result.data());
  return result;
}

}  // namespace

struct InputFile::State {
  State(const File& file, ReadOptions reading)
      : options(std::move(reading)),
        source(file, options.max_bytes),
        format(format_by_content(source.head(64))),
        rules(rules_of(options.reader, format)) {
    // Labels are the file's own numbers, whoever reads them.
    if (options.form == Form::labels) rules.decoding = {};
    rules.decoding.stretches_samples = options.needs_white;
    open();
    const Orientation stored = decoder->header().orientation;
    if (stored.turns() && options.orient.value_or(heeds(rules.turning, stored))) turn = stored;
    describe();
  }

  void open() {
    decoder.reset();
    decoder = format->open(
        source, {rules.decoding, options.max_bytes, options.frame, options.takes_first_frame});
  }

  void describe() {
    losses.clear();
    conversions = conversions_for(decoder->header(), rules, options.form, losses);
    header = conversions.header;
    header.format = format;
    if (turn.turns()) turn_upright(header);
    const bool has_colors = header.samples == Samples::indices && options.form != Form::labels;
    check_limit("the image", header.dtype, has_colors ? mixed(header).shape : header.shape,
                options.max_bytes);
  }

  /// As they are stored, not upright.
  void convert_rows(std::int64_t count, std::byte* to) const {
    if (conversions.empty()) {
      decoder->read_rows(count, to);
      return;
    }
    const Header& stored = decoder->header();
    const std::int64_t band = std::max<std::int64_t>(band_bytes / row_bytes(stored), 1);
    Shape shape = stored.shape;
    for (std::int64_t done = 0; done < count; done += band) {
      shape[0] = std::min(band, count - done);
      Tensor rows(stored.dtype, shape);
      decoder->read_rows(shape[0], rows.data());
      conversions.run(rows, to + (done * row_bytes(conversions.header)));
    }
  }

  ReadOptions options;
  Source source;
  Format format;
  ReadingRules rules;
  std::unique_ptr<Decoder> decoder;
  Orientation turn;
  std::optional<Draft> draft;
  Conversions conversions{{}};
  Header header;
  std::vector<std::string> losses;
};

InputFile::InputFile(const File& file, const ReadOptions& options)
    : state_(std::make_unique<State>(file, options)) {}

InputFile::~InputFile() = default;

const Header& InputFile::header() const { return state_->header; }
const std::optional<InputFile::Draft>& InputFile::draft() const { return state_->draft; }
DType InputFile::stored_dtype() const { return state_->decoder->header().dtype; }
Samples InputFile::stored_samples() const { return state_->decoder->header().samples; }
const std::vector<std::string>& InputFile::array_names() const {
  return state_->decoder->header().array_names;
}
const std::vector<std::string>& InputFile::losses() const { return state_->losses; }

void InputFile::shrink(Size least) {
  const Shape& shape = header().shape;
  int factor = 8;
  while (factor > 1 && (shape[1] / factor < least.width || shape[0] / factor < least.height)) {
    factor /= 2;
  }
  if (factor == 1 || !state_->decoder->shrink(factor)) return;
  state_->draft = {
      {shape[1], shape[0]}, factor, state_->turn.mirrors_x(), state_->turn.mirrors_y()};
  state_->describe();
}

Orientation InputFile::turn() const { return state_->turn; }
bool InputFile::decodes_whole() const { return state_->decoder->decodes_whole(); }
void InputFile::narrow_to(Span rows, Span columns) { state_->decoder->narrow_to(rows, columns); }
void InputFile::stop_early() { state_->decoder->stop_early(); }
void InputFile::read_rows(std::int64_t count, std::byte* to) { state_->convert_rows(count, to); }
void InputFile::rewind() { state_->open(); }

Tensor InputFile::read() {
  const Header& stored = state_->conversions.header;
  Tensor tensor(stored.dtype, stored.shape);
  state_->convert_rows(rows_of(stored), tensor.data());
  return upright(std::move(tensor), state_->turn);
}

Header mixed(const Header& header) { return mixing(header).header; }
Tensor mixed(const Header& header, const Tensor& samples) { return run(mixing(header), samples); }

Header finished(const Header& header) { return finishing(header).header; }
Tensor finished(const Header& header, const Tensor& samples) {
  return run(finishing(header), samples);
}

Header read_header(const std::string& path, const ReadOptions& options) {
  ReadOptions of_a_frame = options;
  of_a_frame.takes_first_frame = true;
  return about(input_name(path), [&] { return Header(InputFile(path, of_a_frame).header()); });
}

Content read_file(const std::string& path, const ReadOptions& options) {
  return about(input_name(path), [&] {
    InputFile file(path, options);
    return Content{file.header(), file.read()};
  });
}

std::string read_text(const std::string& path) {
  return about(input_name(path),
               [&] { return std::string(Source(path, default_max_bytes).whole()); });
}

}  // namespace halfpixel::io
