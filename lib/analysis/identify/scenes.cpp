#include "analysis/identify/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "halfpixel/options.hpp"
#include "pipeline/windows.hpp"
#include "plan/layout.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::diagnosis {
namespace {

std::string size_text(Size size) { return concat(size.width, "x", size.height); }

std::int64_t length_of(char letter, std::string_view layout, const Shape& shape) {
  return layout.find(letter) == std::string_view::npos ? 1 : shape[layout.find(letter)];
}

std::string spatial_letters(std::string_view layout) {
  std::string letters(layout);
  std::erase_if(letters, [](char letter) { return letter == 'N' || letter == 'C'; });
  return letters;
}

/// The values of --color that lead from one count of channels to another.
std::vector<Color> colors_between(std::int64_t from, std::int64_t to) {
  std::vector<Color> colors;
  if (from == to) colors.push_back(Color::keep);
  if (from > 4) return colors;
  if (to == 3 && from != 3) colors.push_back(Color::rgb);
  if (to == 3 && from >= 3) colors.push_back(Color::bgr);
  if (to == 1 && from > 1) colors.push_back(Color::gray);
  return colors;
}

Scene whole_scene(const std::string& from, std::string_view to, Color color, const Shape& output,
                  bool image) {
  Scene scene{.layout = from == "HW" && color != Color::keep ? "HWC" : from, .color = color};
  for (const char letter : scene.layout) {
    if (letter != 'N' && letter != 'C') scene.resized_axes.push_back(scene.axis_of(letter));
    const auto axis = to.find(letter);
    scene.output_axes.push_back(axis == std::string_view::npos ? no_axis : static_cast<int>(axis));
    scene.resized.push_back(length_of(letter, to, output));
  }
  scene.first.resize(scene.layout.size());
  if (spatial_letters(from) == "HW") {
    scene.geometry = {
        {"size", size_text({length_of('W', to, output), length_of('H', to, output)})}};
  } else {
    scene.geometry = {{"shape", join(scene.resized, ",")}};
  }
  if (!image && from != "HW") scene.surroundings.emplace_back("layout", from);
  if (color != Color::keep) {
    const Option& option = *std::ranges::find(request_options(), "color", &Option::name);
    scene.surroundings.emplace_back(option.name, option.choices[static_cast<std::size_t>(color)]);
  }
  const bool drops_channels = color == Color::gray && from == "HWC";
  if (to != (drops_channels ? "HW" : scene.layout))
    scene.surroundings.emplace_back("out-layout", to);
  return scene;
}

/// Any axis may have been resized, whatever it means.
Scene shape_scene(const Shape& input, const Shape& output, const std::string& layout) {
  Scene scene{.resized = output, .first = Shape(output.size())};
  for (int axis = 0; axis < std::ssize(output); ++axis) {
    if (input[axis] != output[axis]) scene.resized_axes.push_back(axis);
    scene.output_axes.push_back(axis);
  }
  scene.geometry = {{"shape", join(output, ",")}};
  if (!layout.empty()) scene.surroundings = {{"layout", layout}};
  return scene;
}

/// For a scene whose axes begin with the input's.
std::vector<RoiAxis> region_of(const Scene& scene, const View& input,
                               const IdentifyOptions& options) {
  std::vector<RoiAxis> region(scene.resized.size());
  const int x = scene.axis_of('W');
  const int y = scene.axis_of('H');
  if (y == no_axis) return region;
  if (const auto& box = options.box; !box.empty()) {
    const auto width = static_cast<double>(input.shape[x]);
    const auto height = static_cast<double>(input.shape[y]);
    region[x] = {x, box[0] / width, box[2] / width};
    region[y] = {y, box[1] / height, box[3] / height};
  }
  if (options.roi.empty()) return region;
  try {
    const Request request{.layout = scene.layout, .roi = options.roi};
    for (const RoiAxis& part : resolve(request, {input.dtype, scene.resized}).roi) {
      region[part.axis] = part;
    }
  } catch (const Error&) {
    // It does not fit this reading of the shapes, which every method then refuses.
    return region;
  }
  return region;
}

void add_whole_scenes(const View& input, const Shape& output, const IdentifyOptions& options,
                      std::vector<Scene>& scenes) {
  auto readings = layouts_of_rank(input.shape.size());
  const std::string given =
      options.layout.empty() && !options.image ? "" : layout_of(input.shape, options.layout, true);
  if (!given.empty()) readings = {given};

  std::vector<Scene> found;
  for (const std::string_view from : readings) {
    for (const std::string_view to : layouts_of_rank(output.size())) {
      if (spatial_letters(from) != spatial_letters(to)) continue;
      if (length_of('N', from, input.shape) != length_of('N', to, output)) continue;
      const auto channels = length_of('C', from, input.shape);
      for (const Color color : colors_between(channels, length_of('C', to, output))) {
        if (color != Color::keep && spatial_letters(from) != "HW") continue;
        found.push_back(whole_scene(std::string(from), to, color, output, options.image));
      }
    }
  }
  const auto keeps_color = [](const Scene& scene) { return scene.color == Color::keep; };
  if (input.shape.size() == output.size() && std::ranges::none_of(found, keeps_color)) {
    found.push_back(shape_scene(input.shape, output, options.layout));
  }
  for (Scene& scene : found) scene.region = region_of(scene, input, options);
  std::ranges::stable_sort(found, {}, [&](const Scene& scene) {
    const bool rearranges = !std::ranges::is_sorted(scene.output_axes);
    return std::tuple(scene.color != Color::keep, oddness_of(scene.layout, input.shape),
                      rearranges);
  });
  scenes.insert(scenes.end(), found.begin(), found.end());
}

/// How many lines at the start or end of an axis hold nothing but the last pixel's colour.
std::int64_t flat_lines(const Scene& scene, const View& output, int axis, bool from_end) {
  Picks line;
  for (const std::int64_t length : output.shape) line.push_back(every_index(length));
  const int across = axis == scene.axis_of('H') ? scene.axis_of('W') : scene.axis_of('H');
  Picks corner = line;
  corner[axis] = {line[axis].back()};
  corner[across].assign(line[across].size(), line[across].back());
  const Tensor fill = picked(output, corner);
  const std::int64_t length = output.shape[axis];
  for (std::int64_t count = 0; count < length; ++count) {
    line[axis] = {static_cast<std::int32_t>(from_end ? length - 1 - count : count)};
    const Tensor values = picked(output, line);
    if (!std::equal(fill.data(), fill.data() + fill.byte_size(), values.data())) return count;
  }
  return 0;
}

class Framer {
 public:
  Framer(const Scene& whole, const ResizePair& pair, const IdentifyOptions& options)
      : whole_(whole),
        x_(whole.axis_of('W')),
        y_(whole.axis_of('H')),
        from_{whole.input_of(pair).shape[x_], whole.input_of(pair).shape[y_]},
        to_{whole.resized[x_], whole.resized[y_]},
        output_(whole.output_of(pair)),
        region_{.box = options.box} {
    if (options.roi.empty()) return;
    const auto& [rows, columns] = std::pair(whole.region[y_], whole.region[x_]);
    region_.roi = {rows.start, columns.start, rows.end, columns.end};
  }

  std::vector<Scene> scenes() && {
    add_letterboxes();
    // Pipelines keep at least half of each side, or do not resize at all.
    const Size tight = size_for({"cover", size_text(to_)});
    const std::int64_t least = std::min(tight.width, tight.height);
    for (std::int64_t edge = least; edge <= 2 * least; ++edge) {
      add_crops({"short-edge", to_text(edge)});
      add_crops({"cover", size_text({edge, edge})});
    }
    add_crops({"cover", size_text(to_)});
    for (std::int64_t margin = 1; margin <= std::min(to_.width, to_.height); ++margin) {
      add_crops({"size", size_text({to_.width + margin, to_.height + margin})});
    }
    add_crops({"size", size_text(from_)});
    return std::move(scenes_);
  }

 private:
  using Flag = Flags::value_type;

  [[nodiscard]] Size size_for(const Flag& geometry) const {
    const Request request = with_flags(region_, {geometry});
    const Call call = resolve(request, {DType::uint8, {from_.height, from_.width}});
    return {call.axes[1].output, call.axes[0].output};
  }

  void add(Size size, Corner first, Flags geometry) {
    if (size == to_ || !seen_.insert({size.width, size.height, first.x, first.y}).second) {
      return;
    }
    Scene& scene = scenes_.emplace_back(whole_);
    scene.resized[x_] = size.width;
    scene.resized[y_] = size.height;
    scene.first[x_] = first.x;
    scene.first[y_] = first.y;
    scene.geometry = std::move(geometry);
  }

  void add_crops(const Flag& geometry) {
    const Size size = size_for(geometry);
    if (size.width < to_.width || size.height < to_.height) return;
    const auto first = [&](CropRounding rounding) {
      return window_of(step::Crop{to_}, size, rounding).first;
    };
    const Corner low = first(CropRounding::floor);
    const Corner even = first(CropRounding::half_even);
    const Flags crop{geometry, {"crop", size_text(to_)}};
    add(size, low, low == even ? crop : crop + Flags{{"crop-rounding", "floor"}});
    add(size, even, crop + Flags{{"crop-rounding", "half_even"}});
  }

  void add_letterboxes() {
    const auto margin = [&](int axis) {
      return flat_lines(whole_, output_, axis, false) + flat_lines(whole_, output_, axis, true);
    };
    const Size inner{to_.width - margin(x_), to_.height - margin(y_)};
    if (inner == to_) return;
    for (const Flag& geometry : {Flag{"fit", size_text(to_)}, Flag{"size", size_text(inner)}}) {
      const Size size = size_for(geometry);
      if (size.width > to_.width || size.height > to_.height) continue;
      add(size, window_of(step::Pad{to_}, size).first, {geometry, {"pad", size_text(to_)}});
    }
  }

  const Scene& whole_;
  int x_;
  int y_;
  Size from_;
  Size to_;
  View output_;
  /// Rules that keep the aspect ratio use that of the region.
  Request region_;
  std::set<Shape> seen_;
  std::vector<Scene> scenes_;
};

}  // namespace

int Scene::axis_of(char letter) const {
  const auto position = layout.find(letter);
  return position == std::string::npos ? no_axis : static_cast<int>(position);
}

View Scene::input_of(const ResizePair& pair) const {
  return unturned ? pair.unturned.value_or(pair.input) : pair.input;
}

View Scene::output_of(const ResizePair& pair) const {
  View view = pair.output;
  view.shape.clear();
  view.strides.clear();
  for (const int axis : output_axes) {
    view.shape.push_back(axis == no_axis ? 1 : pair.output.shape[axis]);
    view.strides.push_back(axis == no_axis ? 0 : pair.output.strides[axis]);
  }
  return view;
}

Span Scene::content(int axis, const View& output) const {
  return {std::max<std::int64_t>(-first[axis], 0),
          std::min(resized[axis] - first[axis], output.shape[axis])};
}

bool Scene::is_whole(const View& output) const { return resized == output.shape; }

std::vector<Scene> whole_scenes(const ResizePair& pair, const IdentifyOptions& options) {
  std::vector<Scene> scenes;
  add_whole_scenes(pair.input, pair.output.shape, options, scenes);
  const std::size_t upright = scenes.size();
  if (pair.unturned) add_whole_scenes(*pair.unturned, pair.output.shape, options, scenes);
  for (Scene& scene : std::span(scenes).subspan(upright)) scene.unturned = true;
  return scenes;
}

std::vector<Scene> framed_scenes(const Scene& whole, const ResizePair& pair,
                                 const IdentifyOptions& options) {
  return Framer(whole, pair, options).scenes();
}

}  // namespace halfpixel::diagnosis
