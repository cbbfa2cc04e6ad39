#include "readers/perf/record_source.h"

#include <algorithm>

namespace proflens::perf {
namespace {

// The size of a huge page, which the kernel maps and releases at once.
constexpr std::size_t mapped_block_size = 2 << 20;
constexpr std::size_t buffer_size = 1 << 20;

struct MappedBlock final : Block {
  MappedBlock(Bytes part, Bytes rest, std::function<void(Bytes)> release_part)
      : bytes(part), release(std::move(release_part)) {
    size = part.size();
    following = rest;
    touch_pages(part);
  }
  ~MappedBlock() override { release(bytes); }
  [[nodiscard]] bool page_out() const override {
    release(bytes);
    return true;
  }

  Bytes bytes;
  std::function<void(Bytes)> release;
};

struct Buffer final : Block {
  explicit Buffer(std::size_t capacity) : bytes(std::make_unique_for_overwrite<std::uint8_t[]>(capacity)) {
    size = capacity;
  }

  std::unique_ptr<std::uint8_t[]> bytes;
  std::size_t filled = 0;
};

}  // namespace

void touch_pages(Bytes mapped) {
  constexpr std::size_t mapped_by_one_fault = 64 << 10;
  for (std::size_t at = 0; at < mapped.size(); at += mapped_by_one_fault)
    static_cast<void>(*static_cast<const volatile std::uint8_t*>(&mapped[at]));
}

RecordSource mapped_source(Bytes bytes, std::function<void(Bytes)> release) {
  return [rest = bytes, release = std::move(release)](Window& window, std::size_t /*wanted*/) mutable {
    if (rest.empty()) return false;
    const std::size_t to_boundary =
        mapped_block_size - reinterpret_cast<std::uintptr_t>(rest.data()) % mapped_block_size;
    const std::size_t added = std::min(rest.size(), to_boundary);
    window.unread = Bytes(rest.data() - window.unread.size(), window.unread.size() + added);
    rest = rest.subspan(added);
    window.block = std::make_shared<MappedBlock>(window.unread, rest, release);
    return true;
  };
}

RecordSource stream_source(ByteStream stream) {
  return [stream = std::move(stream), buffer = std::shared_ptr<Buffer>()](Window& window, std::size_t wanted) mutable {
    if (!buffer || buffer->filled == buffer->size) {
      // Growing by steps, so that a false length allocates no more than the stream really has.
      auto fresh = std::make_shared<Buffer>(std::max(buffer_size, std::min(wanted, 2 * window.unread.size())));
      fresh->filled = std::ranges::copy(window.unread, fresh->bytes.get()).out - fresh->bytes.get();
      window = {fresh, Bytes(fresh->bytes.get(), fresh->filled)};
      buffer = std::move(fresh);
    }
    const std::size_t count = stream({buffer->bytes.get() + buffer->filled, buffer->size - buffer->filled});
    buffer->filled += count;
    window.unread = Bytes(window.unread.data(), window.unread.size() + count);
    return count > 0;
  };
}

}  // namespace proflens::perf
