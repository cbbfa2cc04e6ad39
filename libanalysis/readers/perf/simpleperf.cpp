#include "readers/perf/simpleperf.h"

#include <protozero/pbf_reader.hpp>

#include "support/line_reader.h"

namespace proflens::perf {
namespace {

enum Feature : std::uint8_t { files = 128, meta_info = 129, files_as_protobuf = 132, last = 134 };
constexpr std::uint32_t elf_file_type = 2;
constexpr std::uint32_t dex_file_type = 3;

struct SymbolFile {
  std::string_view path;
  std::uint32_t type = 0;
  std::uint64_t lowest_address = 0;
  std::uint64_t offset_of_lowest = 0;
  std::vector<Symbol> symbols;
};

// Names point into `storage`, a copy of the section.
void add(RecordingHeader& header, SymbolFile file, const std::shared_ptr<const std::string>& storage) {
  if (file.symbols.empty()) return;
  header.embedded_symbols[std::string(file.path)] = {
      std::make_shared<const SymbolTable>(std::move(file.symbols), storage),
      file.type == elf_file_type ? file.lowest_address - file.offset_of_lowest : 0};
}

SymbolFile parse_plain(ByteCursor entry) {
  SymbolFile file{.path = entry.c_string(), .type = entry.u32(), .lowest_address = entry.u64()};
  for (std::uint32_t count = entry.u32(); count > 0; --count) {
    const Address start(entry.u64());
    file.symbols.push_back({start, start + entry.u32(), entry.c_string()});
  }
  if (file.type == dex_file_type) entry.take_array(entry.u32(), 8);
  // Old files lack the offset. Then the lowest address is that of the mapping, which is usually its offset too.
  file.offset_of_lowest = entry.remaining() >= 8 ? entry.u64() : file.lowest_address;
  return file;
}

std::string_view text_of(protozero::data_view view) { return {view.data(), view.size()}; }

Symbol parse_symbol(protozero::pbf_reader message) {
  using protozero::pbf_wire_type, protozero::tag_and_type;
  Address start;
  std::uint32_t size = 0;
  std::string_view name;
  while (message.next()) {
    if (message.tag_and_type() == tag_and_type(1, pbf_wire_type::varint)) {
      start = Address(message.get_uint64());
    } else if (message.tag_and_type() == tag_and_type(2, pbf_wire_type::varint)) {
      size = message.get_uint32();
    } else if (message.tag_and_type() == tag_and_type(3, pbf_wire_type::length_delimited)) {
      name = text_of(message.get_view());
    } else {
      message.skip();
    }
  }
  return {start, start + size, name};
}

SymbolFile parse_protobuf(const ByteCursor& entry) try {
  using protozero::pbf_wire_type, protozero::tag_and_type;
  SymbolFile file;
  const std::string_view encoded = as_text(entry.rest());
  for (protozero::pbf_reader message(encoded.data(), encoded.size()); message.next();) {
    switch (message.tag_and_type()) {
      case tag_and_type(1, pbf_wire_type::length_delimited):
        file.path = text_of(message.get_view());
        break;
      case tag_and_type(2, pbf_wire_type::varint):
        file.type = message.get_uint32();
        break;
      case tag_and_type(3, pbf_wire_type::varint):
        file.lowest_address = message.get_uint64();
        break;
      case tag_and_type(4, pbf_wire_type::length_delimited):
        file.symbols.push_back(parse_symbol(message.get_message()));
        break;
      case tag_and_type(6, pbf_wire_type::length_delimited):
        if (protozero::pbf_reader elf = message.get_message(); elf.next(1, pbf_wire_type::varint))
          file.offset_of_lowest = elf.get_uint64();
        break;
      default:
        message.skip();
    }
  }
  return file;
} catch (const protozero::exception& problem) {
  throw entry.error(problem.what());
}

void read_meta_info(RecordingHeader& header, ByteCursor pairs) {
  while (!pairs.at_end()) {
    const std::string_view key = pairs.c_string();
    const std::string_view value = pairs.c_string();
    if (key == "simpleperf_version") header.recorder_version = "simpleperf " + std::string(value);
    if (key != "event_type_info") continue;
    // A line of "name,type,config" for each event.
    LineReader lines(value, header.file);
    for (Event& event : header.events) {
      const std::string_view line = lines.next().value_or("");
      if (event.attr.is_tracepoint() || event.attr.type > 2) event.name = line.substr(0, line.find(','));
    }
  }
}

}  // namespace

bool read_simpleperf_feature(RecordingHeader& header, std::uint64_t feature, ByteCursor contents) {
  if (feature < files || feature > last) return false;
  header.is_simpleperf = true;
  if (feature == meta_info) read_meta_info(header, contents);
  if (feature != files && feature != files_as_protobuf) return true;
  const auto storage = std::make_shared<const std::string>(as_text(contents.rest()));
  for (ByteCursor entries(as_bytes(*storage), header.byte_order, header.file, contents.file_offset());
       !entries.at_end();) {
    const ByteCursor entry = entries.take_cursor(entries.u32());
    add(header, feature == files ? parse_plain(entry) : parse_protobuf(entry), storage);
  }
  return true;
}

}  // namespace proflens::perf
