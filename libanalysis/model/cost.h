// cost.h: amounts of an event, and the events themselves.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/id.h"

namespace proflens {

// In the metric's unit, times ten to the power of its `decimals`.
using Cost = std::int64_t;

using MetricId = Id<struct MetricTag>;

struct Metric {
  std::string name;
  // "ns" for time, else "count", "bytes", "samples" or the file's own word.
  std::string unit = "count";
  int decimals = 0;
  // Counted, not sampled: the same run would give the same figure again.
  bool exact = false;
  Cost total = 0;
  // Empty where the input does not say how many samples it took.
  std::optional<std::uint64_t> samples;

  bool operator==(const Metric&) const = default;
};

// One cost for each metric in each row.
class CostMatrix {
 public:
  CostMatrix() = default;
  explicit CostMatrix(std::size_t metrics, std::size_t rows = 0) : metrics_(metrics), cells_(metrics * rows) {}

  [[nodiscard]] std::size_t metrics() const { return metrics_; }
  [[nodiscard]] std::size_t rows() const { return metrics_ == 0 ? 0 : cells_.size() / metrics_; }
  // Adds a row of zeros.
  std::span<Cost> add_row() {
    cells_.resize(cells_.size() + metrics_);
    return {cells_.data() + cells_.size() - metrics_, metrics_};
  }
  std::span<Cost> row(std::size_t index) { return {cells_.data() + index * metrics_, metrics_}; }
  [[nodiscard]] std::span<const Cost> row(std::size_t index) const {
    return {cells_.data() + index * metrics_, metrics_};
  }
  Cost& at(std::size_t index, MetricId metric) { return cells_[index * metrics_ + metric.index()]; }
  [[nodiscard]] Cost at(std::size_t index, MetricId metric) const { return cells_[index * metrics_ + metric.index()]; }

  bool operator==(const CostMatrix&) const = default;

 private:
  std::size_t metrics_ = 0;
  std::vector<Cost> cells_;
};

// Throws an Error if the sum does not fit in 64 bits.
[[noreturn]] void fail_cost_overflow();
inline void add_checked(Cost& sum, Cost cost) {
  if (__builtin_add_overflow(sum, cost, &sum)) [[unlikely]]
    fail_cost_overflow();
}

// The exact figure in the metric's unit, for JSON, CSV and other files: "1200" or "334.618".
[[nodiscard]] std::string plain_cost(Cost cost, const Metric& metric);
// For people: "1.20 s", "34,100" or "2.5 MB".
[[nodiscard]] std::string readable_cost(Cost cost, const Metric& metric);
// "12,345"
[[nodiscard]] std::string readable_count(std::uint64_t count);
// "12.34%", or "-" of a zero total.
[[nodiscard]] std::string readable_share(Cost cost, Cost total);

}  // namespace proflens
