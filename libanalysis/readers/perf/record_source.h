// record_source.h: the bytes of records, block by block, from a mapped file, a pipe or a zstd stream.
#pragma once

#include <functional>
#include <memory>

#include "support/byte_stream.h"

namespace proflens::perf {

// Bytes stay valid, and in memory, while anything holds their block.
struct Block {
  virtual ~Block() = default;
  // Frees the memory if the bytes can come back by themselves, and says whether it did.
  [[nodiscard]] virtual bool page_out() const { return false; }

  std::size_t size = 0;
  // The rest of a mapped file.
  Bytes following;
};

struct Window {
  std::shared_ptr<const Block> block;
  Bytes unread;
};

// Adds to the unread bytes, which may move to a new block of at least `wanted` bytes. False if there are no more.
using RecordSource = std::function<bool(Window& window, std::size_t wanted)>;

// Makes the kernel map the pages now. Until then, a prefetch of them has no effect.
void touch_pages(Bytes mapped);

// `release` takes parsed bytes out of memory.
[[nodiscard]] RecordSource mapped_source(Bytes bytes, std::function<void(Bytes)> release);
// It can go on after the stream has given 0, if the stream then does.
[[nodiscard]] RecordSource stream_source(ByteStream stream);

}  // namespace proflens::perf
