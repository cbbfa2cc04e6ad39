#include "readers/snapshot/less_detail.h"

#include <algorithm>

#include "model/invariants.h"
#include "model/profile_builder.h"

namespace proflens::snapshot {
namespace {

// Returns the new id of each location.
IdVector<LocationId, LocationId> reduce_symbols(Profile& profile, const LoadOptions& options) {
  const auto functions = std::exchange(profile.functions, {});
  const auto locations = std::exchange(profile.locations, {});
  // As in a recording, where files tell inlined functions of the same name apart.
  const bool keep_files = options.lines || options.inlines;
  if (!keep_files) profile.files.clear();
  ProfileBuilder builder(profile);
  IdVector<FunctionId, FunctionId> function_ids;
  for (Function function : functions) {
    if (!options.demangle && !function.mangled_name.empty()) function.name = std::exchange(function.mangled_name, {});
    if (!options.lines) function.line = 0;
    if (!keep_files) function.file = {};
    const std::size_t known = profile.functions.size();
    function_ids.add(builder.function(function.name, function.module, function.file));
    if (profile.functions.size() > known) profile.functions.back() = std::move(function);
  }
  IdVector<LocationId, LocationId> location_ids;
  for (const Location& location : locations) {
    const FunctionId function = function_ids[location.function];
    location_ids.add(options.lines ? builder.location(function, location.file, location.line)
                                   : builder.location(function));
  }

  ArcGraph& graph = profile.graph;
  for (LocationId& location : graph.self_locations) location = location_ids[location];
  for (Arc& arc : graph.arcs) arc = {location_ids[arc.site], function_ids[arc.callee], arc.calls};
  for (FunctionId& function : graph.known_functions) function = function_ids[function];
  return location_ids;
}

void reduce_stacks(Profile& profile, const IdVector<LocationId, LocationId>& location_ids, bool keep_inlines) {
  const StackTable stacks = std::exchange(profile.stacks, {});
  IdVector<StackId, StackId> stack_ids(stacks.size());
  for (const StackId stack : stacks.ids()) {
    const StackId parent = stacks.parent(stack) ? stack_ids[stacks.parent(stack)] : StackId();
    const Frame frame = stacks.label(stack);
    const bool is_dropped = frame.inlined() && !keep_inlines && parent;
    stack_ids[stack] = is_dropped ? parent : profile.stacks.child(parent, frame.at(location_ids[frame.location()]));
  }
  for (Sample& sample : profile.samples) {
    sample.stack = stack_ids[sample.stack];
    if (sample.recorded_stack) sample.recorded_stack = stack_ids[sample.recorded_stack];
    if (sample.recorded_stack == sample.stack) sample.recorded_stack = {};
  }
}

void note_if_not_stitched(Profile& profile) {
  if (std::ranges::count(profile.findings, "truncated-stacks", &Finding::code) == 0) return;
  for (const StackId stack : profile.stacks.ids()) {
    if (profile.stacks.label(stack).origin() == Origin::guessed) return;
  }
  profile.findings.push_back(
      {.code = "not-stitched",
       .message = "--stitch needs the addresses of the recording, which a snapshot does not hold.",
       .fix = "Make the snapshot with --stitch."});
}

}  // namespace

void reduce_detail(Profile& profile, const LoadOptions& options) {
  for (Sample& sample : profile.samples) {
    if (!options.repair && sample.recorded_stack) sample.stack = sample.recorded_stack;
    if (!options.repair || !options.keep_recorded_stacks) sample.recorded_stack = {};
  }
  if (options.stitch) note_if_not_stitched(profile);
  if (options.inlines && options.lines && options.demangle) return;
  check_and_total(profile);
  reduce_stacks(profile, reduce_symbols(profile, options), options.inlines);
}

}  // namespace proflens::snapshot
