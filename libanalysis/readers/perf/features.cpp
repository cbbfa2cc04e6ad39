#include "readers/perf/features.h"

#include <fmt/core.h>

#include <algorithm>

#include "readers/perf/simpleperf.h"
#include "support/line_reader.h"
#include "support/text.h"

namespace proflens::perf {
namespace {

enum Feature : std::uint8_t {
  tracing_data = 1,
  build_ids = 2,
  host_name = 3,
  kernel_release = 4,
  recorder_version = 5,
  machine = 6,
  processor = 8,
  command_line = 11,
  event_descriptions = 12,
  directory_format = 24,
  // perf's own go up to about here; those not listed above say nothing of costs.
  last_known = 34,
};

std::string read_string(ByteCursor& cursor) { return std::string(text_before_nul(cursor.take(cursor.u32()))); }

void read_build_ids(RecordingHeader& header, ByteCursor entries) {
  while (!entries.at_end()) {
    entries.skip(4);
    const std::uint16_t misc_bits = entries.u16();
    const std::uint16_t size = entries.u16();
    if (size < record_header_size) throw entries.error("a build-id entry has no size");
    read_build_id(header, misc_bits, entries.take_cursor(size - record_header_size));
  }
}

void read_event_descriptions(RecordingHeader& header, ByteCursor cursor) {
  const std::uint32_t count = cursor.u32();
  const std::uint32_t attr_size = cursor.u32();
  for (std::uint32_t index = 0; index < count; ++index) {
    cursor.skip(attr_size);
    const std::uint32_t id_count = cursor.u32();
    std::string name = read_string(cursor);
    const Bytes ids = cursor.take_array(id_count, 8);
    Event* event = ids.empty() ? nullptr : header.event_with_id(load<std::uint64_t>(ids.data(), header.byte_order));
    if (count == header.events.size() && !event) event = &header.events[index];
    if (event && (event->name.empty() || header.is_piped)) event->name = std::move(name);
  }
}

void add_tracepoint(RecordingHeader& header, std::string_view system, std::string_view format) {
  LineReader lines(format, header.file);
  const std::string_view name = lines.next().value_or("");
  const std::string_view id = lines.next().value_or("");
  if (!name.starts_with("name: ") || !id.starts_with("ID: ")) return;
  if (const auto number = parse_integer<std::uint64_t>(id.substr(4))) {
    header.tracepoint_names[*number] = fmt::format("{}:{}", system, name.substr(6));
  }
}

}  // namespace

void read_feature(RecordingHeader& header, std::uint64_t feature, ByteCursor contents) {
  if (read_simpleperf_feature(header, feature, contents)) return;
  if (feature > last_known) ++header.unknown_sections;
  if (contents.at_end()) return;
  switch (feature) {
    case tracing_data:
      return read_tracing_data(header, contents);
    case build_ids:
      return read_build_ids(header, contents);
    case event_descriptions:
      return read_event_descriptions(header, contents);
    case host_name:
      header.host = read_string(contents);
      break;
    case kernel_release:
      header.kernel_release = read_string(contents);
      break;
    case recorder_version:
      header.recorder_version = read_string(contents);
      break;
    case machine:
      header.machine = read_string(contents);
      break;
    case processor:
      header.processor = read_string(contents);
      break;
    case command_line:
      header.command_line.clear();
      for (std::uint32_t count = contents.u32(); count > 0; --count)
        header.command_line.push_back(read_string(contents));
      break;
    case directory_format:
      header.is_directory = true;
      break;
    default:
      break;
  }
}

void read_build_id(RecordingHeader& header, std::uint16_t misc_bits, ByteCursor body) {
  const auto mode = static_cast<CpuMode>(misc_bits & 7);
  if (mode == CpuMode::guest_kernel || mode == CpuMode::guest_user) return;
  body.skip(4);
  const Bytes field = body.take(24);
  std::size_t size = 20;
  if ((misc_bits & misc::has_build_id_size) != 0) {
    size = std::min<std::size_t>(size, field[20]);
  } else {
    // A shorter id was padded with zeros.
    while (size >= 4 && load<std::uint32_t>(&field[size - 4], std::endian::native) == 0) size -= 4;
  }
  // The kernel goes by the path of its vmlinux if perf found one.
  const std::string_view path = text_before_nul(body.rest());
  const bool is_kernel = mode == CpuMode::kernel && !path.starts_with('[') && !contains(base_name(path), ".ko");
  header.build_ids[std::string(is_kernel ? kernel_name : path)] = to_hex(field.first(size));
}

void read_event_type(RecordingHeader& header, ByteCursor body) {
  const std::uint64_t config = body.u64();
  const std::string_view name = text_before_nul(body.rest());
  if (contains(name, ":")) header.tracepoint_names.try_emplace(config, name);
}

void read_event_update(RecordingHeader& header, ByteCursor body) {
  constexpr std::uint64_t name_update = 2;
  if (body.u64() != name_update) return;
  if (Event* event = header.event_with_id(body.u64())) event->name = text_before_nul(body.rest());
}

void read_tracing_data(RecordingHeader& header, ByteCursor data) {
  // A magic number, a version, the byte order, the size of a long and that of a page.
  data.skip(10);
  data.c_string();
  data.skip(6);
  for (int layouts = 0; layouts < 2; ++layouts) {
    data.c_string();
    data.skip(data.u64());
  }
  const auto read_system = [&](std::string_view system) {
    for (std::uint32_t count = data.u32(); count > 0; --count)
      add_tracepoint(header, system, as_text(data.take(data.u64())));
  };
  read_system("ftrace");
  for (std::uint32_t systems = data.u32(); systems > 0; --systems) read_system(data.c_string());
}

}  // namespace proflens::perf
