// cost_checks.h: tests the costs of a callgrind file against each other and against its stated totals.
#pragma once

#include "readers/callgrind/parsed_file.h"

namespace proflens::callgrind {

// One row for each entry.
struct EntryCosts {
  // Self cost and outgoing calls.
  CostMatrix spent;
  // Incoming calls.
  CostMatrix charged;
  IdVector<MetricId, Cost> totals;
  IdVector<MetricId, bool> has_negative;
};

[[nodiscard]] EntryCosts sum_entries(const ParsedFile& parsed);

[[nodiscard]] std::optional<Finding> find_cut(const ParsedFile& parsed, const EntryCosts& costs);
// For a whole file.
[[nodiscard]] std::vector<Finding> find_contradictions(const ParsedFile& parsed, const EntryCosts& costs);

}  // namespace proflens::callgrind
