#include "builders/drawn_profile.h"

#include <sstream>

#include "builders/catch.h"
#include "model/invariants.h"
#include "model/profile_builder.h"

namespace proflens::test {

Profile draw_stacks(std::string_view text) {
  Profile profile{.description = {"drawn", "drawn"}};
  const MetricId metric = profile.metrics.add({.name = "cost", .samples = 0});
  ProfileBuilder builder(profile);
  std::istringstream lines{std::string(text)};
  Cost weight = 0;
  for (std::string path; lines >> path >> weight;) {
    StackId stack;
    std::istringstream names(path);
    for (std::string name; std::getline(names, name, ';');) {
      stack = profile.stacks.child(stack, Frame(builder.location(builder.function(name))));
    }
    profile.samples.push_back(
        {.weight = weight, .stack = stack, .metric = metric, .count = static_cast<std::uint32_t>(std::abs(weight))});
  }
  check_and_total(profile);
  return profile;
}

Profile draw_arcs(std::string_view text) {
  Profile profile{.description = {"drawn", "drawn"}, .has_stacks = false};
  profile.metrics.add({.name = "cost"});
  ArcGraph& graph = profile.graph = {.self_costs = CostMatrix(1), .arc_costs = CostMatrix(1), .has_call_counts = true};
  ProfileBuilder builder(profile);
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string names;
    Cost number = 0;
    if (!(words >> names >> number)) continue;
    const std::size_t arrow = names.find('>');
    const LocationId location = builder.location(builder.function(names.substr(0, arrow)));
    if (arrow == std::string::npos) {
      graph.self_locations.push_back(location);
      graph.self_costs.add_row()[0] = number;
      continue;
    }
    graph.arcs.push_back({location, builder.function(names.substr(arrow + 1)), static_cast<std::uint64_t>(number)});
    if (words >> number) graph.arc_costs.add_row()[0] = number;
  }
  check_and_total(profile);
  return profile;
}

FunctionId id_of(const Profile& profile, std::string_view name) {
  for (const FunctionId function : profile.functions.ids()) {
    if (profile.functions[function].name == name) return function;
  }
  FAIL("no function named " << name);
  return {};
}

Stacks stacks_of(const Profile& profile, MetricId metric) {
  Stacks stacks;
  std::vector<Frame> frames;
  for (const Sample& sample : profile.samples) {
    if (sample.metric != metric) continue;
    profile.stacks.path_to(sample.stack, frames);
    std::string path;
    for (const Frame frame : frames) {
      path += (path.empty() ? "" : ";") + profile.functions[profile.locations[frame.location()].function].name;
    }
    stacks[path] += sample.weight;
  }
  return stacks;
}

}  // namespace proflens::test
