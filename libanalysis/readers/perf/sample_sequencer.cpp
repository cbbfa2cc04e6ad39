#include "readers/perf/sample_sequencer.h"

#include <algorithm>

#include "readers/perf/features.h"

namespace proflens::perf {
namespace {

// Large enough to make locking rare, and small enough that few blocks are held.
constexpr std::size_t batch_samples = 2048;
constexpr std::size_t batch_bytes = 2 << 20;
// `perf record --off-cpu` invents times from here up.
constexpr std::uint64_t first_invented_time = 0xffffffff00000000;

// Kinds that exist, but have no bearing on costs or stacks.
bool is_irrelevant(RecordType type) {
  const auto number = static_cast<std::uint32_t>(type);
  return (number >= 1 && number <= 22) || (number >= 64 && number <= 85) ||
         (type >= RecordType::simpleperf_kernel_symbols && type <= RecordType::simpleperf_last);
}

Cost to_cost(std::uint64_t amount, const Record& record, std::string_view file) {
  if (amount > INT64_MAX) throw error_at_offset(file, record.offset, "a sample's weight does not fit in 63 bits");
  return static_cast<Cost>(amount);
}

}  // namespace

SampleSequencer::SampleSequencer(RecordQueue& queue, RecordingHeader& header, ModuleCatalog& modules,
                                 ProfileBuilder& builder)
    : queue_(queue), header_(header), modules_(modules), machine_(modules, builder) {}

bool SampleSequencer::fill(SampleBatch& batch) {
  batch_ = &batch;
  last_block_ = last_user_mappings_ = last_kernel_mappings_ = nullptr;
  for (std::size_t bytes = 0; batch.jobs.empty() || (batch.jobs.size() < batch_samples && bytes < batch_bytes);) {
    const Entry* entry = queue_.next();
    if (!entry) {
      for (const auto& [tid, samples] : std::exchange(deferred_, {})) {
        for (const Deferred& sample : samples) add_deferred(sample, {});
      }
      break;
    }
    bytes += entry->record.body_size;
    try {
      apply(*entry);
    } catch (const Error& error) {
      // Without its event's description, nothing after it can be read.
      if (entry->record.type == RecordType::attr) throw;
      if (tally_.damaged_records++ == 0) tally_.first_damage = error.what();
    }
  }
  if (batch.jobs.empty()) return false;
  batch.architecture = header_.architecture();
  batch.has_unwound_chains =
      header_.is_simpleperf && std::ranges::find(header_.command_line, "fp") == header_.command_line.end();
  batch.kernel = &modules_.kernel();
  batch.upcoming = queue_.take_upcoming();
  return true;
}

void SampleSequencer::apply(const Entry& entry) {
  const Record& record = entry.record;
  ByteCursor body = record.cursor(header_.byte_order, header_.file);
  switch (record.type) {
    case RecordType::sample:
      return on_sample(entry, body);
    case RecordType::mmap:
    case RecordType::mmap2:
      return machine_.on_mmap(record, body);
    case RecordType::comm:
      return machine_.on_comm(record, body);
    case RecordType::fork:
      return machine_.on_fork(record, body);
    case RecordType::ksymbol:
      return machine_.on_kernel_symbol(body);
    case RecordType::deferred_callchain:
      return on_deferred_chain(entry, body);
    case RecordType::context_switch:
    case RecordType::context_switch_cpu_wide:
      return on_switch(entry);
    case RecordType::throttle:
    case RecordType::unthrottle:
      return on_throttle(record, body);
    case RecordType::lost:
      tally_.lost_records += body.at(8).u64();
      break;
    case RecordType::lost_samples:
      if (!record.has(misc::filtered_by_bpf)) tally_.lost_samples += body.u64();
      break;
    case RecordType::auxtrace:
      ++tally_.hardware_trace_records;
      break;
    default:
      apply_header_record(record, body);
  }
}

void SampleSequencer::apply_header_record(const Record& record, ByteCursor body) {
  switch (record.type) {
    case RecordType::attr: {
      const EventAttr attr = EventAttr::parse(body.take(EventAttr::size_at(body)), header_.byte_order);
      return header_.add_event(attr, body);
    }
    case RecordType::feature: {
      const std::uint64_t feature = body.u64();
      return read_feature(header_, feature, body);
    }
    case RecordType::event_type:
      return read_event_type(header_, body);
    case RecordType::event_update:
      return read_event_update(header_, body);
    case RecordType::tracing_data:
      return read_tracing_data(header_, body);
    case RecordType::build_id:
      return read_build_id(header_, record.misc_bits, body);
    case RecordType::time_conversion:
      header_.clock = {body.u64(), body.u64(), body.u64()};
      break;
    case RecordType::simpleperf_event_ids: {
      const Words pairs = take_words(body, body.u64(), 2);
      for (std::size_t at = 0; at < pairs.size(); at += 2) header_.add_id(pairs[at + 1], pairs[at]);
      break;
    }
    default:
      if (!is_irrelevant(record.type)) ++tally_.unknown_records[static_cast<std::uint32_t>(record.type)];
  }
}

void SampleSequencer::on_sample(const Entry& entry, ByteCursor body) {
  if (!entry.event) throw error_at_offset(header_.file, entry.record.offset, "a sample belongs to none of the events");
  const EventAttr& attr = entry.event->attr;
  SampleHead head = parse_sample_head(body, attr);
  if (attr.has(Field::raw) && head.chain.empty() && role_of(*entry.event) == Role::off_cpu) {
    const ByteCursor rest = body.at(entry.record.body_size - head.rest.size());
    take_off_cpu_fields(
        ByteCursor(parse_sample_tail(rest, attr).raw, header_.byte_order, header_.file, rest.file_offset()), head);
  }
  const std::size_t depth = head.chain.size();
  if (depth >= 2 && head.chain[depth - 2] == context::user_deferred) {
    deferred_[head.task.tid].push_back({head.chain[depth - 1], entry,
                                        std::make_shared<const std::vector<std::uint8_t>>(
                                            entry.record.body, entry.record.body + entry.record.body_size)});
    return;
  }
  hold(last_block_, entry.block());
  add_jobs(entry, head, {});
}

void SampleSequencer::on_deferred_chain(const Entry& entry, ByteCursor body) {
  const std::uint64_t cookie = body.u64();
  const Words chain = take_words(body, body.u64());
  const std::optional<TaskId> task =
      entry.event ? task_of(entry.record, entry.event->attr, header_.byte_order) : std::nullopt;
  const auto waiting = task ? deferred_.find(task->tid) : deferred_.end();
  if (waiting == deferred_.end()) return;
  hold(last_block_, entry.block());
  // The thread has left the kernel, so no chain will come for its other cookies.
  for (const Deferred& sample : waiting->second) add_deferred(sample, sample.cookie == cookie ? chain : Words());
  deferred_.erase(waiting);
}

void SampleSequencer::add_deferred(const Deferred& deferred, Words user_chain) {
  batch_->held.push_back(deferred.body);
  SampleHead head =
      parse_sample_head(ByteCursor(*deferred.body, header_.byte_order, header_.file), deferred.entry.event->attr);
  head.chain = head.chain.first(head.chain.size() - 2);
  head.period = std::min<std::uint64_t>(head.period, INT64_MAX);
  add_jobs(deferred.entry, head, user_chain);
}

void SampleSequencer::add_jobs(const Entry& entry, const SampleHead& head, Words user_chain) {
  const EventAttr& attr = entry.event->attr;
  MachineState::Task& task = machine_.sampled_task(head.task);
  const auto& user = task.process->space.freeze();
  const auto& kernel = machine_.kernel_space().freeze();
  hold(last_user_mappings_, user);
  hold(last_kernel_mappings_, kernel);
  const std::uint64_t time = entry.time < first_invented_time ? entry.time : tally_.last_time;
  if (time != 0) tally_.first_time = std::min(tally_.first_time, time);
  tally_.last_time = std::max(tally_.last_time, time);

  SampleJob::Kind kind =
      role_of(*entry.event) == Role::switches ? SampleJob::Kind::before_switch : SampleJob::Kind::ordinary;
  const auto add = [&](MetricId metric, std::uint64_t weight) {
    if (kind == SampleJob::Kind::before_switch) switching_[head.task.tid].has_stack = true;
    batch_->jobs.push_back({{to_cost(weight, entry.record, header_.file), time, {}, {}, task.thread, metric, head.cpu},
                            kind,
                            entry.record.mode(),
                            &attr,
                            user.get(),
                            kernel.get(),
                            head.ip,
                            head.chain,
                            user_chain,
                            head.rest});
    kind = SampleJob::Kind::same_stack;
  };
  if (head.counters.empty()) add(entry.event->metric, head.period);
  for (std::size_t at = 0; at < head.counters.size(); at += head.counter_stride) {
    const std::uint64_t id = head.counters[at + head.counter_id];
    const Event* member = header_.event_with_id(id);
    const std::uint64_t total = head.counters[at];
    const std::uint64_t before =
        std::exchange(counter_totals_[{id, attr.has(Flag::inherit) ? head.task.tid : 0}], total);
    // A total that fell belongs to a counter that started again.
    if (member && total != before && total != 0) add(member->metric, total > before ? total - before : total);
  }
}

void SampleSequencer::on_switch(const Entry& entry) {
  const std::optional<TaskId> id =
      entry.event ? task_of(entry.record, entry.event->attr, header_.byte_order) : std::nullopt;
  // Thread 0 is the idle task of every CPU.
  if (!id || id->tid <= 0) return;
  Switching& state = switching_[id->tid];
  if (entry.record.has(misc::switch_out)) {
    state.out_since = entry.time;
    return;
  }
  const Switching before = std::exchange(state, {});
  if (before.out_since == 0 || entry.time <= before.out_since) return;
  tally_.first_time = std::min(tally_.first_time, before.out_since);
  batch_->jobs.push_back({{to_cost(entry.time - before.out_since, entry.record, header_.file),
                           before.out_since,
                           {},
                           {},
                           machine_.sampled_task(*id).thread,
                           off_cpu_metric},
                          before.has_stack ? SampleJob::Kind::after_switch : SampleJob::Kind::after_unsampled_switch});
}

void SampleSequencer::on_throttle(const Record& record, ByteCursor body) {
  const std::uint64_t time = body.u64();
  body.skip(8);
  std::uint64_t& since = throttled_since_[body.u64()];
  if (record.type == RecordType::throttle) {
    ++tally_.throttles;
    since = time;
  } else if (since != 0 && time > since) {
    // The next timer tick ends a pause, so a longer gap means that the thread was not running.
    constexpr std::uint64_t longest_tick = 10'000'000;
    tally_.throttled_nanoseconds += std::min(time - std::exchange(since, 0), longest_tick);
  }
}

void SampleSequencer::hold(const void*& last, const auto& resource) {
  if (std::exchange(last, resource.get()) != resource.get()) batch_->held.push_back(resource);
}

SampleSequencer::Role SampleSequencer::role_of(const Event& event) {
  if (event.metric.index() >= roles_.size()) roles_.resize(header_.events.size());
  Role& role = roles_[event.metric.index()];
  if (role == Role::unknown) {
    const std::string name = header_.name_of(event);
    role = name.starts_with("sched:sched_switch") || event.attr.counts_switches() ? Role::switches
           : name.starts_with("offcpu-time")                                      ? Role::off_cpu
                                                                                  : Role::ordinary;
  }
  return role;
}

}  // namespace proflens::perf
