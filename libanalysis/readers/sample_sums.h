// sample_sums.h: adds samples to a profile with no timeline, in one row for each stack, thread and event.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "model/profile.h"

namespace proflens {

class SampleSums {
 public:
  explicit SampleSums(Profile& profile) : samples_(profile.samples) {}

  void add(const Sample& sample) {
    const auto [row, added] = rows_.try_emplace({sample.stack, sample.thread, sample.metric}, samples_.size());
    if (added || samples_[row->second].count > UINT32_MAX - sample.count) {
      row->second = samples_.size();
      samples_.push_back(sample);
      return;
    }
    add_checked(samples_[row->second].weight, sample.weight);
    samples_[row->second].count += sample.count;
  }

 private:
  std::vector<Sample>& samples_;
  absl::flat_hash_map<std::tuple<StackId, ThreadId, MetricId>, std::uint32_t> rows_;
};

}  // namespace proflens
