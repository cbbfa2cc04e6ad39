// timeline.h: when each thread incurred its cost.
#pragma once

#include <vector>

#include "model/profile.h"

namespace proflens {

struct Timeline {
  struct Row {
    // A thread has several ids if it was renamed; this is the one with the most cost. None for the sum of all.
    ThreadId thread;
    Cost total = 0;
    // Equal spans of time.
    std::vector<Cost> buckets;
  };

  // The time of the last sample.
  std::uint64_t duration = 0;
  // The sum of all threads, then the busiest threads by falling cost. Empty if the profile has no timeline.
  std::vector<Row> rows;
};

// Uses fewer than `most_buckets` if there are too few samples to fill them, but at least one.
[[nodiscard]] Timeline build_timeline(const Profile& profile, MetricId metric, std::size_t most_buckets,
                                      std::size_t most_threads);

struct ThreadCost {
  ThreadId thread;
  Cost cost = 0;
};

// One entry for each process and thread id that has samples, under its costliest name, by falling cost.
[[nodiscard]] std::vector<ThreadCost> threads_by_cost(const Profile& profile, MetricId metric);

}  // namespace proflens
