#include "support/byte_stream.h"

#include <archive.h>
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <vector>

#include "support/error.h"
#include "support/input_limits.h"

namespace proflens {
namespace {

class Decompressor {
 public:
  Decompressor(ByteStream source, std::string name) : source_(std::move(source)), name_(std::move(name)) {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, refill, nullptr) != ARCHIVE_OK) fail();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    empty_ = status == ARCHIVE_EOF;
    if (status != ARCHIVE_OK && !empty_) fail();
  }

  std::size_t read(std::span<std::uint8_t> into) {
    const la_ssize_t count = empty_ ? 0 : archive_read_data(archive_.get(), into.data(), into.size());
    if (count < 0) fail();
    produced_ += count;
    if (limits::expands_too_far(consumed(), produced_)) {
      throw error_at_offset(name_, consumed(),
                            fmt::format("the data expands more than {} times, the limit", limits::expansion_ratio));
    }
    return count;
  }

 private:
  static la_ssize_t refill(archive* /*unused*/, void* context, const void** block) {
    auto& self = *static_cast<Decompressor*>(context);
    *block = self.buffer_.data();
    try {
      return static_cast<la_ssize_t>(self.source_(self.buffer_));
    } catch (...) {
      // An exception must not pass through libarchive's C frames.
      self.source_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[nodiscard]] std::uint64_t consumed() const {
    return archive_filter_count(archive_.get()) > 0 ? archive_filter_bytes(archive_.get(), -1) : 0;
  }

  [[noreturn]] void fail() const {
    if (source_failure_) std::rethrow_exception(source_failure_);
    const char* cause = archive_error_string(archive_.get());
    throw error_at_offset(name_, consumed(), fmt::format("cannot decompress: {}", cause ? cause : "damaged data"));
  }

  ByteStream source_;
  std::string name_;
  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(1 << 16);
  std::exception_ptr source_failure_;
  std::uint64_t produced_ = 0;
  bool empty_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

std::size_t read_fully(const ByteStream& stream, std::span<std::uint8_t> into) {
  std::size_t filled = 0;
  while (filled < into.size()) {
    const std::size_t count = stream(into.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

ByteStream stream_of(Bytes first, ByteStream rest) {
  return [first, rest = std::move(rest)](std::span<std::uint8_t> into) mutable -> std::size_t {
    if (first.empty()) return rest ? rest(into) : 0;
    const std::size_t count = std::min(first.size(), into.size());
    std::copy_n(first.begin(), count, into.begin());
    first = first.subspan(count);
    return count;
  };
}

bool is_compressed(Bytes head) {
  const std::string_view text = as_text(head);
  return text.starts_with("\x1f\x8b\x08") || text.starts_with("\x28\xb5\x2f\xfd") || text.starts_with("\3757zXZ");
}

ByteStream decompressed(ByteStream compressed, std::string name) {
  return [decompressor = std::make_shared<Decompressor>(std::move(compressed), std::move(name))](
             std::span<std::uint8_t> into) { return decompressor->read(into); };
}

}  // namespace proflens
