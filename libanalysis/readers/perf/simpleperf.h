// simpleperf.h: the sections that Android's simpleperf adds: event names, and the symbols of the device's binaries.
#pragma once

#include "readers/perf/recording_header.h"

namespace proflens::perf {

// False if the feature is not one of simpleperf's.
bool read_simpleperf_feature(RecordingHeader& header, std::uint64_t feature, ByteCursor contents);

}  // namespace proflens::perf
