#include "analysis/identify/candidate.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "pipeline/ruled_box.hpp"

namespace halfpixel::diagnosis {
namespace {

/// How much more often a library's users write a step than others do.
double habit_for(const step::Any& any, const Framing& framing, const Method& method) {
  const std::string_view library = method.framework != nullptr ? method.framework->name : "";
  const auto of_rule = [&](const SizeRule& rule) {
    const std::string& name = rule.rule.name();
    if (name == "thumbnail")
      return method.profile.find("reducing_gap") != std::string::npos ? 1.0 : 0.0;
    // TensorFlow's users work out sizes in its tensors.
    if (name == "scaled")
      return library.starts_with("tf") && rule.rule.word("form") == "float32" ? 2.0 : 0.0;
    return name.starts_with("tf_") && library.starts_with("tf") ? 1.0 : 0.0;
  };
  return std::visit(
      Overloaded{[&](const step::Resize& resize) {
                   if (const auto* ruled = std::get_if<Ruled>(&resize.geometry))
                     return of_rule(ruled->rule);
                   // Only torchvision makes a habit of truncating the longer side.
                   const bool rounds = std::holds_alternative<ShortEdge>(resize.geometry) &&
                                       resize.rules.rounding == SizeRounding::half_up;
                   return rounds && library == "opencv" ? 0.3 : 0.0;
                 },
                 [&](const step::Crop& crop) {
                   // Most who crop after Pillow's resize do so through torchvision.
                   const step::Resize& resize = *framing.last_resize();
                   const bool may_be_torchvision =
                       (library == "pillow" || library.starts_with("torch")) &&
                       &any != framing.steps.data() && !resize.rules.rounding &&
                       !std::holds_alternative<Bounds>(resize.geometry);
                   if (crop.rule) return of_rule(*crop.rule);
                   if (!may_be_torchvision) return 0.0;
                   // Those who crop by hand round the longer side too.
                   const bool truncates = std::holds_alternative<ShortEdge>(resize.geometry);
                   return crop.rounding == CropRounding::half_even ? 0.2 : (truncates ? -0.2 : 0.0);
                 },
                 [&](const step::Pad& pad) { return pad.rule ? of_rule(*pad.rule) : 0.0; },
                 [](const auto&) { return 0.0; }},
      any);
}

/// Writes steps into as few groups as their order allows.
class GroupWriter {
 public:
  void add(const step::Any& any) {
    if (any.index() < next_kind_) groups_.emplace_back();
    next_kind_ = any.index() + 1;
    Request& group = groups_.back();
    // Steps share these, and one that has no use for them leaves them be.
    const auto shared = std::tuple(group.like, group.fill, group.size_rounding);
    std::visit([&](const auto& kind) { kind.to(group); }, any);
    if (group.like.empty()) group.like = std::get<0>(shared);
    if (group.fill.empty()) group.fill = std::get<1>(shared);
    if (!group.size_rounding) group.size_rounding = std::get<2>(shared);
  }

  void end_group() { next_kind_ = std::variant_size_v<step::Any>; }

  Request request(const Request& given) && {
    Request whole =
        groups_.size() == 1 ? std::move(groups_[0]) : Request{.steps = std::move(groups_)};
    whole.layout = given.layout;
    whole.image = given.image;
    whole.bands = given.bands;
    return whole;
  }

 private:
  std::vector<Request> groups_{1};
  std::size_t next_kind_ = 0;
};

class CandidateWriter {
 public:
  explicit CandidateWriter(const Candidate& candidate) : it_(candidate), scene_(*candidate.scene) {}

  Request request(bool is_trial) && {
    for (const step::Any& turn : is_trial ? std::vector<step::Any>{} : scene_.reading->first_turns)
      groups_.add(turn);
    std::vector<step::Any> steps = it_.framing->steps;
    if (is_trial && scene_.reading->tile_axis != no_axis)
      steps = steps_to_first_tile(std::get<step::Tile>(steps[0]), scene_.sightings[0].start.size());
    const auto& views = scene_.reading->views;
    if (!is_trial && views && views->are_crops && !steps.empty() &&
        std::holds_alternative<step::Crop>(steps.back()))
      steps.pop_back();
    const auto is_fraction = [](double level) { return level != std::rint(level); };
    // Integers cannot hold the padding of a pipeline that normalised first.
    if (it_.method == nullptr || std::ranges::any_of(it_.ending.fill, is_fraction))
      start_with(it_.first_method != nullptr ? it_.first_method : it_.method);
    for (const step::Any& any :
         std::span(steps).first(steps.size() - (it_.ending.pads_last ? 1 : 0)))
      add(any);
    const bool grays_last = scene_.color == Color::gray && it_.gray.is_last;
    if (grays_last && it_.gray.in_floats) add_gray(it_.method);
    add_settling();
    if (grays_last && !it_.gray.in_floats) add_gray(it_.method);
    if (scene_.spreads_gray) groups_.add(step::Recolor{Color::rgb});
    if (it_.ending.first_divisor) groups_.add(step::Normalize{it_.ending.first_divisor});
    if (it_.ending.normalize) groups_.add(*it_.ending.normalize);
    if (it_.ending.pads_last) add(steps.back());
    for (const step::Any& turn : is_trial ? std::vector<step::Any>{} : scene_.turns)
      groups_.add(turn);
    if (it_.ending.retype) groups_.add(*it_.ending.retype);

    const bool drops_channels =
        scene_.color == Color::gray && !scene_.spreads_gray && scene_.layout == "HWC";
    const std::string& layout = is_trial ? scene_.layout : scene_.out_layout;
    if (layout != (drops_channels ? "HW" : scene_.layout)) groups_.add(step::Arrange{layout});
    if (const std::string& patches = scene_.reading->patches; !is_trial && !patches.empty())
      groups_.add(step::Patch{PatchRule(patches)});
    if (!is_trial && views) {
      groups_.end_group();
      groups_.add(step::Tile{TileRule(views->rule)});
    }
    return std::move(groups_).request(scene_.given);
  }

 private:
  void add_gray(const Method* method) {
    const auto& [is_last, in_floats, from_bgr, like, luma, is_between] = it_.gray;
    if (in_floats) groups_.add(step::Cast{DType::float32});
    if (from_bgr) groups_.add(step::Recolor{Color::bgr});
    step::Recolor gray{Color::gray, {}, std::string(like)};
    if (luma != Graying{}.luma) {
      gray.luma.assign(luma.begin(), luma.end());
    } else if (like.empty() && method != nullptr) {
      gray.like = method->profile;
    }
    groups_.add(gray);
    if (!like.empty() && !is_last) groups_.end_group();
  }

  void add_clamp(bool is_first) {
    if (it_.clamp && it_.clamp->is_first == is_first)
      groups_.add(step::Clamp{it_.clamp->lowest, it_.clamp->highest});
  }

  void add_settling() {
    using enum Candidate::Settling;
    add_clamp(false);
    if (it_.settling == none) return;
    const bool rescales =
        it_.settling == truncated_from_unit ||
        (it_.method != nullptr && it_.method->conventions.mixes_floats && !it_.cast);
    groups_.add(step::Retype{DType::uint8, rescales, it_.settling != rounded});
  }

  /// The colours and the cast, which go with the first resize so as to follow its library.
  void start_with(const Method* method) {
    if (std::exchange(has_started_, true)) return;
    if (scene_.color == Color::gray) {
      if (!it_.gray.is_last && !it_.gray.is_between) add_gray(method);
    } else if (scene_.color != Color::keep) {
      groups_.add(step::Recolor{scene_.color});
    }
    if (it_.inverts) {
      groups_.add(step::Normalize{{}, {255}, {-1}});
      groups_.add(step::Retype{DType::uint8});
    }
    add_clamp(true);
    if (it_.settling == Candidate::Settling::truncated_from_unit) groups_.add(step::Normalize{255});
    if (it_.cast && !it_.casts_late) groups_.add(step::Cast{*it_.cast});
  }

  [[nodiscard]] std::vector<double> fill() const {
    std::vector<double> levels = it_.ending.fill;
    if (!has_started_ && scene_.color == Color::bgr) std::ranges::reverse(levels);
    return levels;
  }

  void add(step::Any any) {
    if (auto* const tile = std::get_if<step::Tile>(&any)) {
      // Tiles take the method of their group.
      add(step::Resize{});
      tile->method.fill = fill();
    } else if (auto* const resize = std::get_if<step::Resize>(&any)) {
      const bool is_last = it_.first_method == nullptr || last_method_ != nullptr;
      const Method* method = is_last ? it_.method : it_.first_method;
      start_with(method);
      if (it_.gray.is_between && last_method_ != nullptr) add_gray(method);
      if (it_.cast && it_.casts_late && is_last) groups_.add(step::Cast{*it_.cast});
      if (last_method_ == nullptr)
        std::tie(resize->roi, resize->box) = std::tie(scene_.given.roi, scene_.given.box);
      resize->like = method->profile;
      resize->native = method->native;
      if (is_last && it_.hands_factor) resize->rules.rounding.reset();
      if (picks_box(resize->geometry)) resize->fill = fill();
      if (!it_.edge_fill.empty()) resize->fill = it_.edge_fill;
      last_method_ = method;
    } else if (auto* const crop = std::get_if<step::Crop>(&any)) {
      const CropRounding rounding = crop->rounding.value_or(CropRounding::floor);
      const bool has_centre =
          !crop->area.corner && (!crop->anchor || static_cast<int>(*crop->anchor) % 2 == 1);
      const CropRounding usual =
          last_method_ != nullptr ? last_method_->conventions.crop_rounding : CropRounding::floor;
      crop->rounding = has_centre && rounding != usual ? std::optional(rounding) : std::nullopt;
      crop->fill = fill();
    } else if (auto* const pad = std::get_if<step::Pad>(&any)) {
      pad->fill = fill();
      pad->mode = it_.ending.pad_mode;
    }
    groups_.add(any);
  }

  const Candidate& it_;
  const Scene& scene_;
  GroupWriter groups_;
  bool has_started_ = false;
  const Method* last_method_ = nullptr;
};

}  // namespace

std::optional<Candidate> Candidate::with(const Method* other) const {
  Candidate result = *this;
  result.method = other;
  result.framing = nullptr;
  result.hands_factor = false;
  double least = HUGE_VAL;
  for (const Framing& one : fit->framings) {
    const step::Resize* resize = one.last_resize();
    if ((resize == nullptr) != (other == nullptr)) continue;
    double oddness = one.oddness;
    for (const step::Any& any : one.steps) {
      if (other != nullptr) oddness -= habit_for(any, one, *other);
    }
    if (oddness < least) std::tie(least, result.framing) = std::pair(oddness, &one);
  }
  return result.framing != nullptr ? std::optional(result) : std::nullopt;
}

void Candidate::offer_with(const Method* other, std::vector<Candidate>& offers) const {
  const std::optional<Candidate> candidate = with(other);
  if (!candidate) return;
  if (candidate->factors() != nullptr && other->takes_factors()) {
    // Each rounding has factors of its own for a volume, and the framework's is worth a digit more.
    const bool tries_others = !scene->is_picture() && other->is_usual;
    for (const Framing& one : fit->framings) {
      const bool is_near = tries_others && one.oddness <= candidate->framing->oddness + 3.5;
      if (&one != candidate->framing && !is_near) continue;
      Candidate handed = *candidate;
      handed.framing = &one;
      handed.hands_factor = true;
      if (handed.factors() != nullptr && one.last_resize()->rules.rounding)
        offers.push_back(handed);
    }
  }
  offers.push_back(*candidate);
}

const Factors* Candidate::factors() const {
  const step::Resize* resize = framing->last_resize();
  return resize != nullptr ? std::get_if<Factors>(&resize->geometry) : nullptr;
}

Request Candidate::request() const { return CandidateWriter(*this).request(false); }
Request Candidate::trial_request() const { return CandidateWriter(*this).request(true); }

}  // namespace halfpixel::diagnosis
