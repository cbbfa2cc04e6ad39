#include "binary/elf_file.h"

#include <elf.h>

#include <algorithm>
#include <functional>

#include "binary/elf_headers.h"
#include "binary/elf_tables.h"
#include "binary/lazy.h"
#include "binary/section_inflate.h"
#include "support/byte_stream.h"
#include "support/mapped_file.h"

namespace proflens {
namespace {

std::string decompress_whole(Bytes compressed, const std::string& name) {
  const ByteStream stream = decompressed(stream_of(compressed), name);
  std::string contents;
  std::vector<std::uint8_t> block(1 << 16);
  while (const std::size_t count = stream(block)) contents += as_text({block.data(), count});
  return contents;
}

bool is_named(const Section& section, std::string_view name) {
  return section.name == name || (section.name.starts_with(".zdebug") && name.starts_with(".debug") &&
                                  section.name.substr(2) == name.substr(1));
}

}  // namespace

struct ElfFile::Parsed : ElfHeaders {
  Parsed(std::string name, std::shared_ptr<const MappedFile> file, std::string contents)
      : path(std::move(name)), mapping(std::move(file)), memory(std::move(contents)) {
    bytes = mapping ? mapping->bytes() : as_bytes(memory);
    if (is_compressed(bytes)) {
      memory = decompress_whole(bytes, path);
      mapping = nullptr;
      bytes = as_bytes(memory);
    }
    static_cast<ElfHeaders&>(*this) = read_elf_headers(bytes, path);
    prepared = std::vector<Lazy<SectionBuffer>>(sections.size());
    for (const Section& section : sections) {
      if (section.type == SHT_NOTE && build_id.empty()) build_id = build_id_in_notes(section.stored, byte_order);
    }
    for (const Segment& segment : segments) {
      if (segment.type == PT_NOTE && build_id.empty()) build_id = build_id_in_notes(stored(segment), byte_order);
    }
  }

  [[nodiscard]] Bytes stored(const Segment& segment) const {
    return part_of(bytes, segment.file_offset, segment.file_size);
  }

  [[nodiscard]] const Segment* segment_of_type(std::uint32_t wanted) const {
    const auto found = std::ranges::find(segments, wanted, &Segment::type);
    return found == segments.end() ? nullptr : &*found;
  }

  std::string path;
  std::shared_ptr<const MappedFile> mapping;
  std::string memory;
  Bytes bytes;
  std::string build_id;
  // One for each section.
  std::vector<Lazy<SectionBuffer>> prepared;
};

ElfFile::ElfFile(std::unique_ptr<Parsed> parsed) : parsed_(std::move(parsed)) {}
ElfFile::~ElfFile() = default;

std::shared_ptr<const ElfFile> ElfFile::open(const std::string& path) {
  return std::shared_ptr<const ElfFile>(new ElfFile(std::make_unique<Parsed>(path, MappedFile::open(path), "")));
}

std::shared_ptr<const ElfFile> ElfFile::from_memory(std::string contents, std::string name) {
  return std::shared_ptr<const ElfFile>(
      new ElfFile(std::make_unique<Parsed>(std::move(name), nullptr, std::move(contents))));
}

const std::string& ElfFile::path() const { return parsed_->path; }
Architecture ElfFile::architecture() const { return parsed_->architecture; }
std::size_t ElfFile::pointer_size() const { return parsed_->pointer_size; }
std::endian ElfFile::byte_order() const { return parsed_->byte_order; }
const std::string& ElfFile::build_id() const { return parsed_->build_id; }
bool ElfFile::is_position_independent() const { return parsed_->type == ET_DYN; }
bool ElfFile::is_relocatable() const { return parsed_->type == ET_REL; }
Address ElfFile::entry_point() const { return parsed_->entry_point; }
const std::vector<Segment>& ElfFile::segments() const { return parsed_->segments; }
const std::vector<Section>& ElfFile::sections() const { return parsed_->sections; }
Bytes ElfFile::file_bytes() const { return parsed_->bytes; }

bool ElfFile::is_program() const {
  if (parsed_->type != ET_DYN) return parsed_->type == ET_EXEC;
  // libc can be run too, but has a library's name.
  return (dynamic_value(DT_FLAGS_1).value_or(0) & DF_1_PIE) != 0 ||
         (parsed_->segment_of_type(PT_INTERP) && !dynamic_value(DT_SONAME));
}

std::optional<std::uint64_t> ElfFile::dynamic_value(std::uint64_t tag) const {
  const Segment* dynamic = parsed_->segment_of_type(PT_DYNAMIC);
  if (!dynamic) return std::nullopt;
  for (ByteCursor entries = cursor(parsed_->stored(*dynamic)); entries.remaining() >= 2 * pointer_size();) {
    const std::uint64_t found = entries.word(pointer_size());
    const std::uint64_t value = entries.word(pointer_size());
    if (found == tag) return value;
    if (found == DT_NULL) break;
  }
  return std::nullopt;
}

const Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(sections(), [&](const Section& section) { return is_named(section, name); });
  return found == sections().end() ? nullptr : &*found;
}

const Section* ElfFile::section_of_type(std::uint32_t type) const {
  const auto found = std::ranges::find(sections(), type, &Section::type);
  return found == sections().end() ? nullptr : &*found;
}

Bytes ElfFile::contents(std::string_view section_name) const {
  const Section* found = section(section_name);
  return found ? contents(*found) : Bytes();
}

Bytes ElfFile::contents(const Section& section) const {
  const std::size_t index = &section - sections().data();
  const auto relocates = [&](const Section& table) {
    return (table.type == SHT_RELA || table.type == SHT_REL) && table.info == index;
  };
  const auto relocations = is_relocatable() ? std::ranges::find_if(sections(), relocates) : sections().end();
  if (!section.compressed && relocations == sections().end()) return section.stored;

  const auto prepare = [&] {
    try {
      SectionBuffer buffer =
          section.compressed ? inflate_section(*this, section) : SectionBuffer(section.stored.size());
      if (!section.compressed) std::ranges::copy(section.stored, buffer.writable().begin());
      if (relocations != sections().end()) apply_relocations(*this, *relocations, buffer.writable());
      return buffer;
    } catch (const Error&) {
      return SectionBuffer();
    }
  };
  return parsed_->prepared[index].get(prepare).bytes();
}

SparseReader ElfFile::sparse_reader() const { return SparseReader(parsed_->mapping.get()); }

void ElfFile::release(Bytes part) const {
  const Bytes whole = parsed_->bytes;
  const std::less<> before;
  if (parsed_->mapping && !before(part.data(), whole.data()) && before(part.data(), whole.data() + whole.size())) {
    parsed_->mapping->release(part);
  }
}

void ElfFile::release_all() const {
  release(parsed_->bytes);
  for (const Lazy<SectionBuffer>& section : parsed_->prepared) {
    if (const SectionBuffer* buffer = section.if_ready()) buffer->release();
  }
}

bool ElfFile::has_code_bytes() const {
  return sections().empty() || std::ranges::any_of(sections(), [](const Section& section) {
           return section.executable && !section.stored.empty();
         });
}

bool ElfFile::has_dwarf() const {
  const Section* info = section(".debug_info");
  return info && !info->stored.empty();
}

std::optional<Address> ElfFile::address_of_offset(std::uint64_t file_offset) const {
  std::optional<Address> found;
  for (const Segment& segment : segments()) {
    if (segment.type != PT_LOAD || file_offset - segment.file_offset >= segment.file_size) continue;
    if (segment.executable || !found) found = segment.address + (file_offset - segment.file_offset);
    if (segment.executable) break;
  }
  return found;
}

Bytes ElfFile::bytes_at(Address address) const {
  for (const Segment& segment : segments()) {
    if (segment.type != PT_LOAD || address - segment.address >= segment.file_size) continue;
    const Bytes stored = parsed_->stored(segment);
    if (!stored.empty()) return stored.subspan(address - segment.address);
  }
  return {};
}

bool ElfFile::is_code(Address address) const {
  return std::ranges::any_of(segments(), [&](const Segment& segment) {
    return segment.type == PT_LOAD && segment.executable && address - segment.address < segment.memory_size;
  });
}

std::string build_id_in_notes(Bytes notes, std::endian order) {
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  for (ByteCursor note(notes, order, ""); note.remaining() >= sizeof(Elf32_Nhdr);) {
    const std::uint32_t name_size = note.u32();
    const std::uint32_t size = note.u32();
    const std::uint32_t type = note.u32();
    if (padded(name_size) + size > note.remaining()) break;
    const std::string_view name = text_before_nul(note.take(padded(name_size)));
    if (name == "GNU" && type == NT_GNU_BUILD_ID) return to_hex(note.take(size));
    note.skip(std::min<std::uint64_t>(padded(size), note.remaining()));
  }
  return {};
}

}  // namespace proflens
