// numbers.h: scans the numbers of a cost line. These lines are most of a file, so nothing here looks for the end of
// the text: the line feed that ends each line stops every loop.
#pragma once

#include <charconv>
#include <cstdint>

#include "model/cost.h"
#include "readers/words.h"
#include "support/error.h"

namespace proflens::callgrind {

class NumberScanner {
 public:
  explicit NumberScanner(const char* start) : at_(start) {}

  [[nodiscard]] bool at_line_end() const { return *at_ == '\n'; }
  [[nodiscard]] const char* next_line() const { return at_ + 1; }

  void skip_blanks() {
    while (is_blank(*at_) || *at_ == '\r') ++at_;
  }

  // Decimal or hexadecimal. Each of these three also skips the blanks that follow.
  [[gnu::always_inline]] std::uint64_t number() {
    const char* const first = at_;
    std::uint64_t value = static_cast<unsigned char>(*at_) - '0';
    if (value > 9) [[unlikely]]
      fail();
    while (is_digit(*++at_)) value = value * 10 + (*at_ - '0');
    if (*at_ == 'x' || at_ - first > 18) [[unlikely]] {
      const Scanned scanned = unusual_number(first);
      value = scanned.value;
      at_ = scanned.end;
    }
    end_word();
    return value;
  }

  [[gnu::always_inline]] std::uint64_t position(std::uint64_t previous) {
    const char first = *at_;
    if (first == '*') {
      ++at_;
      end_word();
      return previous;
    }
    at_ += first == '+' || first == '-' ? 1 : 0;
    const std::uint64_t value = number();
    return first == '+' ? previous + value : first == '-' ? previous - value : value;
  }

  [[gnu::always_inline]] Cost cost() {
    const bool negative = *at_ == '-';
    if (negative) [[unlikely]]
      ++at_;
    const auto value = static_cast<Cost>(number());
    if (value < 0) [[unlikely]]
      fail_cost_overflow();
    return negative ? -value : value;
  }

 private:
  struct Scanned {
    std::uint64_t value;
    const char* end;
  };

  [[noreturn]] static void fail() { throw Error("expected a whole number that fits in 64 bits"); }

  [[gnu::always_inline]] void end_word() {
    if (*at_ == '\n') return;
    if (*at_ != ' ' && *at_ != '\t' && *at_ != '\r') [[unlikely]]
      fail();
    if (static_cast<unsigned char>(*++at_) <= ' ') [[unlikely]]
      skip_blanks();
  }

  [[gnu::noinline]] static Scanned unusual_number(const char* first) {
    const bool hexadecimal = first[0] == '0' && first[1] == 'x';
    if (hexadecimal) first += 2;
    Scanned scanned{0, first};
    while (*scanned.end > ' ') ++scanned.end;
    const auto [end, problem] = std::from_chars(first, scanned.end, scanned.value, hexadecimal ? 16 : 10);
    if (problem != std::errc() || end != scanned.end) fail();
    return scanned;
  }

  const char* at_;
};

}  // namespace proflens::callgrind
