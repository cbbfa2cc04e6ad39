// output.h: buffered output to a file that is replaced whole or not at all, to standard output, or to a string.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <concepts>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

namespace proflens {

class Output {
 public:
  class Destination;

  // "-" is standard output. An existing file stays as it was until commit().
  [[nodiscard]] static Output to_file(const std::string& path);
  [[nodiscard]] static Output to_string(std::string& text);
  Output(Output&&) noexcept;
  ~Output();

  Output& operator<<(std::string_view text) {
    if (text.size() > capacity - used_) return write_large(text);
    if (!text.empty()) std::memcpy(buffer_.get() + used_, text.data(), text.size());
    used_ += text.size();
    return *this;
  }
  Output& operator<<(char character) { return *this << std::string_view(&character, 1); }
  template <std::integral Integer>
  Output& operator<<(Integer number) {
    if (capacity - used_ < 24) flush();
    used_ = std::to_chars(buffer_.get() + used_, buffer_.get() + capacity, number).ptr - buffer_.get();
    return *this;
  }
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    print_formatted(format, fmt::make_format_args(arguments...));
  }

  // Without this call, a file is discarded.
  void commit();

 private:
  static constexpr std::size_t capacity = 1 << 16;

  explicit Output(std::unique_ptr<Destination> destination);
  Output& write_large(std::string_view text);
  void print_formatted(fmt::string_view format, fmt::format_args arguments);
  void flush();

  std::unique_ptr<Destination> destination_;
  std::unique_ptr<char[]> buffer_;
  std::size_t used_ = 0;
};

}  // namespace proflens
