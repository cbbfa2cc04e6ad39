#include "validate/stitch.h"

#include <algorithm>

#include "validate/code_index.h"

namespace proflens {
namespace {

// How many frames of context are compared, and with how many samples before and after in time.
constexpr std::size_t longest_context = 12;
constexpr std::ptrdiff_t nearby_donors = 24;
// Joins that no stack pointer confirms could go round a recursion for ever.
constexpr int most_unconfirmed_joins = 24;

// Unwound frames of all samples, in one array like their stack pointers.
using Place = std::size_t;

struct Sighting {
  std::size_t sample;
  Place place;
};

class Stitcher {
 public:
  explicit Stitcher(RawProfile& raw)
      : raw_(raw),
        samples_(raw.profile.samples),
        code_(raw),
        frames_(raw.stack_pointers.size()),
        markers_(samples_.size()) {
    std::vector<RawFrameId> path;
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      if (first(sample) == end(sample)) continue;
      raw.stacks.path_to(samples_[sample].stack, path);
      markers_[sample] = path.front();
      std::copy_n(path.begin() + 1, end(sample) - first(sample), frames_.begin() + first(sample));
      if (!is_cut(sample)) continue;
      at_depth_[depth_key(sample, first(sample))];
      anywhere_[{samples_[sample].metric, frames_[first(sample)]}];
    }
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      for (Place place = first(sample) + 1; place < end(sample); ++place) {
        const auto wanted = anywhere_.find(std::pair(samples_[sample].metric, frames_[place]));
        if (wanted == anywhere_.end()) continue;
        wanted->second.push_back({sample, place});
        if (const auto exact = at_depth_.find(depth_key(sample, place)); exact != at_depth_.end())
          exact->second.push_back({sample, place});
      }
    }
  }

  StackId stitched(std::size_t sample) {
    // A further counter of a group has the stack of the sample before it.
    if (sample > 0 && first(sample) == end(sample) && samples_[sample].stack == samples_[sample - 1].stack)
      return last_;
    if (!is_cut(sample)) return last_ = samples_[sample].stack;
    raw_.stacks.path_to(samples_[sample].stack, own_);
    // Leaf first, so that it grows outwards.
    joined_.assign(own_.rbegin(), own_.rend() - 1);
    const std::size_t recorded = joined_.size();
    std::size_t last_donor = sample;
    for (int unconfirmed = 0; is_cut(last_donor);) {
      const Sighting* donor = best_of(at_depth_[depth_key(last_donor, first(last_donor))], sample);
      if (!donor && unconfirmed++ < most_unconfirmed_joins)
        donor = best_of(anywhere_[{samples_[sample].metric, joined_.back()}], sample);
      if (!donor) {
        donor = caller_by_code(last_donor, sample);
        if (donor) joined_.push_back(call_site_);
      }
      if (!donor || joined_.size() > most_unwound) break;
      for (Place place = donor->place; place-- > first(donor->sample);) joined_.push_back(frames_[place]);
      last_donor = donor->sample;
    }

    StackId stack = raw_.stacks.child({}, markers_[last_donor]);
    for (std::size_t at = joined_.size(); at-- > 0;) {
      stack = raw_.stacks.child(stack, at < recorded ? joined_[at] : guessed(joined_[at]));
    }
    return last_ = stack;
  }

 private:
  static constexpr std::size_t most_unwound = 1 << 16;
  using DepthKey = std::tuple<MetricId, RawFrameId, ProcessAddress>;

  [[nodiscard]] Place first(std::size_t sample) const { return raw_.first_stack_pointer[sample]; }
  [[nodiscard]] Place end(std::size_t sample) const { return raw_.first_stack_pointer[sample + 1]; }
  [[nodiscard]] bool is_cut(std::size_t sample) const {
    return markers_[sample] && raw_.frames[markers_[sample]].kind == FrameKind::ran_out_of_dump;
  }
  // The same return address at the same stack pointer is very likely the same call, or a repeat of it.
  [[nodiscard]] DepthKey depth_key(std::size_t sample, Place place) const {
    return {samples_[sample].metric, frames_[place], raw_.stack_pointers[place]};
  }

  // Of those near in time, the one that shares most frames with the outer end of the stack so far.
  [[nodiscard]] const Sighting* best_of(const std::vector<Sighting>& sightings, std::size_t sample) const {
    const auto now = std::ranges::lower_bound(sightings, sample, {}, &Sighting::sample);
    const Sighting* best = nullptr;
    std::pair<std::size_t, std::size_t> best_score;
    const auto last = now + std::min(nearby_donors, sightings.end() - now);
    for (auto other = now - std::min(nearby_donors, now - sightings.begin()); other != last; ++other) {
      const std::size_t most = std::min({longest_context, joined_.size(), end(other->sample) - other->place});
      std::size_t shared = 1;
      while (shared < most && frames_[other->place + shared] == joined_[joined_.size() - 1 - shared]) ++shared;
      const std::pair score(shared, SIZE_MAX - (std::max(sample, other->sample) - std::min(sample, other->sample)));
      if (score <= best_score) continue;
      best_score = score;
      best = &*other;
    }
    return best;
  }

  RawFrameId guessed(RawFrameId id) {
    if (!guessed_.contains(id)) guessed_.resize(raw_.frames.size());
    RawFrame frame = raw_.frames[id];
    frame.origin = Origin::guessed;
    return guessed_[id] ? guessed_[id] : guessed_[id] = raw_.frames.add(frame);
  }

  // Of the caller of a cut stack's outermost frame, if the binary says.
  std::optional<ProcessAddress> callers_stack_pointer(std::size_t cut) {
    const RawFrameId id = frames_[first(cut)];
    const auto [entry, added] = rules_.try_emplace(id);
    if (added) entry->second = code_.rule_at(raw_.frames[id].module, raw_.frames[id].lookup_address());
    if (entry->second.kind != CompactRule::Kind::from_stack_pointer) return std::nullopt;
    return raw_.stack_pointers[first(cut)] + entry->second.cfa_offset;
  }

  // A frame larger than the dump is never seen with its caller. But the binary says where the caller's frame lies, and
  // a function that was seen just there, and that calls this one, is very likely it. Sets call_site_.
  const Sighting* caller_by_code(std::size_t cut, std::size_t sample) {
    const std::optional<ProcessAddress> place = callers_stack_pointer(cut);
    const RoutineId callee = routine_of(frames_[first(cut)]);
    if (!place || !callee) return nullptr;
    if (by_stack_pointer_.empty()) index_by_stack_pointer();
    const auto& seen = by_stack_pointer_[{samples_[sample].metric, *place}];
    const auto now = std::ranges::lower_bound(seen, sample, {}, &Sighting::sample) - seen.begin();
    for (std::ptrdiff_t step = 0; step < 8 * nearby_donors; ++step) {
      const std::ptrdiff_t at = now + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
      if (at < 0 || at >= std::ssize(seen)) continue;
      const RoutineId caller = routine_of(frames_[seen[at].place]);
      if (!caller) continue;
      const auto [entry, added] = call_sites_.try_emplace(std::pair(caller, callee));
      if (added) entry->second = find_call(caller, callee);
      call_site_ = entry->second;
      if (call_site_) return &seen[at];
    }
    return nullptr;
  }

  RoutineId routine_of(RawFrameId frame) {
    const auto [entry, added] = routines_.try_emplace(frame);
    if (added) entry->second = code_.routine_at(raw_.frames[frame].module, raw_.frames[frame].lookup_address());
    return entry->second;
  }

  RawFrameId find_call(RoutineId caller, RoutineId callee) {
    const std::vector<CallOut>& calls = code_.facts(caller).calls;
    // A caller is asked about many callees.
    std::vector<Destinations>& reached = reached_[caller];
    for (std::size_t at = 0; at < calls.size(); ++at) {
      if (at == reached.size()) reached.push_back(code_.with_jumps(calls[at].targets));
      if (!code_.includes(reached[at], callee)) continue;
      return raw_.frames.add(
          {code_.routine(caller).module, FrameKind::return_address, Origin::guessed, calls[at].return_address});
    }
    return {};
  }

  void index_by_stack_pointer() {
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      if (!is_cut(sample) || !at_depth_[depth_key(sample, first(sample))].empty()) continue;
      if (const auto place = callers_stack_pointer(sample)) by_stack_pointer_[{samples_[sample].metric, *place}];
    }
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      for (Place place = first(sample) + 1; place < end(sample); ++place) {
        const auto wanted = by_stack_pointer_.find(std::pair(samples_[sample].metric, raw_.stack_pointers[place]));
        if (wanted != by_stack_pointer_.end()) wanted->second.push_back({sample, place});
      }
    }
  }

  RawProfile& raw_;
  const std::vector<Sample>& samples_;
  IdVector<RawFrameId, RawFrameId> guessed_;
  absl::flat_hash_map<RawFrameId, CompactRule> rules_;
  CodeIndex code_;
  std::vector<RawFrameId> frames_;
  std::vector<RawFrameId> markers_;
  // Where the outermost frames of cut stacks were seen with a caller, in time order.
  absl::flat_hash_map<DepthKey, std::vector<Sighting>> at_depth_;
  absl::flat_hash_map<std::pair<MetricId, RawFrameId>, std::vector<Sighting>> anywhere_;
  absl::flat_hash_map<std::pair<MetricId, ProcessAddress>, std::vector<Sighting>> by_stack_pointer_;
  absl::flat_hash_map<RawFrameId, RoutineId> routines_;
  // For the first calls of each caller.
  absl::flat_hash_map<RoutineId, std::vector<Destinations>> reached_;
  absl::flat_hash_map<std::pair<RoutineId, RoutineId>, RawFrameId> call_sites_;
  RawFrameId call_site_;
  std::vector<RawFrameId> own_;
  std::vector<RawFrameId> joined_;
  StackId last_;
};

}  // namespace

std::vector<StackId> stitch_stacks(RawProfile& raw) {
  Stitcher stitcher(raw);
  std::vector<StackId> stacks(raw.profile.samples.size());
  for (std::size_t sample = 0; sample < stacks.size(); ++sample) stacks[sample] = stitcher.stitched(sample);
  return stacks;
}

}  // namespace proflens
