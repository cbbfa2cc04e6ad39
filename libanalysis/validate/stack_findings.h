// stack_findings.h: says what was wrong with the stacks, how much cost it touches, and what cures it.
#pragma once

#include <map>

#include "validate/stack_repair.h"

namespace proflens {

class StackFindings {
 public:
  StackFindings(const RawProfile& raw, FrameWitness& witness, bool repairs, bool demangles)
      : raw_(raw),
        witness_(witness),
        repairs_(repairs),
        demangles_(demangles),
        totals_(raw.profile.metrics.size()),
        stitched_(totals_.size()) {}

  void count(const Sample& sample, const RepairedStack& repaired, bool was_stitched);
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  struct Blamed {
    double cost = 0;
    StackId example;
  };
  using Culprits = absl::flat_hash_map<RawFrameId, Blamed>;

  [[nodiscard]] Finding describe(MetricId metric, Trouble trouble, const Culprits& culprits) const;
  void explain(Finding& finding, Trouble trouble, StackId example) const;
  [[nodiscard]] std::string shown(std::string_view symbol) const;
  [[nodiscard]] std::string name_of(RawFrameId frame) const;
  [[nodiscard]] std::string recorded_call(StackId stack) const;

  const RawProfile& raw_;
  FrameWitness& witness_;
  bool repairs_;
  bool demangles_;
  IdVector<MetricId, double> totals_;
  IdVector<MetricId, double> stitched_;
  std::map<std::pair<MetricId, Trouble>, Culprits> troubles_;
};

}  // namespace proflens
