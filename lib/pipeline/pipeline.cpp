#include "pipeline/pipeline.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "pipeline/options.hpp"
#include "pipeline/spacing.hpp"

namespace halfpixel {
namespace {

using Text = std::string_view;

constexpr std::size_t most_groups = 64;

/// What may stand beside a list: for the input, before the list, for each group, and after it.
constexpr auto for_input = std::to_array<Text>({"layout", "nodata", "from-spacing"});
constexpr auto before_list = std::to_array<Text>({"color", "background", "luma", "cast"});
constexpr auto for_each_group = std::to_array<Text>({"fill", "size-rounding", "enlarge"});
constexpr auto after_list = std::to_array<Text>({"divide", "mean", "std", "clamp", "dtype", "depth",
                                                 "truncate", "out-layout", "patches", "outputs"});

void copy_options(OptionNames names, const Request& from, Request& to) {
  for (const Text name : given_options(from, names)) find_option(name)->copy(from, to);
}

bool has_method(const Request& group) {
  return !group.like.empty() || !given_options(group, native_options).empty();
}

bool resamples(const Request& group) {
  const auto resize = step::Resize::from(group);
  return (resize && resize->resamples()) || !group.tiles.empty();
}

/// Refuses what stands beside a list and has no one place in it.
void check_beside_list(Request own) {
  for (const OptionNames names :
       {OptionNames(for_input), OptionNames(before_list), OptionNames(for_each_group),
        OptionNames(after_list), OptionNames(native_options)}) {
    for (const Text name : names) find_option(name)->copy({}, own);
  }
  own.like.clear();
  for (const Option& option : request_options()) {
    if (!option.get(own).empty())
      fail("--", option.name, " cannot stand beside a list of steps; put it in one of them");
  }
}

class Lowering {
 public:
  explicit Lowering(const Request& request) {
    if (request.steps.empty()) {
      add_group(request);
    } else {
      add_list(request);
    }
  }

  Pipeline pipeline() && { return std::move(pipeline_); }

 private:
  void add_list(const Request& request) {
    if (request.steps.size() > most_groups) fail("a list has at most ", most_groups, " steps");
    check_beside_list(request);
    describe_input(request);
    for (std::size_t index = 0; index < request.steps.size(); ++index) {
      try {
        add_group(completed(request.steps[index], request, index == 0));
      } catch (const Error& error) {
        blame(index, "steps", error);
      }
      pipeline_.groups.resize(pipeline_.steps.size(), index);
    }
    Request last;
    copy_options(after_list, request, last);
    add_group(last);
    pipeline_.groups.resize(pipeline_.steps.size(), Pipeline::beside_list);
  }

  /// A group, with what the request around it adds.
  static Request completed(Request group, const Request& outer, bool is_first) {
    if (!group.steps.empty()) fail("--steps cannot hold further steps");
    if (!group.enlarge && !resamples(group))
      fail("--no-enlarge belongs in the step that has the geometry");
    if (is_first) {
      const auto own = given_options(group, before_list);
      if (!own.empty() && !given_options(outer, before_list).empty())
        fail("--", own[0], " cannot go with a colour or a cast beside the list");
      copy_options(before_list, outer, group);
    }
    for (const Text name : given_options(outer, for_each_group)) {
      const Option& option = *find_option(name);
      if (option.get(group).empty()) option.copy(outer, group);
    }
    if (!has_method(group) && resamples(group)) {
      group.like = outer.like;
      copy_options(native_options, outer, group);
    }
    return group;
  }

  /// These describe the input in whichever group they stand.
  void describe_input(const Request& group) {
    Pipeline::Input& input = pipeline_.input;
    input.image = input.image || group.image;
    input.bands = input.bands || group.bands;
    input.labels = input.labels || group.labels;
    input.wants_indices = input.wants_indices || group.color == Color::index;
    if (group.nodata && input.nodata && group.nodata != input.nodata)
      fail("--nodata describes the input, and an earlier step gives another");
    if (group.nodata) input.nodata = group.nodata;
    if (!group.from_spacing.empty()) {
      check_spacing("--from-spacing", group.from_spacing);
      if (!input.spacing.empty() && input.spacing != group.from_spacing)
        fail("--from-spacing describes the input, and an earlier step gives another");
      input.spacing = group.from_spacing;
    }
    if (group.layout.empty()) return;

    const std::string layout = parse_layout(group.layout);
    const auto arranged = pipeline_.all<step::Arrange>();
    if (arranged.empty() && input.layout.empty()) input.layout = layout;
    const std::string& known = arranged.empty() ? input.layout : arranged.back()->layout;
    if (!known.empty() && layout != known)
      fail("--layout ", layout, " contradicts an earlier step's ", known);
  }

  void add_group(const Request& group) {
    describe_input(group);
    [&]<class... Kinds>(std::type_identity<std::variant<Kinds...>>) {
      (add(Kinds::from(group)), ...);
    }(std::type_identity<step::Any>{});
  }

  template <class Kind>
  void add(std::optional<Kind> found) {
    if (found) pipeline_.steps.emplace_back(std::move(*found));
  }

  Pipeline pipeline_;
};

}  // namespace

bool Pipeline::resamples() const {
  return has<step::Tile>() || std::ranges::any_of(all<step::Resize>(), &step::Resize::resamples);
}

bool Pipeline::leaves_mode_open() const {
  const auto has_no_mode = [](const step::Tile* tile) {
    return tile->method.like.empty() && !tile->method.native.mode;
  };
  return std::ranges::any_of(all<step::Tile>(), has_no_mode) ||
         std::ranges::any_of(all<step::Resize>(), [](const step::Resize* resize) {
           return resize->resamples() && resize->like.empty() && !resize->native.mode;
         });
}

Pipeline lower(const Request& request) {
  Pipeline pipeline = Lowering(request).pipeline();
  if (pipeline.all<step::Tile>().size() > 1) fail("--tiles may stand in only one step");
  if (pipeline.all<step::Outputs>().size() > 1) fail("--outputs may stand in only one step");
  bool has_patches = false;
  for (const step::Any& any : pipeline.steps) {
    if (has_patches && !std::holds_alternative<step::Outputs>(any))
      fail("--patches ends the steps; only --outputs may follow it");
    has_patches = has_patches || std::holds_alternative<step::Patch>(any);
  }
  return pipeline;
}

Request request_of(const Pipeline& pipeline) {
  std::vector<Request> groups(1);
  for (std::size_t k = 0; k < pipeline.steps.size(); ++k) {
    if (k > 0 && !pipeline.groups.empty() && pipeline.groups[k] != pipeline.groups[k - 1])
      groups.emplace_back();
    std::visit([&](const auto& kind) { kind.to(groups.back()); }, pipeline.steps[k]);
  }
  const Pipeline::Input& input = pipeline.input;
  if (input.wants_indices && groups[0].color != Color::keep) groups.emplace(groups.begin());
  if (input.wants_indices) groups[0].color = Color::index;

  Request request = groups.size() == 1 ? groups[0] : Request{.steps = std::move(groups)};
  request.layout = input.layout;
  request.nodata = input.nodata;
  request.from_spacing = input.spacing;
  request.image = input.image;
  request.bands = input.bands;
  request.labels = input.labels;
  return request;
}

void blame(std::size_t group, std::string_view flag, const Error& error) {
  std::string reason = error.what();
  if (!reason.starts_with("--")) reason = concat("--", flag, ": ", reason);
  const StepError blamed(group, reason.substr(2, reason.find_first_of(" :") - 2), reason);
  if (dynamic_cast<const NoRightAnswer*>(&error) != nullptr) throw NoRightAnswer(blamed.what());
  throw StepError(blamed);
}

}  // namespace halfpixel
