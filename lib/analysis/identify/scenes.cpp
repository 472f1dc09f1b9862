#include "analysis/identify/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "analysis/identify/size_guesses.hpp"
#include "analysis/identify/telling_picks.hpp"
#include "core/for_each.hpp"
#include "plan/layout.hpp"
#include "plan/resolve.hpp"

namespace halfpixel::diagnosis {
namespace {

/// Further pairs only have to get their sizes, until the steps are run on them.
constexpr std::size_t most_located = 6;

std::int64_t length_of(char letter, std::string_view layout, const Shape& shape) {
  return layout.find(letter) == std::string_view::npos ? 1 : shape[layout.find(letter)];
}

std::string spatial_letters(std::string_view layout) {
  std::string letters(layout);
  std::erase_if(letters,
                [](char letter) { return letter == 'N' || letter == 'T' || letter == 'C'; });
  return letters;
}

/// The values of --color that lead from one count of channels to another.
std::vector<Color> colors_between(std::int64_t from, std::int64_t to) {
  std::vector<Color> colors;
  if (from == to) colors.push_back(Color::keep);
  if (from > 4) return colors;
  if (to == 3 && from != 3) colors.push_back(Color::rgb);
  if (to == 3 && from >= 3) colors.push_back(Color::bgr);
  if ((to == 1 && from > 1) || (to == 3 && from >= 3)) colors.push_back(Color::gray);
  return colors;
}

Scene lettered_scene(const std::string& from, std::string_view to, Color color) {
  Scene scene{.layout = from == "HW" && color != Color::keep ? "HWC" : from,
              .out_layout = std::string(to),
              .color = color};
  for (const char letter : scene.layout) {
    if (letter != 'N' && letter != 'T' && letter != 'C')
      scene.resized_axes.push_back(scene.axis_of(letter));
    scene.output_axes.push_back(axis_in(scene.out_layout, letter));
  }
  return scene;
}

/// Any axis may have been resized, whatever it means.
Scene shape_scene(const Reading& reading) {
  Scene scene;
  for (int axis = 0; axis < reading.lead().input.rank(); ++axis) {
    const auto changes = [&](const Example& one) {
      return one.input.shape[axis] != one.output.shape[axis];
    };
    if (std::ranges::any_of(reading.examples, changes)) scene.resized_axes.push_back(axis);
    scene.output_axes.push_back(axis);
  }
  return scene;
}

/// With those that no input is taken for: a clip of one frame, and a volume of one channel.
std::vector<std::string_view> output_layouts(std::size_t rank) {
  std::vector<std::string_view> layouts = layouts_of_rank(rank);
  for (const std::string_view layout : {"CTHW", "CDHW", "DHWC", "NTCHW", "NCTHW", "NTHWC"}) {
    if (layout.size() == rank) layouts.push_back(layout);
  }
  return layouts;
}

std::vector<Scene> bare_scenes(const Reading& reading, const IdentifyOptions& options) {
  const Shape& input = reading.lead().input.shape;
  const Shape& output = reading.lead().output.shape;
  auto layouts = layouts_of_rank(input.size());
  const std::string given =
      options.layout.empty() && !options.image ? "" : layout_of(input, options.layout, true);
  if (!given.empty()) layouts = {given};

  std::vector<Scene> found;
  for (const std::string_view from : layouts) {
    for (const std::string_view to : output_layouts(output.size())) {
      if (spatial_letters(from) != spatial_letters(to)) continue;
      if (length_of('T', from, input) != length_of('T', to, output)) continue;
      if (length_of('N', from, input) != length_of('N', to, output)) continue;
      const std::int64_t channels = length_of('C', to, output);
      if (to == "CTHW" && channels == 1) continue;
      for (const Color color : colors_between(length_of('C', from, input), channels)) {
        if (color != Color::keep && spatial_letters(from) != "HW") continue;
        Scene& scene = found.emplace_back(lettered_scene(std::string(from), to, color));
        scene.spreads_gray = color == Color::gray && channels == 3;
        if (!options.image && from != "HW") scene.given.layout = from;
      }
    }
  }
  const auto keeps_color = [](const Scene& scene) { return scene.color == Color::keep; };
  if (input.size() == output.size() && std::ranges::none_of(found, keeps_color))
    found.emplace_back(shape_scene(reading)).given.layout = options.layout;
  std::ranges::stable_sort(found, {}, [&](const Scene& scene) {
    return std::tuple(scene.color != Color::keep, oddness_of(scene.layout, input),
                      !std::ranges::is_sorted(scene.output_axes));
  });
  return found;
}

/// The first pair of each shape.
std::vector<const Example*> of_distinct_shapes(const Reading& reading) {
  std::set<std::pair<Shape, Shape>> seen;
  std::vector<const Example*> distinct;
  for (const Example& example : reading.examples) {
    if (seen.emplace(example.input.shape, example.output.shape).second)
      distinct.push_back(&example);
  }
  return distinct;
}

void sight(Scene& scene, bool locates, int threads) {
  const std::vector<const Example*> examples = of_distinct_shapes(*scene.reading);
  const int tile_axis = scene.reading->tile_axis;
  scene.sightings.clear();
  for (const Example* example : examples) {
    const Shape output = scene.picture_in(scene.output_of(*example)).shape;
    scene.sightings.push_back({scene.start_of(example->input.shape),
                               {output[1], output[0]},
                               {},
                               tile_axis == no_axis ? 0 : example->given_output.shape[tile_axis]});
  }
  for_each_index(
      locates ? std::min(examples.size(), most_located) : 0, threads, [&](std::size_t k) {
        const Example& smoothest =
            *std::ranges::min(scene.reading->like(*examples[k]), {},
                              [](const Example* one) { return roughness(*one); });
        scene.sightings[k].location =
            locate(scene.picture_in(smoothest.input), scene.picture_in(scene.output_of(smoothest)));
      });
}

/// Sets those under which the lead's output is found far better than as it is, if any.
void find_turns(Scene& scene) {
  using Steps = std::vector<step::Any>;
  const Sighting lead = scene.sightings.front();
  const double misfit = lead.location ? lead.location->misfit : 1;
  if (misfit < 0.05 || std::min(lead.output.width, lead.output.height) < 24) return;
  const step::Mirror across{Flip::horizontal};
  const step::Mirror down{Flip::vertical};
  Steps best;
  double least = std::min(misfit / 4, 0.1);
  for (Steps turns : {Steps{down, step::Turn{1}}, Steps{across}, Steps{down}, Steps{step::Turn{1}},
                      Steps{step::Turn{2}}, Steps{step::Turn{3}}, Steps{across, step::Turn{1}}}) {
    scene.turns = std::move(turns);
    const auto found = locate(scene.picture_in(scene.lead().input),
                              scene.picture_in(scene.output_of(scene.lead())), Places::usual);
    if (found && found->misfit < least)
      std::tie(best, least) = std::pair(scene.turns, found->misfit);
  }
  scene.turns = std::move(best);
}

void frame_picture(Scene& scene, bool locates, int threads) {
  sight(scene, locates, threads);
  if (locates) find_turns(scene);
  if (!scene.turns.empty()) sight(scene, locates, threads);
  const bool has_region = !scene.given.roi.empty() || !scene.given.box.empty();
  const int tile_axis = scene.reading->tile_axis;
  scene.fits = std::make_shared<std::vector<Fit>>(tile_axis == no_axis
                                                      ? fit_framings(scene.sightings, has_region)
                                                      : fit_tiles(scene.sightings, tile_axis));
}

void frame_axes(Scene& scene) {
  std::vector<std::pair<Shape, Shape>> shapes;
  for (const Example* example : of_distinct_shapes(*scene.reading))
    shapes.emplace_back(example->input.shape, scene.output_of(*example).shape);
  Fit fit{.is_whole = true};
  for (auto& [resize, oddness] : guess_lengths(shapes, scene.resized_axes))
    fit.framings.push_back({{std::move(resize)}, oddness});
  std::ranges::stable_sort(fit.framings, {}, &Framing::oddness);
  scene.fits = std::make_shared<std::vector<Fit>>(fit.framings.empty() ? 0 : 1, fit);
}

/// One in which the outputs lie just where they do in `scene`, or null.
const Scene* twin_of(const Scene& scene, std::span<const Scene> earlier,
                     std::span<const Scene> known) {
  for (const Scene& other : earlier) {
    if (other.layout == scene.layout && other.out_layout == scene.out_layout) return &other;
  }
  const auto is_found = [&](const Scene& other) {
    return other.is_picture() && other.sightings.front().location &&
           other.out_layout == scene.out_layout &&
           other.sightings.front().start.size() == scene.start_of(scene.lead().input.shape).size();
  };
  const auto found = scene.is_picture() ? std::ranges::find_if(known, is_found) : known.end();
  return found == known.end() ? nullptr : &*found;
}

}  // namespace

View Scene::output_of(const Example& example) const {
  View output = rearranged<const void>(example.output, {output_axes});
  const auto reverse = [&](int axis) {
    output.data = static_cast<const std::byte*>(output.data) +
                  ((output.shape[axis] - 1) * output.strides[axis]);
    output.strides[axis] *= -1;
  };
  for (const step::Any& any : std::views::reverse(turns)) {
    const int x = axis_of('W');
    const int y = axis_of('H');
    if (const auto* mirror = std::get_if<step::Mirror>(&any)) {
      reverse(mirror->direction == Flip::horizontal ? x : y);
      continue;
    }
    for (int quarter = 0; quarter < std::get<step::Turn>(any).quarters; ++quarter) {
      std::swap(output.shape[x], output.shape[y]);
      std::swap(output.strides[x], output.strides[y]);
      reverse(y);
    }
  }
  return output;
}

View Scene::picture_in(const View& array) const {
  const int channels = axis_of('C') < array.rank() ? axis_of('C') : no_axis;
  return rearranged(array, {{axis_of('H'), axis_of('W'), channels}});
}

Span Scene::content(int axis) const {
  if (is_picture() && sightings.front().location) {
    const auto [first, size] = sightings.front().location->interior;
    if (axis == axis_of('W')) return {first.x, first.x + size.width};
    if (axis == axis_of('H')) return {first.y, first.y + size.height};
  }
  return {0, output_of(lead()).shape[axis]};
}

Placement Scene::start_of(const Shape& input) const {
  const auto along = [&](char letter, std::size_t side) {
    const int axis = axis_of(letter);
    const auto length = static_cast<double>(input[axis]);
    std::pair part(0.0, length);
    if (!given.box.empty()) part = {given.box[side], given.box[side + 2]};
    try {
      const Request region{.layout = layout.substr(0, input.size()), .roi = given.roi};
      for (const RoiAxis& one : given.roi.empty() ? std::vector<RoiAxis>{}
                                                  : resolve(region, {DType::float32, input}).roi) {
        if (one.axis == axis) part = {one.start * length, one.end * length};
      }
    } catch (const Error&) {
      // It does not fit this reading of the shapes, which every method then refuses.
      return AxisPlacement{length};
    }
    const double extent = part.second - part.first;
    const double whole = std::abs(extent - std::rint(extent)) < 1e-9 ? std::rint(extent) : extent;
    return whole > 0 ? AxisPlacement{whole, {1, part.first}} : AxisPlacement{length};
  };
  return {along('W', 0), along('H', 1)};
}

const Fit* Scene::whole_fit() const {
  const auto found = std::ranges::find_if(*fits, &Fit::is_whole);
  return found == fits->end() ? nullptr : &*found;
}

std::vector<Scene> scenes_of(const Reading& reading, const IdentifyOptions& options,
                             std::span<const Scene> known) {
  const Example& lead = reading.lead();
  const auto has_other_rank = [&](const Example& one) {
    return one.input.rank() != lead.input.rank() || one.output.rank() != lead.output.rank();
  };
  if (std::ranges::any_of(reading.examples, has_other_rank)) return {};
  std::vector<Scene> scenes = bare_scenes(reading, options);
  for (auto scene = scenes.begin(); scene != scenes.end(); ++scene) {
    scene->reading = &reading;
    scene->rank = scene - scenes.begin();
    scene->given.roi = options.roi;
    scene->given.box = options.box;
    scene->given.image = options.image;
    scene->given.bands = options.bands;
    if (const Scene* twin = twin_of(*scene, {scenes.begin(), scene}, known)) {
      scene->turns = twin->turns;
      scene->sightings = twin->sightings;
      scene->fits = twin->fits;
    } else if (scene->is_picture()) {
      // A reading with many channels is a picture's axes mixed up, unless it is the first.
      const bool is_odd = oddness_of(scene->layout, scene->output_of(lead).shape) > 0;
      // A tile may show too little to be found, and its rule says where it lies.
      const bool locates = (scene == scenes.begin() || !is_odd) && reading.tile_axis == no_axis;
      frame_picture(*scene, locates, options.threads);
    } else {
      frame_axes(*scene);
    }
    pick_excerpts(*scene);
  }
  // A picture that was found in its output is no volume, and no row of signals.
  if (!scenes.empty() && scenes[0].is_picture() && scenes[0].sightings[0].location &&
      oddness_of(scenes[0].layout, lead.input.shape) == 0) {
    std::erase_if(scenes, [](const Scene& scene) { return !scene.is_picture(); });
  }
  return scenes;
}

}  // namespace halfpixel::diagnosis
