#include "analysis/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/diff/stable_names.h"
#include "analysis/expand_arcs.h"
#include "analysis/merge_findings.h"
#include "analysis/merge_graph.h"
#include "model/invariants.h"
#include "model/profile_builder.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens {
namespace {

bool has_data(const Profile& profile) {
  return !profile.samples.empty() || !profile.graph.self_locations.empty() || !profile.graph.arcs.empty();
}

// Arcs add up only if they share out cost in the same way.
bool are_same_kind(const Profile& one, const Profile& other) {
  if (one.has_stacks || other.has_stacks) return one.has_stacks == other.has_stacks;
  if (one.graph.arcs.empty() || other.graph.arcs.empty()) return true;
  const bool has_costs = one.graph.arc_costs.rows() > 0;
  return has_costs == (other.graph.arc_costs.rows() > 0) &&
         (has_costs || one.graph.has_call_counts == other.graph.has_call_counts);
}

// Higher where more of a module's code may have no name.
int doubt_of(BinaryStatus status) { return static_cast<int>(status); }

}  // namespace

class ProfileMerger::Sum {
 public:
  void add(Profile profile) {
    add_description(profile.description);
    if (has_data(profile)) agree_on_kind(profile);
    IdMaps ids{.metrics = add_metrics(profile)};
    add_symbols(profile, ids);
    findings_.add(profile, ids.metrics);
    add_samples(profile, ids);
    if (!sum_.has_stacks || sum_.graph.has_call_counts) graph_.add(profile, ids, sum_);
  }

  Profile finish() {
    if (sum_.metrics.empty()) throw Error("there is no profile to merge");
    if (sum_.has_timeline) std::ranges::stable_sort(sum_.samples, {}, &Sample::time);
    if (profiles_ > 1) {
      sum_.description.source += fmt::format(" and {} more", profiles_ - 1);
      sum_.description.details.emplace_back("merged profiles", std::to_string(profiles_));
    }
    check_and_total(sum_);
    sum_.findings = findings_.of_sum(sum_);
    add_own_findings();
    return std::move(sum_);
  }

 private:
  // Keeps what all profiles agree on.
  void add_description(const Description& added) {
    Description& common = sum_.description;
    if (profiles_++ == 0) common = added;
    if (common.format != added.format) common.format = "mixed";
    if (common.command != added.command) common.command.clear();
    std::erase_if(common.details, [&](const auto& detail) { return std::ranges::count(added.details, detail) == 0; });
  }

  void agree_on_kind(Profile& profile) {
    if (!has_data(sum_)) {
      sum_.has_stacks = profile.has_stacks;
      sum_.has_timeline = profile.has_timeline;
      sum_.graph.has_call_counts = profile.graph.has_call_counts;
    } else if (!are_same_kind(sum_, profile)) {
      update_totals(sum_);
      sum_ = expand_arcs(std::move(sum_));
      profile = expand_arcs(std::move(profile));
    }
    sum_.stacks_are_estimated = sum_.stacks_are_estimated || profile.stacks_are_estimated;
    if (sum_.has_timeline && !profile.has_timeline) {
      sum_.has_timeline = false;
      for (Sample& sample : sum_.samples) sample = without_time(sample);
    }
    // The calls of only some runs would pass for those of all.
    if (!profile.graph.has_call_counts) sum_.graph.has_call_counts = false;
    if (sum_.has_stacks && !sum_.graph.has_call_counts) sum_.graph = {};
  }

  IdVector<MetricId, MetricId> add_metrics(Profile& profile) {
    IdVector<MetricId, MetricId> ids;
    // One profile can have two events of the same name.
    std::set<MetricId> taken;
    for (const MetricId own : profile.metrics.ids()) {
      const Metric& added = profile.metrics[own];
      MetricId id(0);
      while (sum_.metrics.contains(id) && (sum_.metrics[id].name != added.name || taken.contains(id)))
        id = MetricId(id.index() + 1);
      if (!sum_.metrics.contains(id)) {
        sum_.metrics.add({.name = added.name, .unit = added.unit, .exact = added.exact, .samples = 0});
        widen_graph(sum_);
        profiles_with_metric_.add(0);
      }
      Metric& metric = sum_.metrics[id];
      if (metric.unit != added.unit) {
        throw file_error(profile.description.source,
                         fmt::format("its event {} is in {}, but that of {} is in {}, so they cannot be added",
                                     added.name, added.unit, sum_.description.source, metric.unit));
      }
      raise_decimals(sum_, id, added.decimals);
      raise_decimals(profile, own, metric.decimals);
      metric.exact = metric.exact && added.exact;
      metric.samples = metric.samples && added.samples ? std::optional(*metric.samples + *added.samples) : std::nullopt;
      profiles_with_metric_[id] += has_data(profile) ? 1 : 0;
      taken.insert(id);
      ids.add(id);
    }
    profiles_with_data_ += has_data(profile) ? 1 : 0;
    return ids;
  }

  // The same binary may have another path on another machine, and the same path may hold another build.
  ModuleId add_module(const Module& added) {
    std::vector<std::string> keys{is_jit_module(added.path) ? "jit" : "path " + added.path};
    if (!added.build_id.empty()) keys.insert(keys.begin(), "build " + added.build_id);
    if (added.is_main) keys.push_back("program " + std::string(base_name(added.path)));
    const auto known = std::ranges::find_if(keys, [&](const std::string& key) { return modules_.contains(key); });
    const ModuleId id = known == keys.end() ? sum_.modules.add(added) : modules_[*known];
    for (const std::string& key : keys) modules_.try_emplace(key, id);

    Module& module = sum_.modules[id];
    module.is_main = module.is_main || added.is_main;
    if (doubt_of(added.status) > doubt_of(module.status)) {
      module.status = added.status;
      module.found_at = added.found_at;
      module.debug_file = added.debug_file;
    }
    if (!module.build_id.empty() && !added.build_id.empty() && module.build_id != added.build_id &&
        !is_jit_module(added.path)) {
      rebuilt_modules_.insert(module.path);
    }
    return id;
  }

  void add_symbols(const Profile& profile, IdMaps& ids) {
    IdVector<ModuleId, ModuleId> modules;
    for (const Module& module : profile.modules) modules.add(add_module(module));
    IdVector<FileId, FileId> files;
    for (const std::string& file : profile.files) files.add(builder_.file(file));
    const auto file_in_sum = [&](FileId file) { return file ? files[file] : file; };
    for (const Function& function : profile.functions) {
      const std::size_t known = sum_.functions.size();
      ids.functions.add(builder_.function(function.name, function.module ? modules[function.module] : ModuleId(),
                                          file_in_sum(function.file)));
      if (sum_.functions.size() == known) continue;
      sum_.functions.back().mangled_name = function.mangled_name;
      sum_.functions.back().line = function.line;
    }
    for (const Location& location : profile.locations) {
      ids.locations.add(builder_.location(ids.functions[location.function], file_in_sum(location.file), location.line));
    }
  }

  static Sample without_time(Sample sample) {
    sample.time = 0;
    sample.cpu = Sample::no_cpu;
    return sample;
  }

  void add_samples(const Profile& profile, const IdMaps& ids) {
    IdVector<ThreadId, ThreadId> threads;
    for (const Thread& thread : profile.threads) threads.add(builder_.thread(thread.pid, thread.tid, thread.name));
    IdVector<StackId, StackId> stacks(profile.stacks.size());
    const auto stack_in_sum = [&](StackId stack) { return stack ? stacks[stack] : stack; };
    for (const StackId stack : profile.stacks.ids()) {
      const Frame frame = profile.stacks.label(stack);
      stacks[stack] =
          sum_.stacks.child(stack_in_sum(profile.stacks.parent(stack)), frame.at(ids.locations[frame.location()]));
    }
    for (Sample sample : profile.samples) {
      sample.stack = stacks[sample.stack];
      sample.recorded_stack = stack_in_sum(sample.recorded_stack);
      sample.thread = sample.thread ? threads[sample.thread] : ThreadId();
      sample.metric = ids.metrics[sample.metric];
      if (sum_.has_timeline) {
        sum_.samples.push_back(sample);
        continue;
      }
      const auto [row, added] =
          sample_rows_.try_emplace({sample.stack, sample.recorded_stack, sample.thread, sample.metric}, 0);
      if (added || sum_.samples[row->second].count > UINT32_MAX - sample.count) {
        row->second = sum_.samples.size();
        sum_.samples.push_back(without_time(sample));
      } else {
        add_checked(sum_.samples[row->second].weight, sample.weight);
        sum_.samples[row->second].count += sample.count;
      }
    }
  }

  void add_own_findings() {
    for (const MetricId id : sum_.metrics.ids()) {
      if (profiles_with_metric_[id] == profiles_with_data_ || sum_.metrics[id].total == 0) continue;
      sum_.findings.push_back(
          {.code = "different-events",
           .severity = Severity::warning,
           .share = 1,
           .message = fmt::format("Only {} of the {} profiles have the event {}.", profiles_with_metric_[id],
                                  profiles_with_data_, sum_.metrics[id].name),
           .fix = "Record the same event in every run, or see the others with --event.",
           .metric = id});
    }
    if (rebuilt_modules_.empty()) return;
    sum_.findings.push_back(
        {.code = "different-builds",
         .message = fmt::format("The profiles are of different builds of {}, whose line numbers may differ.",
                                fmt::join(rebuilt_modules_, ", ")),
         .fix = "To compare builds, use `proflens diff`.",
         .modules = {rebuilt_modules_.begin(), rebuilt_modules_.end()}});
  }

  Profile sum_;
  ProfileBuilder builder_{sum_};
  GraphSum graph_;
  FindingSums findings_;
  absl::flat_hash_map<std::string, ModuleId> modules_;
  absl::flat_hash_map<std::tuple<StackId, StackId, ThreadId, MetricId>, std::size_t> sample_rows_;
  std::set<std::string> rebuilt_modules_;
  std::size_t profiles_ = 0;
  std::size_t profiles_with_data_ = 0;
  IdVector<MetricId, std::size_t> profiles_with_metric_;
};

ProfileMerger::ProfileMerger() : sum_(std::make_unique<Sum>()) {}
ProfileMerger::~ProfileMerger() = default;

void ProfileMerger::add(Profile profile) { sum_->add(std::move(profile)); }
Profile ProfileMerger::finish() && { return sum_->finish(); }

Profile merge_profiles(std::vector<Profile> profiles) {
  ProfileMerger merger;
  for (Profile& profile : profiles) merger.add(std::move(profile));
  return std::move(merger).finish();
}

}  // namespace proflens
