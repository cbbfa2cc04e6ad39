// sample_record.h: the fields of a sample record.
#pragma once

#include "readers/perf/record_identity.h"

namespace proflens::perf {

// 64-bit words in place.
class Words {
 public:
  Words() = default;
  Words(Bytes bytes, std::endian order) : data_(bytes.data()), size_(bytes.size() / 8), order_(order) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  std::uint64_t operator[](std::size_t index) const { return load<std::uint64_t>(data_ + 8 * index, order_); }
  [[nodiscard]] Bytes bytes() const { return {data_, std::size_t{8} * size_}; }
  [[nodiscard]] Words first(std::size_t count) const { return {bytes().first(8 * count), order_}; }
  [[nodiscard]] Words from(std::size_t index) const { return {bytes().subspan(8 * index), order_}; }

 private:
  const std::uint8_t* data_ = nullptr;
  std::uint32_t size_ = 0;
  std::endian order_ = std::endian::native;
};

// What is needed in time order.
struct SampleHead {
  ProcessAddress ip;
  TaskId task;
  std::uint64_t period = 1;
  std::uint32_t cpu = UINT32_MAX;
  // Of a group read: a running total every `counter_stride` words, and its id `counter_id` words later.
  Words counters;
  std::uint8_t counter_stride = 0;
  std::uint8_t counter_id = 0;
  // Leaf first.
  Words chain;
  Bytes rest;
};

// What only the walk of its stack needs.
struct SampleTail {
  Bytes raw;
  // Three words each: from, to and flags. The latest first.
  Words branches;
  bool is_32_bit = false;
  Words registers;
  Bytes stack;
};

// Both throw an Error if the record is too short.
[[nodiscard]] SampleHead parse_sample_head(ByteCursor body, const EventAttr& attr);
[[nodiscard]] SampleTail parse_sample_tail(ByteCursor rest, const EventAttr& attr);
// Recent versions of `perf record --off-cpu` put the task, period and chain inside the raw field.
void take_off_cpu_fields(ByteCursor raw, SampleHead& head);

[[nodiscard]] inline Words take_words(ByteCursor& cursor, std::uint64_t count, std::size_t words_each = 1) {
  return {cursor.take_array(count, 8 * words_each), cursor.byte_order()};
}

}  // namespace proflens::perf
