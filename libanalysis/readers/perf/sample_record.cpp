#include "readers/perf/sample_record.h"

namespace proflens::perf {
namespace {

void parse_counters(ByteCursor& body, const EventAttr& attr, SampleHead& head) {
  const std::size_t time_words = attr.size_of(ReadField::time_enabled, ReadField::time_running) / 8;
  head.counter_stride = 1 + attr.size_of(ReadField::id, ReadField::lost) / 8;
  head.counter_id = 1;
  std::uint64_t count = 1;
  if (attr.has(ReadField::group)) {
    count = body.u64();
    body.skip(8 * time_words);
  } else {
    head.counter_stride += time_words;
    head.counter_id += time_words;
  }
  const Words counters = take_words(body, count, head.counter_stride);
  // Totals with no ids cannot be told apart, so the period serves.
  if (attr.has(ReadField::id)) head.counters = counters;
}

}  // namespace

SampleHead parse_sample_head(ByteCursor body, const EventAttr& attr) {
  SampleHead head;
  body.skip(attr.size_of(Field::identifier));
  if (attr.has(Field::ip)) head.ip = ProcessAddress(body.u64());
  if (attr.has(Field::tid)) head.task = {body.read<std::int32_t>(), body.read<std::int32_t>()};
  body.skip(attr.size_of(Field::time, Field::addr, Field::id, Field::stream_id));
  if (attr.has(Field::cpu)) {
    head.cpu = body.u32();
    body.skip(4);
  }
  if (attr.has(Field::period)) {
    head.period = body.u64();
  } else if (!attr.has(Flag::frequency) && attr.period != 0) {
    head.period = attr.period;
  }
  if (attr.has(Field::read)) parse_counters(body, attr, head);
  if (attr.has(Field::callchain)) head.chain = take_words(body, body.u64());
  head.rest = body.rest();
  return head;
}

SampleTail parse_sample_tail(ByteCursor rest, const EventAttr& attr) {
  SampleTail tail;
  if (attr.has(Field::raw)) tail.raw = rest.take(rest.u32());
  if (attr.has(Field::branch_stack)) {
    const std::uint64_t count = rest.u64();
    rest.skip(attr.size_of(BranchFlag::hardware_index));
    tail.branches = take_words(rest, count, 3);
    if (attr.has(BranchFlag::counters)) rest.take_array(count, 8);
  }
  if (const std::uint64_t abi = attr.has(Field::user_registers) ? rest.u64() : 0) {
    tail.is_32_bit = abi == 1;
    tail.registers = take_words(rest, std::popcount(attr.register_mask));
  }
  if (const std::uint64_t size = attr.has(Field::user_stack) ? rest.u64() : 0) {
    const Bytes reserved = rest.take(size);
    tail.stack = reserved.first(std::min(rest.u64(), size));
  }
  return tail;
}

void take_off_cpu_fields(ByteCursor raw, SampleHead& head) {
  head.task = {raw.read<std::int32_t>(), raw.read<std::int32_t>()};
  head.period = raw.u64();
  head.chain = take_words(raw, raw.u64());
}

}  // namespace proflens::perf
