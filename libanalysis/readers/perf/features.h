// features.h: the optional descriptions in a perf.data, which are sections of a file and records of a pipe.
#pragma once

#include "readers/perf/recording_header.h"

namespace proflens::perf {

void read_feature(RecordingHeader& header, std::uint64_t feature, ByteCursor contents);

// Each takes a record's body.
void read_build_id(RecordingHeader& header, std::uint16_t misc_bits, ByteCursor body);
void read_event_type(RecordingHeader& header, ByteCursor body);
void read_event_update(RecordingHeader& header, ByteCursor body);
// Takes the names of tracepoints from their formats.
void read_tracing_data(RecordingHeader& header, ByteCursor data);

}  // namespace proflens::perf
