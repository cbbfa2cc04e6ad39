#include "readers/perf/record_identity.h"

namespace proflens::perf {
namespace {

using enum Field;

// A sample's fields count from its start, and those of a trailer from the end.
const std::uint8_t* word_in_sample(const Record& record, std::size_t bytes_before) {
  return bytes_before + 8 <= record.body_size ? record.body + bytes_before : nullptr;
}

const std::uint8_t* word_in_trailer(const Record& record, const EventAttr& attr, std::size_t bytes_after) {
  return attr.has(Flag::sample_id_all) && bytes_after + 8 <= record.body_size
             ? record.body + record.body_size - bytes_after - 8
             : nullptr;
}

}  // namespace

const Event* event_of(const Record& record, RecordingHeader& header) {
  if (header.events.empty()) return nullptr;
  const Event& first = header.events.front();
  const EventAttr& attr = first.attr;
  const bool is_sample = record.type == RecordType::sample;
  if (&first == &header.events.back() || attr.size_of(identifier, id) == 0 ||
      (!is_sample && !attr.has(Flag::sample_id_all)))
    return &first;
  const bool is_fixed = attr.has(identifier);
  const std::uint8_t* word = is_sample ? word_in_sample(record, is_fixed ? 0 : attr.size_of(ip, tid, time, addr))
                                       : word_in_trailer(record, attr, is_fixed ? 0 : attr.size_of(stream_id, cpu));
  return word ? header.event_with_id(load<std::uint64_t>(word, header.byte_order)) : nullptr;
}

std::uint64_t time_of(const Record& record, const EventAttr& attr, std::endian order) {
  if (!attr.has(time)) return 0;
  const std::uint8_t* word = record.type == RecordType::sample
                                 ? word_in_sample(record, attr.size_of(identifier, ip, tid))
                                 : word_in_trailer(record, attr, attr.size_of(id, stream_id, cpu, identifier));
  return word ? load<std::uint64_t>(word, order) : 0;
}

std::optional<TaskId> task_of(const Record& record, const EventAttr& attr, std::endian order) {
  const std::uint8_t* word = word_in_trailer(record, attr, attr.size_of(time, id, stream_id, cpu, identifier));
  if (!attr.has(tid) || !word) return std::nullopt;
  return TaskId{load<std::int32_t>(word, order), load<std::int32_t>(word + 4, order)};
}

}  // namespace proflens::perf
