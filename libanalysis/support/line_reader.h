// line_reader.h: the lines of a text, whether they end in LF, CRLF or CR.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/error.h"

namespace proflens {

class LineReader {
 public:
  // `file` must outlive the reader.
  LineReader(std::string_view text, std::string_view file)
      : rest_(text), file_(file), ending_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {}

  // The next line, without its ending.
  std::optional<std::string_view> next() {
    if (rest_.empty()) return std::nullopt;
    std::string_view line = rest_.substr(0, rest_.find(ending_));
    rest_.remove_prefix(line.size() + (line.size() < rest_.size() ? 1 : 0));
    while (line.ends_with('\r')) line.remove_suffix(1);
    ++number_;
    return line;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::uint64_t line_number() const { return number_; }
  // An error about the line returned last.
  [[nodiscard]] Error error(std::string_view cause) const { return error_at_line(file_, number_, cause); }

 private:
  std::string_view rest_;
  std::string_view file_;
  char ending_;
  std::uint64_t number_ = 0;
};

}  // namespace proflens
