// record_stream.h: frames the records of one file in their stored order, and unpacks the compressed ones.
#pragma once

#include <string>

#include "readers/perf/perf_abi.h"
#include "readers/perf/record_source.h"
#include "support/byte_cursor.h"

namespace proflens::perf {

struct Record {
  const std::uint8_t* body = nullptr;
  // Of the record, or of the compressed one that holds its end.
  std::uint64_t offset = 0;
  std::uint32_t body_size = 0;
  RecordType type{};
  std::uint16_t misc_bits = 0;

  [[nodiscard]] bool has(std::uint16_t bit) const { return (misc_bits & bit) != 0; }
  [[nodiscard]] CpuMode mode() const { return static_cast<CpuMode>(misc_bits & 7); }
  [[nodiscard]] ByteCursor cursor(std::endian order, std::string_view file) const {
    return {Bytes(body, body_size), order, file, offset + record_header_size};
  }
};

class RecordStream {
 public:
  // `offset` is where the source begins in `file`.
  RecordStream(RecordSource source, std::string file, std::uint64_t offset, std::endian order);
  RecordStream(RecordStream&&) noexcept;
  ~RecordStream();

  // False at the end, or where the framing breaks.
  bool next(Record& record);
  // Holds the bytes of the last record.
  [[nodiscard]] const std::shared_ptr<const Block>& block() const {
    return unpacking_ ? inner_.window.block : outer_.window.block;
  }
  // After the end: why it came early, if it did.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  struct Framer {
    RecordSource source;
    Window window;
    // Of window.unread.
    std::uint64_t offset = 0;
    // Bytes of a trace that are still to be passed over.
    std::uint64_t skipping = 0;

    bool holds(std::size_t size);
    void advance(std::size_t size);
    [[nodiscard]] bool is_between_records() const { return window.unread.empty() && skipping == 0; }
  };
  class Unpacker;

  bool frame(Framer& framer, Record& record);
  void start_unpacking(const Record& record);
  bool stop(std::uint64_t offset, std::string_view cause);

  std::string file_;
  std::endian order_;
  Framer outer_;
  Framer inner_;
  std::unique_ptr<Unpacker> unpacker_;
  bool unpacking_ = false;
  std::uint64_t packed_offset_ = 0;
  std::string problem_;
};

}  // namespace proflens::perf
