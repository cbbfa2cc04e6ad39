// record_identity.h: which event, thread and time a record of the kernel belongs to.
#pragma once

#include <optional>

#include "readers/perf/record_stream.h"
#include "readers/perf/recording_header.h"

namespace proflens::perf {

// Null if the record is too short for an id, or has an unknown one.
[[nodiscard]] const Event* event_of(const Record& record, RecordingHeader& header);

// 0 if the record has none.
[[nodiscard]] std::uint64_t time_of(const Record& record, const EventAttr& attr, std::endian order);

struct TaskId {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
};

// From the trailer of a record that is no sample.
[[nodiscard]] std::optional<TaskId> task_of(const Record& record, const EventAttr& attr, std::endian order);

}  // namespace proflens::perf
