#include "readers/perf/recording_header.h"

#include <fmt/core.h>

#include <algorithm>

#include "readers/perf/features.h"
#include "support/escape.h"
#include "support/input_limits.h"

namespace proflens::perf {
namespace {

constexpr std::uint64_t piped_header_size = 16;
constexpr std::uint64_t header_size_without_features = 72;
constexpr std::uint64_t header_size = 104;

// Reads an (offset, size) pair, and gives the bytes that it locates.
ByteCursor take_section(ByteCursor& pair, const ByteCursor& whole) {
  const ByteCursor place = pair;
  const std::uint64_t offset = pair.u64();
  const std::uint64_t size = pair.u64();
  if (size == 0) return whole.at(0).take_cursor(0);
  if (offset > whole.remaining() || size > whole.remaining() - offset) {
    throw place.error(fmt::format("a section of {} bytes at offset {} lies past the end of the file", size, offset));
  }
  return whole.at(offset).take_cursor(size);
}

// A big-endian recorder wrote the bitmap in words of its own size. The right reading has the host name.
bool has_feature(Bytes bitmap, unsigned feature, std::endian order) {
  const auto bit = [&]<class Word>(Word /*kind*/, unsigned number) {
    return (load<Word>(&bitmap[number / (8 * sizeof(Word)) * sizeof(Word)], order) >> number % (8 * sizeof(Word)) &
            1) != 0;
  };
  constexpr unsigned host_name = 3;
  const bool narrow = !bit(std::uint64_t{}, host_name) && bit(std::uint32_t{}, host_name);
  return narrow ? bit(std::uint32_t{}, feature) : bit(std::uint64_t{}, feature);
}

}  // namespace

bool RecordingHeader::has_magic(Bytes head) {
  const std::string_view magic = as_text(head).substr(0, 8);
  return magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE" || magic == "ELIFFREP";
}

RecordingHeader::RecordingHeader(std::string name, Bytes head) : file(std::move(name)) {
  // The old magic does not show the byte order, but the header's size does.
  const std::uint64_t little = ByteCursor(head, std::endian::little, file).at(8).u64();
  if (little > UINT32_MAX) byte_order = std::endian::big;
  const std::uint64_t size = load<std::uint64_t>(&head[8], byte_order);
  is_piped = size == piped_header_size;
  if (!is_piped && (size < header_size_without_features || size > UINT16_MAX)) {
    throw error_at_offset(file, 8, fmt::format("{} is not the size of a perf.data header", size));
  }
  data_offset = size;
}

void RecordingHeader::read_sections(Bytes whole_file) {
  const ByteCursor whole(whole_file, byte_order, file);
  const bool has_bitmap = data_offset >= header_size;
  ByteCursor header = whole.at(piped_header_size);
  const std::uint64_t entry_size = header.u64();
  constexpr std::uint64_t pair_size = 16;
  if (entry_size < 64 + pair_size)
    throw error_at_offset(file, piped_header_size,
                          fmt::format("{} is too small for an event's description", entry_size));
  for (ByteCursor entries = take_section(header, whole); !entries.at_end();) {
    const EventAttr attr = EventAttr::parse(entries.take(entry_size - pair_size), byte_order);
    add_event(attr, take_section(entries, whole));
  }
  if (events.empty()) throw header.error("the file describes no event");

  data_offset = header.u64();
  data_size = header.u64();
  if (data_offset > whole_file.size() || data_offset < header_size_without_features) {
    throw error_at_offset(file, header.position() - pair_size,
                          fmt::format("the records begin at offset {}, outside the file", data_offset));
  }
  for (ByteCursor types = take_section(header, whole); types.remaining() >= 72;)
    read_event_type(*this, types.take_cursor(72));
  const Bytes bitmap = has_bitmap ? header.take(32) : Bytes();

  const std::uint64_t available = whole_file.size() - data_offset;
  if (data_size == 0 && available > 0) {
    unfinished = "perf did not finish writing the file: it was killed, or it still runs";
    data_size = available;
  } else if (data_size > available) {
    unfinished = fmt::format("the file is cut short at offset {}: {} bytes of records are missing", whole_file.size(),
                             data_size - available);
    data_size = available;
  } else if (has_bitmap) {
    read_features(whole, bitmap);
  }
}

void RecordingHeader::read_features(const ByteCursor& whole, Bytes bitmap) {
  ByteCursor table = whole.at(data_offset + data_size);
  for (unsigned feature = 0; feature < 8 * bitmap.size(); ++feature) {
    if (!has_feature(bitmap, feature, byte_order)) continue;
    try {
      read_feature(*this, feature, take_section(table, whole));
    } catch (const Error& error) {
      // The records are still whole, and the other sections may be.
      if (unfinished.empty())
        unfinished = fmt::format("the descriptions after the records are cut short or damaged ({})", error.what());
    }
  }
}

void RecordingHeader::add_event(const EventAttr& attr, ByteCursor ids) {
  if (events.size() == limits::events) throw ids.error(fmt::format("more than {} events, the limit", limits::events));
  events.push_back({attr, MetricId(events.size())});
  // The kernel counts branch events for a whole group or for none of it.
  if (attr.has(BranchFlag::counters) && !is_piped) {
    for (Event& event : events)
      event.attr.branch_flags |= attr.branch_flags & 1U << static_cast<unsigned>(BranchFlag::counters);
  }
  while (ids.remaining() >= 8) add_id(ids.u64(), events.size() - 1);
}

void RecordingHeader::add_id(std::uint64_t id, std::uint64_t event_index) {
  if (event_index < events.size()) events_by_id_[id] = &events[event_index];
}

Event* RecordingHeader::event_with_id(std::uint64_t id) {
  if (events.size() == 1) return &events.front();
  if (const auto found = events_by_id_.find(id); found != events_by_id_.end()) return found->second;
  return id == 0 && !events.empty() ? &events.front() : nullptr;
}

std::string RecordingHeader::name_of(const Event& event) const {
  if (!event.name.empty()) return event.name;
  const auto named = tracepoint_names.find(event.attr.config);
  return event.attr.is_tracepoint() && named != tracepoint_names.end() ? named->second : event.attr.generic_name();
}

Architecture RecordingHeader::architecture() const {
  if (machine == "x86_64" || machine == "amd64") return Architecture::x86_64;
  if (machine == "x86" || (machine.starts_with('i') && machine.ends_with("86"))) return Architecture::x86;
  if (machine.starts_with("aarch64") || machine == "arm64") return Architecture::aarch64;
  if (machine.starts_with("arm")) return Architecture::arm;
  if (machine.starts_with("ppc")) return machine.starts_with("ppc64") ? Architecture::powerpc64 : Architecture::powerpc;
  if (!machine.empty()) return Architecture::other;
  // An unfinished file names no machine, but perf asks each kind for its own set of registers.
  for (const Event& event : events) {
    if ((event.attr.register_mask & 0xffffff) == 0xff0fff) return Architecture::x86_64;
    if ((event.attr.register_mask & 0x1ffffffff) == 0x1ffffffff && byte_order == std::endian::little)
      return Architecture::aarch64;
  }
  return Architecture::other;
}

std::string_view RecordingHeader::build_id_of(std::string_view path) const {
  const auto found = build_ids.find(path);
  return found == build_ids.end() ? std::string_view() : found->second;
}

std::string RecordingHeader::command() const {
  auto first = std::ranges::find(command_line, "--");
  first = first == command_line.end() ? command_line.begin() : first + 1;
  std::string text;
  for (; first != command_line.end(); ++first) text += (text.empty() ? "" : " ") + shell_word(*first);
  return text;
}

}  // namespace proflens::perf
