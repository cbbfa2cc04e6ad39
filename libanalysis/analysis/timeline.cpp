#include "analysis/timeline.h"

#include <algorithm>
#include <map>

namespace proflens {
namespace {

using ThreadKey = std::pair<std::int32_t, std::int32_t>;

ThreadKey key_of(const Thread& thread) { return {thread.pid, thread.tid}; }

}  // namespace

std::vector<ThreadCost> threads_by_cost(const Profile& profile, MetricId metric) {
  IdVector<ThreadId, std::optional<Cost>> costs(profile.threads.size());
  for (const Sample& sample : profile.samples) {
    if (sample.metric == metric && sample.thread)
      costs[sample.thread] = costs[sample.thread].value_or(0) + sample.weight;
  }
  std::map<ThreadKey, ThreadCost> merged;
  for (const ThreadId thread : profile.threads.ids()) {
    if (!costs[thread]) continue;
    ThreadCost& entry = merged[key_of(profile.threads[thread])];
    if (!entry.thread || costs[thread] > costs[entry.thread]) entry.thread = thread;
    entry.cost += *costs[thread];
  }
  std::vector<ThreadCost> result;
  result.reserve(merged.size());
  for (const auto& [key, entry] : merged) result.push_back(entry);
  std::ranges::stable_sort(result, std::greater(), &ThreadCost::cost);
  return result;
}

Timeline build_timeline(const Profile& profile, MetricId metric, std::size_t most_buckets, std::size_t most_threads) {
  Timeline timeline;
  if (!profile.has_timeline) return timeline;
  std::size_t samples = 0;
  for (const Sample& sample : profile.samples) {
    timeline.duration = std::max(timeline.duration, sample.time);
    samples += sample.metric == metric;
  }
  // With fewer samples to a bucket, steady work would look like a comb.
  constexpr std::size_t samples_per_bucket = 8;
  const std::size_t buckets =
      std::clamp<std::size_t>(most_buckets, 1, std::max<std::size_t>(samples / samples_per_bucket, 20));

  timeline.rows.push_back({{}, profile.metrics[metric].total, std::vector<Cost>(buckets)});
  std::map<ThreadKey, std::size_t> row_by_key;
  for (const ThreadCost& entry : threads_by_cost(profile, metric)) {
    if (row_by_key.size() == most_threads) break;
    row_by_key[key_of(profile.threads[entry.thread])] = timeline.rows.size();
    timeline.rows.push_back({entry.thread, entry.cost, std::vector<Cost>(buckets)});
  }
  IdVector<ThreadId, std::size_t> row_of;
  for (const Thread& thread : profile.threads) row_of.add(row_by_key[key_of(thread)]);

  const double buckets_per_ns = static_cast<double>(buckets) / (static_cast<double>(timeline.duration) + 1);
  for (const Sample& sample : profile.samples) {
    if (sample.metric != metric) continue;
    const auto bucket =
        std::min(buckets - 1, static_cast<std::size_t>(static_cast<double>(sample.time) * buckets_per_ns));
    timeline.rows.front().buckets[bucket] += sample.weight;
    if (sample.thread && row_of[sample.thread] != 0)
      timeline.rows[row_of[sample.thread]].buckets[bucket] += sample.weight;
  }
  return timeline;
}

}  // namespace proflens
