#include "analysis/diff/compared_run.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/selection.h"
#include "analysis/used_stacks.h"
#include "readers/snapshot/snapshot_format.h"
#include "support/error.h"

namespace proflens {
namespace {

constexpr int share_decimals = 6;

// The same for two events that measure the same thing, whatever the profiler and the modifiers.
std::string kind_of(const Metric& metric) {
  std::string name = metric.name;
  // Modifiers follow the last colon or slash: "cycles:uP" and "cpu/cycles/u", but not "sched:sched_switch".
  const std::size_t last = name.find_last_of(":/");
  if (last != std::string::npos && name.find_first_not_of("ukhpPGHSDIWe", last + 1) == std::string::npos) {
    name.erase(last);
  }
  if (name.starts_with("cpu/")) name.erase(0, 4);
  if (name == "cpu-clock" || name == "task-clock" || name == "cpu") name = "time";
  if (name == "cpu-cycles") name = "cycles";
  if (name == "Ir") name = "instructions";
  return name + " in " + metric.unit;
}

MetricId counterpart(const Profile& profile, const Metric& wanted) {
  const std::string kind = kind_of(wanted);
  MetricId found;
  for (const MetricId id : profile.metrics.ids()) {
    const Metric& metric = profile.metrics[id];
    if (metric.name == wanted.name && metric.unit == wanted.unit) return id;
    if (!found && kind_of(metric) == kind) found = id;
  }
  return found;
}

// A pprof file sums the samples of a stack into one row, and its reader can count only rows.
bool is_from_pprof(const Description& description) {
  const std::pair<std::string, std::string> snapshot_of_pprof(snapshot::original_format_label, "pprof");
  return description.format == "pprof" || std::ranges::count(description.details, snapshot_of_pprof) > 0;
}

bool knows_sample_count(const ComparedRun& run) {
  return run.event().samples.value_or(0) > 0 && !is_from_pprof(run.profile->description);
}

std::vector<Cost> self_costs_of(const ComparedRun& run) {
  std::vector<Cost> magnitudes;
  for (const Sample& sample : run.profile->samples) {
    if (sample.metric == run.metric && sample.weight != 0) magnitudes.push_back(std::abs(sample.weight));
  }
  const CostMatrix& costs = run.profile->graph.self_costs;
  for (std::size_t row = 0; row < costs.rows(); ++row) {
    if (const Cost cost = costs.at(row, run.metric)) magnitudes.push_back(std::abs(cost));
  }
  return magnitudes;
}

// Weights that are periods betray themselves by a common factor, or else by the many stacks that were hit only once.
Cost guess_sample_cost(std::vector<Cost> costs, Cost magnitude, bool is_sampled) {
  Cost factor = 0;
  for (const Cost cost : costs) factor = std::gcd(factor, cost);
  const auto lower_quartile = costs.begin() + costs.size() / 4;
  std::nth_element(costs.begin(), lower_quartile, costs.end());
  // Round figures and equal ones have large factors too, and must not leave the run with hardly any samples.
  const bool is_period =
      is_sampled || magnitude / factor >= 100 || (factor % 1000 != 0 && std::ranges::max(costs) / factor > 2);
  return std::max({is_period ? factor : 1, std::min(*lower_quartile, magnitude / 1000)});
}

void copy_stacks(const ComparedRun& run, Profile& to) {
  const Profile& from = *run.profile;
  const auto used = mark_used_stacks(from, run.metric);
  IdVector<StackId, StackId> copies(from.stacks.size());
  for (const StackId stack : from.stacks.ids()) {
    if (!used[stack]) continue;
    const StackId parent = from.stacks.parent(stack);
    const StackId above = parent ? copies[parent] : StackId();
    const FunctionId own = from.function_of(stack);
    const Frame frame(LocationId(run.function_ids[own].index()));
    const bool is_clone = parent && to.stacks.label(above) == frame && from.function_of(parent) != own;
    copies[stack] = is_clone ? above : to.stacks.child(above, frame);
  }
  for (const Sample& sample : from.samples) {
    if (sample.metric != run.metric) continue;
    to.samples.push_back(
        {.weight = sample.weight, .stack = copies[sample.stack], .metric = MetricId(0), .count = sample.count});
  }
}

void copy_graph(const ComparedRun& run, ArcGraph& to) {
  const ArcGraph& from = run.profile->graph;
  const auto function_at = [&](LocationId location) { return run.profile->locations[location].function; };
  to = {.self_costs = CostMatrix(1),
        .arc_costs = CostMatrix(1),
        .costs_are_estimated = from.costs_are_estimated,
        .has_call_counts = from.has_call_counts,
        .known_inclusive = CostMatrix(1)};
  for (std::size_t row = 0; row < from.self_locations.size(); ++row) {
    const Cost cost = from.self_costs.at(row, run.metric);
    if (cost == 0) continue;
    to.self_locations.emplace_back(run.function_ids[function_at(from.self_locations[row])].index());
    to.self_costs.add_row()[0] = cost;
  }
  for (std::size_t row = 0; row < from.arcs.size(); ++row) {
    const Arc& arc = from.arcs[row];
    const FunctionId caller = run.function_ids[function_at(arc.site)];
    const FunctionId callee = run.function_ids[arc.callee];
    if (caller == callee && function_at(arc.site) != arc.callee) continue;
    to.arcs.push_back({LocationId(caller.index()), callee, arc.calls});
    if (from.arc_costs.rows() > 0) to.arc_costs.add_row()[0] = from.arc_costs.at(row, run.metric);
  }
  // A clone's inclusive cost is part of its function's.
  absl::flat_hash_map<FunctionId, std::size_t> rows;
  for (std::size_t row = 0; row < from.known_functions.size(); ++row) {
    const FunctionId function = run.function_ids[from.known_functions[row]];
    if (!function) continue;
    const auto [entry, added] = rows.try_emplace(function, rows.size());
    if (added) {
      to.known_functions.push_back(function);
      to.known_inclusive.add_row();
    }
    Cost& known = to.known_inclusive.row(entry->second)[0];
    known = std::max(known, from.known_inclusive.at(row, run.metric));
  }
}

}  // namespace

bool ComparedRun::counts_samples() const {
  return profile->has_stacks && !profile->stacks_are_estimated && !event().exact && knows_sample_count(*this);
}

std::vector<ComparedRun> choose_events(const Runs& before, const Runs& after, const DiffOptions& options) {
  if (before.empty() || after.empty()) throw Error("a comparison needs at least one run on each side");
  std::vector<ComparedRun> runs;
  for (const Profile* profile : before) runs.push_back({profile, before_side});
  for (const Profile* profile : after) runs.push_back({profile, after_side});

  const auto own_choice = [&](const Profile& profile) { return find_metric(profile, options.event); };
  // A run with no data may not even name its event, so it fits any.
  const auto is_empty = [](const Profile* profile) {
    return std::all_of(profile->metrics.begin(), profile->metrics.end(), [](auto& event) { return event.total == 0; });
  };
  const auto first_with_data = std::ranges::find_if_not(runs, is_empty, &ComparedRun::profile);
  const Profile& reference = *(first_with_data == runs.end() ? runs.begin() : first_with_data)->profile;
  const auto lacks = [&](const Metric& metric) {
    return std::ranges::find_if(
        runs, [&](const ComparedRun& run) { return !counterpart(*run.profile, metric) && !is_empty(run.profile); });
  };

  const Metric* wanted = &reference.metrics[own_choice(reference)];
  if (options.event.empty() && lacks(*wanted) != runs.end()) {
    const auto shared = std::find_if(reference.metrics.begin(), reference.metrics.end(), [&](const Metric& metric) {
      return metric.total != 0 && lacks(metric) == runs.end();
    });
    if (shared != reference.metrics.end()) wanted = &*shared;
  }
  if (const auto odd = lacks(*wanted); odd != runs.end() && !options.normalize) {
    const Metric& other = odd->profile->metrics[own_choice(*odd->profile)];
    throw Error(fmt::format(
        "cannot compare {} ({}) of {} with {} ({}) of {}: they are different events. Record the same event on both "
        "sides, or compare shares of the total with --normalize",
        wanted->name, wanted->unit, reference.description.source, other.name, other.unit,
        odd->profile->description.source));
  }
  for (ComparedRun& run : runs) {
    run.metric = counterpart(*run.profile, *wanted);
    if (!run.metric) run.metric = is_empty(run.profile) ? MetricId(0) : own_choice(*run.profile);
  }
  return runs;
}

Metric common_metric(std::span<const ComparedRun> runs, bool normalize) {
  const auto with_data = std::ranges::find_if(runs, [](const ComparedRun& run) { return run.event().total != 0; });
  const Metric& first = (with_data == runs.end() ? runs.front() : *with_data).event();
  Metric common{.name = first.name, .unit = normalize ? "%" : first.unit, .exact = true};
  for (const ComparedRun& run : runs) {
    common.decimals = normalize ? share_decimals : std::max(common.decimals, run.event().decimals);
    common.exact = common.exact && run.event().exact;
  }
  return common;
}

void set_scales(std::span<ComparedRun> runs, const Metric& common, bool normalize) {
  // Nobody takes this many samples in one run, so larger weights are periods or bytes.
  constexpr Cost most_samples = 10'000'000;
  long double all_runs = 0;
  for (ComparedRun& run : runs) {
    const Metric& event = run.event();
    std::vector<Cost> costs = self_costs_of(run);
    const Cost magnitude = std::accumulate(costs.begin(), costs.end(), Cost{0});
    if (magnitude == 0) continue;
    run.scale = normalize ? 100 * std::pow(10.0L, common.decimals) / magnitude
                          : std::pow(10.0L, common.decimals - event.decimals);
    all_runs += magnitude * run.scale;
    if (event.exact) continue;
    run.sample_cost = static_cast<double>(run.scale);
    if (knows_sample_count(run)) {
      run.sample_cost *= static_cast<double>(magnitude) / static_cast<double>(*event.samples);
    } else if (magnitude > most_samples || event.decimals > 0 || event.unit == "ns" || event.unit == "bytes") {
      run.sample_cost *= static_cast<double>(guess_sample_cost(std::move(costs), magnitude, event.samples.has_value()));
      run.sample_cost_is_guessed = true;
    }
  }
  if (all_runs >= static_cast<long double>(INT64_MAX)) fail_cost_overflow();
}

Cost CostScaler::operator()(Cost cost) {
  if (scale_ == 1) return cost;
  given_ += cost;
  const Cost earlier = std::exchange(returned_, std::llround(given_ * scale_));
  return returned_ - earlier;
}

Profile under_common_ids(const ComparedRun& run, const Profile& names, bool with_names) {
  Profile copy{.description = run.profile->description,
               .has_stacks = run.profile->has_stacks,
               .stacks_are_estimated = run.profile->stacks_are_estimated};
  copy.metrics.add(run.event());
  copy_stacks(run, copy);
  copy_graph(run, copy.graph);
  if (with_names || !copy.has_stacks || copy.graph.has_call_counts) {
    copy.modules = names.modules;
    copy.files = names.files;
    copy.functions = names.functions;
    copy.locations = names.locations;
  }
  return copy;
}

}  // namespace proflens
