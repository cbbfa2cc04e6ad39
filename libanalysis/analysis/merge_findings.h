// merge_findings.h: the findings of several profiles, as findings of their sum.
#pragma once

#include <map>
#include <tuple>

#include "model/profile.h"

namespace proflens {

class FindingSums {
 public:
  // `metrics` gives the id in the sum of each of the profile's events.
  void add(const Profile& profile, const IdVector<MetricId, MetricId>& metrics);
  // `sum` has its totals.
  [[nodiscard]] std::vector<Finding> of_sum(const Profile& sum) const;

 private:
  // Code, event and modules.
  using Subject = std::tuple<std::string, MetricId, std::vector<std::string>>;
  struct Entry {
    Finding gravest;
    std::string source;
    std::size_t profiles = 0;
    // For each event of the sum, the cost that is touched, in the event's unit.
    std::map<MetricId, double> touched;
  };

  // A profile may have several findings on one subject. Its Nth is added to the Nth of the others.
  std::map<std::pair<Subject, std::size_t>, Entry> entries_;
  std::size_t profiles_ = 0;
};

}  // namespace proflens
