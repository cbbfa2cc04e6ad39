#include "readers/perf/record_stream.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>

#include "support/input_limits.h"
#include "support/prefetch.h"

namespace proflens::perf {

// All compressed records of a file form one zstd stream.
class RecordStream::Unpacker {
 public:
  void feed(Bytes packed) {
    input_ = {packed.data(), packed.size(), 0};
    packed_ += packed.size();
  }

  std::size_t read(std::span<std::uint8_t> into) {
    ZSTD_outBuffer output{into.data(), into.size(), 0};
    do {
      const std::size_t status = ZSTD_decompressStream(decoder_.get(), &output, &input_);
      if (ZSTD_isError(status))
        throw Error(fmt::format("a compressed record is damaged: {}", ZSTD_getErrorName(status)));
    } while (output.pos == 0 && input_.pos < input_.size);
    unpacked_ += output.pos;
    // Stack dumps of a steady loop are nearly alike, so perf's data really does shrink a thousandfold.
    if (limits::expands_too_far(packed_ * 10, unpacked_))
      throw Error("compressed records expand more than 10,000 times, the limit");
    return output.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> decoder_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer input_{};
  std::uint64_t packed_ = 0;
  std::uint64_t unpacked_ = 0;
};

RecordStream::RecordStream(RecordSource source, std::string file, std::uint64_t offset, std::endian order)
    : file_(std::move(file)), order_(order), outer_{std::move(source), {}, offset} {}
RecordStream::RecordStream(RecordStream&&) noexcept = default;
RecordStream::~RecordStream() = default;

bool RecordStream::next(Record& record) {
  while (problem_.empty()) {
    if (unpacking_) {
      try {
        unpacking_ = frame(inner_, record);
      } catch (const Error& error) {
        return stop(packed_offset_, error.what());
      }
      record.offset = packed_offset_;
      if (unpacking_) return true;
    } else if (!frame(outer_, record)) {
      if (!outer_.is_between_records()) return stop(outer_.offset, "the last record is cut short");
      return inner_.is_between_records() ? false : stop(packed_offset_, "the last compressed record is cut short");
    } else if (record.type == RecordType::compressed || record.type == RecordType::compressed2) {
      try {
        start_unpacking(record);
      } catch (const Error&) {
        return stop(record.offset, "a compressed record is shorter than its contents");
      }
    } else {
      return true;
    }
  }
  return false;
}

bool RecordStream::Framer::holds(std::size_t size) {
  while (window.unread.size() < size) {
    if (!source(window, size)) return false;
  }
  return true;
}

void RecordStream::Framer::advance(std::size_t size) {
  window.unread = window.unread.subspan(size);
  offset += size;
}

bool RecordStream::frame(Framer& framer, Record& record) {
  while (framer.skipping > 0) [[unlikely]] {
    if (!framer.holds(1)) return false;
    const std::size_t skipped = std::min<std::uint64_t>(framer.skipping, framer.window.unread.size());
    framer.advance(skipped);
    framer.skipping -= skipped;
  }
  if (!framer.holds(record_header_size)) return false;
  const std::uint8_t* start = framer.window.unread.data();
  record.type = static_cast<RecordType>(load<std::uint32_t>(start, order_));
  record.misc_bits = load<std::uint16_t>(start + 4, order_);
  std::size_t size = load<std::uint16_t>(start + 6, order_);
  if (size < record_header_size) [[unlikely]] {
    return stop(&framer == &inner_ ? packed_offset_ : framer.offset,
                fmt::format("a record has the impossible size {}", size));
  }
  if (!framer.holds(size)) return false;

  // Each header would be a cache miss. Large records are samples of one size, so the next ones can be foreseen.
  constexpr std::size_t large_record = 1024;
  if (size >= large_record) {
    prefetch(start, 8 * size);
  } else {
    for (std::size_t line = 0; line < size; line += cache_line) prefetch(start, 4096 + line);
  }

  // Two kinds of record are followed by data that their size leaves out.
  std::size_t body_start = record_header_size;
  if (record.type == RecordType::auxtrace && size >= 16) [[unlikely]] {
    framer.skipping = load<std::uint64_t>(&framer.window.unread[record_header_size], order_);
  } else if (record.type == RecordType::tracing_data && size >= 12) [[unlikely]] {
    body_start = size;
    size += load<std::uint32_t>(&framer.window.unread[record_header_size], order_);
    if (!framer.holds(size)) return false;
  }
  record.body = framer.window.unread.data() + body_start;
  record.body_size = size - body_start;
  record.offset = framer.offset;
  framer.advance(size);
  return true;
}

void RecordStream::start_unpacking(const Record& record) {
  if (!unpacker_) {
    unpacker_ = std::make_unique<Unpacker>();
    inner_.source =
        stream_source([unpacker = unpacker_.get()](std::span<std::uint8_t> into) { return unpacker->read(into); });
  }
  ByteCursor body = record.cursor(order_, file_);
  unpacker_->feed(record.type == RecordType::compressed2 ? body.take(body.u64()) : body.rest());
  packed_offset_ = record.offset;
  unpacking_ = true;
}

bool RecordStream::stop(std::uint64_t offset, std::string_view cause) {
  if (problem_.empty()) problem_ = error_at_offset(file_, offset, cause).what();
  return false;
}

}  // namespace proflens::perf
