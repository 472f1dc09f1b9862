// A streamed image must give the bytes that the whole one gives.
#include "engine/stream.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "halfpixel/options.hpp"
#include "io/exif.hpp"
#include "io/file_request.hpp"
#include "io/mask_sample.hpp"
#include "io/resize_file.hpp"
#include "plan/parse.hpp"
#include "support/catch.hpp"

namespace halfpixel::io {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::int64_t operator()(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine_() % (most - least + 1));
  }

  /// Repeats a short run of noise, which is quick to make and still differs from row to row.
  Tensor noise(DType dtype, const Shape& shape) {
    std::array<std::byte, 4099> run{};
    for (std::byte& byte : run) byte = static_cast<std::byte>(engine_());
    Tensor image(dtype, shape);
    for (std::int64_t first = 0; first < image.byte_size(); first += run.size()) {
      std::memcpy(image.data() + first, run.data(),
                  std::min<std::int64_t>(run.size(), image.byte_size() - first));
    }
    return image;
  }

  std::string size(std::int64_t least, std::int64_t most) {
    const std::int64_t width = (*this)(least, most);
    return concat(width, "x", (*this)(least, most));
  }

  /// Its sides are at least 300.
  std::string crop(const Shape& image) {
    const std::int64_t width = (*this)(1, 299);
    const std::int64_t height = (*this)(1, 299);
    const std::int64_t left = (*this)(0, image[1] - width);
    return concat(width, "x", height, "+", left, "+", (*this)(0, image[0] - height));
  }

 private:
  std::mt19937 engine_;
};

bool has_same_bytes(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::memcmp(a.data(), b.data(), a.byte_size()) == 0;
}

std::vector<RequestText> drawn_requests(Dice& dice, const Shape& image) {
  const std::string small = dice.size(20, 200);
  return {
      {{{"size", small}}},
      {{{"size", small}, {"mode", "nearest"}, {"flip", "vertical"}}},
      {{{"size", small}, {"like", "opencv:linear"}, {"pad", "210x210"}}},
      {{{"size", small}, {"like", "torch:bilinear"}, {"cast", "float32"}, {"rotate", "90"}}},
      {{{"size", "300x300"}, {"mode", "lanczos3"}, {"crop", dice.crop({300, 300})}}},
      {{{"size", "400x400"}, {"mode", "linear"}, {"crop", "50x50"}, {"divide", "9"}}},
      {{{"crop", dice.crop(image)}}},
      {{}, {{{"crop", dice.crop(image)}}, {{"size", small}, {"mode", "area"}}}},
      {{}, {{{"pad", "square"}, {"pad-mode", "reflect"}}, {{"size", small}}}},
      {{}, {{{"scale", "0.9"}}, {{"scale", "0.8"}}, {{"size", small}, {"out-layout", "CHW"}}}},
  };
}

std::string encoded(const Tensor& image, const char* format, unsigned orientation = 1) {
  WriteOptions options;
  options.orientation.tag = orientation;
  return encode(image, parse_output_format(format), options).head;
}

FileRequest file_request(RequestText text) {
  FileRequest asked;
  parse_file_request(text, asked);
  return asked;
}

void check_as_whole(const std::string& file, const RequestText& text, int threads) {
  const FileRequest asked = file_request(text);
  INFO(join(to_arguments(asked.request), " "));
  FileResize whole(File::in_memory(file), asked, Format::npy);
  FileResize narrowed(File::in_memory(file), asked, Format::npy);
  CHECK(has_same_bytes(narrowed.run(threads), whole.run(whole.read(), 1)));
  CHECK(narrowed.plan().notes == whole.plan().notes);
}

/// Rectangles of a few levels. `count` sets how soon the survey has seen enough.
Tensor regions(Dice& dice, const Shape& shape, std::int64_t count, std::int64_t levels) {
  Tensor image(DType::uint8, shape);
  std::memset(image.data(), 0, image.byte_size());
  const std::int64_t channels = channels_of(shape);
  for (; count > 0; --count) {
    const std::int64_t top = dice(0, shape[0] - 1);
    const std::int64_t bottom = dice(top, std::min(shape[0], top + 200));
    const std::int64_t left = dice(0, shape[1] - 1);
    const std::int64_t width = dice(1, std::min<std::int64_t>(shape[1] - left, 300));
    const auto level = static_cast<int>(dice(0, levels));
    for (std::int64_t y = top; y < bottom; ++y)
      std::memset(image.data() + ((y * shape[1] + left) * channels), level, width * channels);
  }
  return image;
}

}  // namespace

TEST_CASE("a stream gives a plan's bytes in every orientation", "[lengthy]") {
  Dice dice(1);
  int streamed = 0;
  for (unsigned tag = 1; tag <= 8; ++tag) {
    const Orientation turn{tag};
    const Tensor stored = dice.noise(tag % 3 == 0 ? DType::uint16 : DType::uint8,
                                     {dice(500, 800), dice(500, 800), tag % 4 == 0 ? 4 : 3});
    const Tensor image(seen_upright(stored.view(), turn));
    for (const RequestText& text : drawn_requests(dice, image.shape())) {
      Request request = parse_request(text);
      request.image = true;
      INFO("orientation " << tag << ": " << join(to_arguments(request), " "));
      const Plan plan(request, image.shape(), image.dtype());
      const Stream stream(plan.recipe(), {turn.transposes(), turn.mirrors_x(), turn.mirrors_y()});
      streamed += stream.saves_memory() ? 1 : 0;
      const std::byte* next = stored.data();
      Tensor result(plan.output_dtype(), plan.output_shape());
      stream.run(
          [&](std::int64_t count, std::byte* to) {
            const std::int64_t bytes = count * stored.byte_size() / stored.shape()[0];
            std::memcpy(to, std::exchange(next, next + bytes), bytes);
          },
          result.mutable_view(), static_cast<int>(dice(1, 2)));
      CHECK(next == stored.data() + stored.byte_size());
      CHECK(has_same_bytes(result, plan.run(image.view(), 1)));
    }
  }
  CHECK(streamed > 55);
}

TEST_CASE("a large file gives the same streamed as whole") {
  Dice dice(2);
  for (const char* format : {"jpg", "png", "tif"}) {
    const Tensor image = dice.noise(DType::uint8, {dice(1200, 1300), dice(1200, 1300), 3});
    const std::string file = encoded(image, format, dice(1, 8));
    INFO(format);
    check_as_whole(file, {{{"preset", "imagenet"}, {"orient", "true"}}}, 1);
    check_as_whole(file, {{{"cover", "300x100"}, {"mode", "cubic"}, {"crop", "300x100"}}}, 2);
    check_as_whole(file, {{{"crop", dice.crop({1200, 1200})}}}, 2);

    const FileRequest asked = file_request({{{"crop", "8x8+0+0"}}});
    std::string damaged = file;
    damaged.replace(file.size() * 3 / 4, 4, "\xff\xd9\xff\xd9");
    CHECK_THROWS_AS(FileResize(File::in_memory(damaged), asked, Format::npy).run(2), Error);
  }
}

TEST_CASE("the sample of a passing image tells a mask as the whole image does") {
  Dice dice(3);
  std::array<int, 2> answers{};
  for (int round = 0; round < 48; ++round) {
    const Shape shape = image_shape(dice(1, 400), dice(100, 400), dice(1, 3));
    const std::int64_t count = std::int64_t{1} << dice(0, 10);
    const Tensor stored = round % 6 == 0 ? dice.noise(DType::uint8, shape)
                                         : regions(dice, shape, count, round % 2 == 0 ? 9 : 255);
    const Orientation turn{round % 3 == 0 ? static_cast<unsigned>(dice(2, 8)) : 1};
    const View image = seen_upright(stored.view(), turn);
    MaskSample sample({image.dtype, image.shape}, turn);
    for (std::int64_t y = 0; y < shape[0]; y += 7) {
      sample.add(std::min<std::int64_t>(7, shape[0] - y),
                 stored.data() + (y * stored.byte_size() / shape[0]));
    }
    INFO("round " << round);
    const std::optional<bool> answer = sample.holds_labels();
    REQUIRE((answer.has_value() || turn.turns()));
    if (!answer) continue;
    CHECK(*answer == holds_labels(image));
    ++answers.at(*answer ? 1 : 0);
  }
  CHECK(std::ranges::min(answers) > 7);
}

TEST_CASE("a large mask is resized with nearest", "[lengthy]") {
  Dice dice(4);
  const Tensor mask = regions(dice, {2500, 2400, 3}, 30, 5);
  for (const unsigned orientation : {1, 6}) {
    const std::string file = encoded(mask, "png", orientation);
    check_as_whole(file, {{{"size", "99x77"}}}, 2);
    const Tensor result = FileResizer({.size = Size{99, 77}})(File::in_memory(file));
    CHECK(has_same_bytes(result, resize(seen_upright(mask.view(), {orientation}),
                                        {.size = Size{99, 77}, .mode = Mode::nearest})));
  }
}

TEST_CASE("a batch of files is one tensor, or names the file that differs") {
  Dice dice(5);
  const std::string wide = encoded(dice.noise(DType::uint8, {300, 400, 3}), "jpg");
  const std::string tall = encoded(dice.noise(DType::uint8, {350, 260, 3}), "png");
  const std::vector files{File::in_memory(wide, "wide"), File::in_memory(tall, "tall")};
  const auto resizer = FileResizer::from_flags({{"preset", "imagenet"}});
  const Tensor stack = resizer.batch(files, 2);
  REQUIRE(stack.shape() == Shape{2, 3, 224, 224});
  const Tensor second = resizer(files[1]);
  CHECK(std::memcmp(stack.data() + second.byte_size(), second.data(), second.byte_size()) == 0);

  const FileResizer halving({.scale = {0.5}});
  CHECK(halving.each(files)[1].shape() == halving.outline(files[1]).output.shape);
  CHECK_THROWS_WITH(
      halving.batch(files),
      "tall: gives uint8 (175, 130, 3), where the first input gives uint8 (150, 200, 3)");
}

}  // namespace halfpixel::io
