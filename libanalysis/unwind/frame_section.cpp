#include "unwind/frame_section.h"

#include <elf.h>

#include <algorithm>

#include "support/prefetch.h"

namespace proflens {
namespace {

// Pointer encodings: a format in the low bits, and a base in the high ones.
constexpr std::uint8_t absolute_word = 0x00;
constexpr std::uint8_t relative_to_field = 0x10;
constexpr std::uint8_t signed_32_from_header = 0x3b;

struct EntryBody {
  ByteCursor cursor;
  std::size_t offset_size;
};

EntryBody take_entry(ByteCursor& cursor) {
  const std::uint32_t length = cursor.u32();
  if (length != UINT32_MAX) return {cursor.take_cursor(length), 4};
  const std::uint64_t long_length = cursor.u64();
  return {cursor.take_cursor(long_length), 8};
}

}  // namespace

inline FrameSection::Entry FrameSection::entry_at(std::size_t row) const {
  if (contents_.table.empty()) return contents_.own_table[row];
  const auto field = [&](std::size_t offset) {
    return contents_.table_base + load<std::int32_t>(&contents_.table[8 * row + offset], contents_.byte_order);
  };
  return {field(0), field(4) - contents_.address};
}

inline bool FrameSection::is_open() const {
  return file_ && opened_.get([this] {
    open();
    return true;
  });
}

void FrameSection::prepare(Address address, Depth depth) const {
  if (!is_open()) return;
  if (depth == Depth::index) {
    contents_.index.prepare(address);
  } else if (depth == Depth::table) {
    const std::size_t row = contents_.index.row_near(address);
    prefetch(contents_.table.data(), 8 * row - 8);
    prefetch(contents_.table.data(), 8 * row + cache_line - 8);
  } else if (const std::optional<std::uint64_t> offset = offset_for(address)) {
    prefetch(contents_.bytes.data(), *offset);
    prefetch(contents_.bytes.data(), *offset + cache_line);
  }
}

[[gnu::flatten]] std::optional<FrameDescription> FrameSection::find(Address address) const {
  const std::optional<std::uint64_t> offset = offset_for(address);
  if (!offset) return std::nullopt;
  ByteCursor cursor =
      ByteCursor(contents_.bytes, file_->byte_order(), file_->path(), contents_.address.value).at(*offset);
  std::optional<FrameDescription> description = parse(cursor);
  return description && description->range.contains(address) ? description : std::nullopt;
}

[[gnu::noinline]] void FrameSection::open() const {
  try {
    if (kind_ == Kind::debug_frame) {
      contents_.bytes = file_->contents(".debug_frame");
    } else if (const auto header = std::ranges::find(file_->segments(), PT_GNU_EH_FRAME, &Segment::type);
               header != file_->segments().end()) {
      use_header(*header);
    } else if (const Section* section = file_->section(".eh_frame")) {
      contents_ = {section->stored, section->address};
    }
    if (contents_.table.empty()) build_table();
  } catch (const Error&) {
    // The entries before the damage still serve.
    contents_.table = {};
  }
  sort_by_address(contents_.own_table, &Entry::start);
  const std::size_t rows = contents_.table.empty() ? contents_.own_table.size() : contents_.table.size() / 8;
  contents_.index = {rows, [&](std::size_t row) { return entry_at(row).start; }};
}

void FrameSection::use_header(const Segment& header) const {
  ByteCursor cursor(file_->bytes_at(header.address), file_->byte_order(), file_->path(), header.address.value);
  cursor.skip(1);
  const Bytes encodings = cursor.take(3);
  contents_.address = read_pointer(cursor, encodings[0]);
  contents_.bytes = file_->bytes_at(contents_.address);
  if (encodings[2] != signed_32_from_header) return;
  const std::uint64_t count = read_pointer(cursor, encodings[1]).value;
  contents_.table = cursor.take_array(count, 8);
  contents_.table_base = header.address;
  contents_.byte_order = file_->byte_order();
}

void FrameSection::build_table() const {
  ByteCursor cursor(contents_.bytes, file_->byte_order(), file_->path(), contents_.address.value);
  while (cursor.remaining() >= 4 && load<std::uint32_t>(cursor.rest().data(), file_->byte_order()) != 0) {
    const std::uint64_t offset = cursor.position();
    // The linker leaves the descriptions of discarded code at address 0.
    const std::optional<FrameDescription> description = parse(cursor);
    if (description && description->range.start != Address())
      contents_.own_table.push_back({description->range.start, offset});
  }
}

std::optional<std::uint64_t> FrameSection::offset_for(Address address) const {
  if (!is_open()) return std::nullopt;
  const std::size_t rows = contents_.index.rows_up_to(address, [&](std::size_t row) { return entry_at(row).start; });
  return rows == 0 ? std::nullopt : std::optional(entry_at(rows - 1).offset);
}

std::optional<FrameDescription> FrameSection::parse(ByteCursor& cursor) const {
  auto [body, offset_size] = take_entry(cursor);
  if (body.at_end()) return std::nullopt;
  const std::uint64_t position = body.file_offset() - contents_.address.value;
  const std::uint64_t link = body.word(kind_ == Kind::eh_frame ? 4 : offset_size);
  const bool is_common = kind_ == Kind::eh_frame ? link == 0 : link == (offset_size == 8 ? UINT64_MAX : UINT32_MAX);
  if (is_common) return std::nullopt;

  FrameDescription description;
  const auto [encoding, augmented] =
      parse_common(cursor.at(kind_ == Kind::eh_frame ? position - link : link), description);
  description.range.start = read_pointer(body, encoding);
  if (file_->architecture() == Architecture::arm) description.range.start.value &= ~std::uint64_t{1};
  description.range.end = description.range.start + read_pointer(body, encoding & 0x0f).value;
  if (augmented) body.skip(body.uleb128());
  description.instructions = body.rest();
  return description;
}

std::pair<std::uint8_t, bool> FrameSection::parse_common(ByteCursor cursor, FrameDescription& description) const {
  auto [body, offset_size] = take_entry(cursor);
  body.skip(kind_ == Kind::eh_frame ? 4 : offset_size);
  const std::uint8_t version = body.u8();
  const std::string_view augmentation = body.c_string();
  if (version >= 4) body.skip(2);
  description.code_alignment = body.uleb128();
  description.data_alignment = body.sleb128();
  description.return_column = version == 1 ? body.u8() : body.uleb128();
  description.is_signal_frame = augmentation.find('S') != std::string_view::npos;

  std::uint8_t encoding = absolute_word;
  const bool augmented = augmentation.starts_with('z');
  if (augmented) {
    ByteCursor data = body.take_cursor(body.uleb128());
    for (const char letter : augmentation) {
      if (letter == 'R') encoding = data.u8();
      if (letter == 'L') data.skip(1);
      if (letter == 'P') static_cast<void>(read_pointer(data, data.u8()));
    }
  }
  description.initial_instructions = body.rest();
  return {encoding, augmented};
}

Address FrameSection::read_pointer(ByteCursor& cursor, std::uint8_t encoding) const {
  const Address base((encoding & 0x70) == relative_to_field ? cursor.file_offset() : 0);
  const std::uint64_t mask = file_->pointer_size() == 8 ? UINT64_MAX : UINT32_MAX;
  const auto from_base = [&](std::uint64_t value) { return Address((base + value).value & mask); };
  switch (encoding & 0x0f) {
    case absolute_word:
      return from_base(cursor.word(file_->pointer_size()));
    case 0x01:
      return from_base(cursor.uleb128());
    case 0x02:
      return from_base(cursor.u16());
    case 0x03:
      return from_base(cursor.u32());
    case 0x04:
    case 0x0c:
      return from_base(cursor.u64());
    case 0x09:
      return from_base(cursor.sleb128());
    case 0x0a:
      return from_base(cursor.read<std::int16_t>());
    case 0x0b:
      return from_base(cursor.read<std::int32_t>());
    default:
      throw cursor.error("unknown pointer encoding");
  }
}

}  // namespace proflens
