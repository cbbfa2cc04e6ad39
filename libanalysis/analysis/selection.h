// selection.h: narrows a profile to an event, to threads, to a time, or to the stacks through some functions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/profile.h"

namespace proflens {

// Nanoseconds since the recording began, both ends included.
struct TimeRange {
  std::uint64_t from = 0;
  std::uint64_t to = UINT64_MAX;

  bool operator==(const TimeRange&) const = default;
};

// An empty member selects everything.
struct Selection {
  std::vector<std::int32_t> pids;
  std::vector<std::int32_t> tids;
  std::vector<std::string> comms;
  std::vector<std::uint32_t> cpus;
  std::optional<TimeRange> time;
  // Regular expressions, searched for in function names. `focus` keeps the stacks that have a match. `hide` takes
  // matching frames out, and gives their cost to the caller.
  std::string focus;
  std::string hide;
  // False for the stacks as they were recorded.
  bool repaired = true;

  [[nodiscard]] bool needs_timeline() const { return time || !cpus.empty(); }
  bool operator==(const Selection&) const = default;
};

// Ids of metrics, modules, functions, locations and threads stay valid. With `focus` or `hide`, a profile of arcs
// becomes one of estimated stacks. Throws an Error for a bad expression, or a filter that the profile has no data for.
[[nodiscard]] Profile select(Profile profile, const Selection& selection);

// For an empty name, the first event that has any cost. "cycles" also finds "cycles:u". Throws an Error that lists the
// events.
[[nodiscard]] MetricId find_metric(const Profile& profile, std::string_view name);

// Drops every other event.
[[nodiscard]] Profile only_metric(Profile profile, MetricId metric);

}  // namespace proflens
