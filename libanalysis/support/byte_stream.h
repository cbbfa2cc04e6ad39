// byte_stream.h: bytes that can be read once, in order: a pipe, or the contents of a compressed file.
#pragma once

#include <functional>
#include <string>

#include "support/bytes.h"

namespace proflens {

// Fills the start of its argument and returns the count, which is 0 only at the end.
using ByteStream = std::function<std::size_t(std::span<std::uint8_t>)>;

// Reads until `into` is full or the stream ends.
std::size_t read_fully(const ByteStream& stream, std::span<std::uint8_t> into);

// `first`, which must outlive the stream, and then `rest` if there is one.
[[nodiscard]] ByteStream stream_of(Bytes first, ByteStream rest = {});

// Whether `head` begins a gzip, zstd or xz file.
[[nodiscard]] bool is_compressed(Bytes head);
[[nodiscard]] ByteStream decompressed(ByteStream compressed, std::string name);

}  // namespace proflens
