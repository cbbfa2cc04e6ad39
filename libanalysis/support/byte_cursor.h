// byte_cursor.h: checked sequential reads of binary data. A read past the end throws an Error with the offset.
#pragma once

#include "support/bytes.h"
#include "support/error.h"

namespace proflens {

class ByteCursor {
 public:
  // `file` must outlive the cursor. `file_offset` is where `bytes` begins in it.
  ByteCursor(Bytes bytes, std::endian order, std::string_view file, std::uint64_t file_offset = 0)
      : bytes_(bytes), order_(order), file_(file), file_offset_(file_offset) {}

  template <class Integer>
  Integer read() {
    return load<Integer>(take(sizeof(Integer)).data(), order_);
  }
  std::uint8_t u8() { return read<std::uint8_t>(); }
  std::uint16_t u16() { return read<std::uint16_t>(); }
  std::uint32_t u32() { return read<std::uint32_t>(); }
  std::uint64_t u64() { return read<std::uint64_t>(); }
  // A pointer-sized value: `size` is 4 or 8.
  std::uint64_t word(std::size_t size) { return size == 8 ? u64() : u32(); }
  std::uint64_t uleb128() { return !at_end() && bytes_[position_] < 0x80 ? bytes_[position_++] : long_uleb128(); }
  std::int64_t sleb128();
  // Text up to a NUL, which is consumed.
  std::string_view c_string();

  Bytes take(std::uint64_t size) {
    if (size > remaining()) [[unlikely]]
      fail_short(size, 1);
    const Bytes taken(bytes_.data() + position_, size);
    position_ += size;
    return taken;
  }
  // Checks a count that came from the input before anything is allocated for it.
  Bytes take_array(std::uint64_t count, std::size_t element_size) {
    std::uint64_t size = 0;
    if (__builtin_mul_overflow(count, element_size, &size) || size > remaining()) [[unlikely]]
      fail_short(count, element_size);
    return take(size);
  }
  ByteCursor take_cursor(std::uint64_t size) {
    const std::uint64_t start = file_offset();
    return {take(size), order_, file_, start};
  }
  void skip(std::uint64_t size) { take(size); }
  // A cursor on the same bytes, at another position.
  [[nodiscard]] ByteCursor at(std::uint64_t position) const {
    ByteCursor moved(bytes_, order_, file_, file_offset_);
    moved.skip(position);
    return moved;
  }

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::uint64_t file_offset() const { return file_offset_ + position_; }
  [[nodiscard]] std::size_t remaining() const { return bytes_.size() - position_; }
  [[nodiscard]] bool at_end() const { return remaining() == 0; }
  [[nodiscard]] Bytes rest() const { return bytes_.subspan(position_); }
  [[nodiscard]] std::endian byte_order() const { return order_; }
  [[nodiscard]] Error error(std::string_view cause) const { return error_at_offset(file_, file_offset(), cause); }

 private:
  std::uint64_t long_uleb128();
  [[noreturn]] void fail_short(std::uint64_t count, std::size_t element_size) const;

  Bytes bytes_;
  std::size_t position_ = 0;
  std::endian order_;
  std::string_view file_;
  std::uint64_t file_offset_;
};

}  // namespace proflens
