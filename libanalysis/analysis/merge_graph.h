// merge_graph.h: adds the arcs and self costs of one profile to those of another.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "model/profile.h"

namespace proflens {

// Where each row of one profile's tables is in another's.
struct IdMaps {
  IdVector<MetricId, MetricId> metrics;
  IdVector<FunctionId, FunctionId> functions;
  IdVector<LocationId, LocationId> locations;
};

// Multiplies the event's costs, so that they have more decimals. The graph must have a column for the event.
void raise_decimals(Profile& profile, MetricId metric, int decimals);

// Adds a column of zeros to the graph's costs for each event that has none.
void widen_graph(Profile& profile);

class GraphSum {
 public:
  // `sum` has a column for each event, and both have the same decimals.
  void add(const Profile& profile, const IdMaps& ids, Profile& sum);

 private:
  absl::flat_hash_map<LocationId, std::size_t> self_rows_;
  absl::flat_hash_map<std::pair<LocationId, FunctionId>, std::size_t> arc_rows_;
};

}  // namespace proflens
