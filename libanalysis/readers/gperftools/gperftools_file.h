// gperftools_file.h: the records of a gperftools CPU profile, and the text that follows them.
#pragma once

#include <optional>
#include <vector>

#include "model/cost.h"
#include "readers/process_image.h"
#include "support/byte_cursor.h"

namespace proflens::gperftools {

// The file states neither: they are found by trying each against the header.
struct SlotLayout {
  std::size_t size = 8;
  std::endian order = std::endian::little;
};

struct Record {
  std::uint64_t ticks = 0;
  // Leaf first; never empty.
  std::vector<ProcessAddress> addresses;
};

class ProfileFile {
 public:
  [[nodiscard]] static std::optional<SlotLayout> layout_of(Bytes head);

  ProfileFile(Bytes bytes, std::string_view name);

  [[nodiscard]] bool is_java() const { return is_java_; }
  // In nanoseconds.
  [[nodiscard]] Cost period() const { return period_; }
  // What follows the trailer; empty if the file ends before that.
  [[nodiscard]] std::optional<std::string_view> text() const { return text_; }

  // Returns what text() gives.
  std::optional<std::string_view> for_each_record(const std::function<void(Record&)>& visit) const;

 private:
  SlotLayout layout_;
  ByteCursor records_;
  bool is_java_ = false;
  Cost period_ = 0;
  std::optional<std::string_view> text_;
};

// The executable mappings in a copy of /proc/PID/maps, by address.
[[nodiscard]] std::vector<ImageMapping> parse_mappings(std::string_view text);

}  // namespace proflens::gperftools
