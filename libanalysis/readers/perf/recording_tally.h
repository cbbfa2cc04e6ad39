// recording_tally.h: counts of what went wrong in a recording, and the findings that follow from them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/profile.h"
#include "readers/perf/recording_header.h"

namespace proflens::perf {

struct RecordingTally {
  // The same loss can be told by either kind of record, or by both.
  std::uint64_t lost_records = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t throttles = 0;
  std::uint64_t throttled_nanoseconds = 0;
  std::uint64_t first_time = UINT64_MAX;
  std::uint64_t last_time = 0;
  std::map<std::uint32_t, std::uint64_t> unknown_records;
  std::uint64_t hardware_trace_records = 0;
  std::uint64_t damaged_records = 0;
  std::string first_damage;
  // Why streams ended early.
  std::vector<std::string> cuts;
};

// The profile's metrics are still those of the header's events, and have their totals.
void add_recording_findings(Profile& profile, const RecordingHeader& header, const RecordingTally& tally);

}  // namespace proflens::perf
