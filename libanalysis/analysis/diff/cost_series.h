// cost_series.h: the costs of functions, paths or edges in every run of a comparison.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "analysis/diff/compared_run.h"

namespace proflens {

// For each side, the sum of the squared weights of the samples: the variance that sampling alone gives the cost.
using Squares = std::array<double, 2>;

// The nearest whole number to sum / runs.
template <class Integer>
[[nodiscard]] Integer mean_of(Integer sum, std::size_t runs) {
  return runs == 1 ? sum : static_cast<Integer>(std::round(static_cast<long double>(sum) / runs));
}

inline void add_calls(CallCounts& sums, Side side, std::uint64_t calls) {
  std::uint64_t& sum = side == before_side ? sums.before : sums.after;
  if (__builtin_add_overflow(sum, calls, &sum)) fail_cost_overflow();
}

[[nodiscard]] inline CallCounts mean_calls(const CallCounts& sums, const Diff& diff) {
  return {mean_of(sums.before, diff.before.sources.size()), mean_of(sums.after, diff.after.sources.size())};
}

// The sides on which something occurs.
class Sides {
 public:
  void add(Side side) { bits_ |= 1U << side; }
  void add(Sides other) { bits_ |= other.bits_; }
  [[nodiscard]] bool has(Side side) const { return (bits_ >> side & 1) != 0; }
  [[nodiscard]] bool has_one() const { return has(before_side) != has(after_side); }
  [[nodiscard]] Presence presence() const {
    return !has_one() ? Presence::both : has(after_side) ? Presence::added : Presence::removed;
  }

 private:
  std::uint8_t bits_ = 0;
};

struct Series {
  std::span<const Cost> costs;
  std::size_t runs_before = 0;
  Squares squares{};

  [[nodiscard]] std::span<const Cost> of(Side side) const {
    return side == before_side ? costs.first(runs_before) : costs.subspan(runs_before);
  }
  [[nodiscard]] Cost sum(Side side) const {
    Cost sum = 0;
    for (const Cost cost : of(side)) add_checked(sum, cost);
    return sum;
  }
  [[nodiscard]] double mean(Side side) const {
    return static_cast<double>(sum(side)) / static_cast<double>(of(side).size());
  }
  [[nodiscard]] double difference() const { return mean(after_side) - mean(before_side); }
  // With no verdict yet.
  [[nodiscard]] Change change() const {
    return {mean_of(sum(before_side), runs_before), mean_of(sum(after_side), costs.size() - runs_before)};
  }
};

// A row for each thing, and a column for each run.
class SeriesTable {
 public:
  SeriesTable(std::span<const ComparedRun> runs, std::size_t rows) : costs_(runs.size(), rows), squares_(rows) {
    for (const ComparedRun& run : runs) runs_before_ += run.side == before_side ? 1 : 0;
  }

  [[nodiscard]] std::size_t rows() const { return squares_.size(); }
  Series operator[](std::size_t row) const { return {costs_.row(row), runs_before_, squares_[row]}; }

  std::size_t add_row() {
    costs_.add_row();
    squares_.emplace_back();
    return rows() - 1;
  }
  void add(std::size_t row, std::size_t run, Cost cost, double squares) {
    costs_.row(row)[run] += cost;
    squares_[row][run < runs_before_ ? before_side : after_side] += squares;
  }
  void add(std::size_t row, const Series& series) {
    for (std::size_t run = 0; run < series.costs.size(); ++run) costs_.row(row)[run] += series.costs[run];
    for (const Side side : {before_side, after_side}) squares_[row][side] += series.squares[side];
  }

 private:
  CostMatrix costs_;
  std::vector<Squares> squares_;
  std::size_t runs_before_ = 0;
};

}  // namespace proflens
