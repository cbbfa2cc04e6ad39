#include "readers/gperftools/gperftools_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "readers/text_blocks.h"
#include "readers/words.h"
#include "support/input_limits.h"
#include "support/text.h"

namespace proflens::gperftools {

// The header is 0, the number of slots that follow, the version, the period in microseconds, and padding.
std::optional<SlotLayout> ProfileFile::layout_of(Bytes head) {
  for (const std::size_t size : {8, 4}) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
      if (head.size() < 5 * size) continue;
      ByteCursor header(head, order, "");
      if (header.word(size) != 0) continue;
      const std::uint64_t slots = header.word(size);
      if (slots < 3 || slots > 64 || header.word(size) > 1) continue;
      const std::uint64_t period = header.word(size);
      if (period > 0 && period <= INT32_MAX && header.word(size) == 0) return SlotLayout{size, order};
    }
  }
  return std::nullopt;
}

ProfileFile::ProfileFile(Bytes bytes, std::string_view name)
    : layout_(layout_of(bytes).value_or(SlotLayout())), records_(bytes, layout_.order, name) {
  records_.skip(layout_.size);
  ByteCursor header = records_.take_cursor(records_.word(layout_.size) * layout_.size);
  is_java_ = header.word(layout_.size) == 1;
  period_ = static_cast<Cost>(header.word(layout_.size) * 1000);
  text_ = for_each_record([](Record&) {});
}

std::optional<std::string_view> ProfileFile::for_each_record(const std::function<void(Record&)>& visit) const {
  const std::size_t slot = layout_.size;
  Record record;
  for (ByteCursor cursor = records_; cursor.remaining() >= 2 * slot;) {
    record.ticks = cursor.word(slot);
    const std::uint64_t depth = cursor.word(slot);
    if (depth > limits::stack_depth || record.ticks > UINT32_MAX) {
      throw cursor.error(fmt::format("a record of {} ticks and {} frames cannot be real", record.ticks, depth));
    }
    if (depth * slot > cursor.remaining()) break;
    record.addresses.assign(std::max<std::size_t>(depth, 1), ProcessAddress());
    for (std::size_t frame = 0; frame < depth; ++frame) record.addresses[frame] = ProcessAddress(cursor.word(slot));
    if (record.ticks == 0 && depth == 1 && record.addresses[0].value == 0) return as_text(cursor.rest());
    visit(record);
  }
  return std::nullopt;
}

// START-END PERMISSIONS OFFSET DEVICE INODE PATH
std::vector<ImageMapping> parse_mappings(std::string_view text) {
  std::vector<ImageMapping> mappings;
  while (!text.empty()) {
    std::string_view line = TextBlocks::take_line(text);
    const std::string_view range = take_word(line);
    const auto start = parse_integer<std::uint64_t>(range.substr(0, range.find('-')), 16);
    const auto end = parse_integer<std::uint64_t>(range.substr(range.find('-') + 1), 16);
    const bool is_code = contains(take_word(line), "x");
    const auto offset = parse_integer<std::uint64_t>(take_word(line), 16);
    take_word(line);
    take_word(line);
    if (!start || !end || !offset || !is_code) continue;
    mappings.push_back({ProcessAddress(*start), ProcessAddress(*end), *offset, std::string(trim(line))});
  }
  std::ranges::stable_sort(mappings, {}, &ImageMapping::start);
  const auto program = std::ranges::find_if(mappings, [](const ImageMapping& mapping) {
    return !mapping.path.empty() && !mapping.path.starts_with('[') && !contains(base_name(mapping.path), ".so");
  });
  if (program != mappings.end()) program->is_main = true;
  return mappings;
}

}  // namespace proflens::gperftools
