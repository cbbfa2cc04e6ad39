#include "support/byte_cursor.h"

#include <fmt/core.h>
#include <llvm/Support/LEB128.h>

#include <algorithm>

namespace proflens {
namespace {

template <class Decoder>
auto read_leb128(ByteCursor& cursor, Decoder decode) {
  // Ten bytes hold any 64-bit number. With more, LLVM's decoders shift past the width of one.
  constexpr std::size_t longest = 10;
  const Bytes rest = cursor.rest().first(std::min(cursor.remaining(), longest));
  if (rest.empty()) cursor.skip(1);
  unsigned size = 0;
  const char* problem = nullptr;
  const auto value = decode(rest.data(), &size, rest.data() + rest.size(), &problem);
  if (problem) throw cursor.error(problem);
  cursor.skip(size);
  return value;
}

}  // namespace

std::uint64_t ByteCursor::long_uleb128() { return read_leb128(*this, llvm::decodeULEB128); }

std::int64_t ByteCursor::sleb128() { return read_leb128(*this, llvm::decodeSLEB128); }

std::string_view ByteCursor::c_string() {
  const std::string_view text = text_before_nul(rest());
  skip(text.size() + 1);
  return text;
}

void ByteCursor::fail_short(std::uint64_t count, std::size_t element_size) const {
  const std::string needed =
      element_size == 1 ? fmt::format("{} bytes", count) : fmt::format("{} items of {} bytes", count, element_size);
  throw error(fmt::format("data is cut short or damaged: {} are needed, but {} bytes are left", needed, remaining()));
}

}  // namespace proflens
