#include "readers/perf/record_queue.h"

#include <algorithm>

#include "support/prefetch.h"

namespace proflens::perf {
namespace {

// A file with no rounds would wait in memory whole. Mapped blocks are paged out past the first bound. Past the others
// the older half is taken as complete, which it is unless one CPU's records lag by hundreds of megabytes.
constexpr std::size_t most_mapped_bytes = 96 << 20;
constexpr std::size_t most_buffered_bytes = 160 << 20;
constexpr std::size_t most_waiting_records = 1 << 20;

}  // namespace

RecordQueue::RecordQueue(std::vector<RecordStream> streams, RecordingHeader& header) : header_(header) {
  for (RecordStream& stream : streams) lanes_.push_back({std::move(stream)});
  lane_ = lanes_.begin();
}

const RecordQueue::Entry* RecordQueue::next() {
  if (next_ready_ > 0) {
    const HeldBlocks::iterator held = ready_[next_ready_ - 1].held;
    if (--held->waiting_records == 0 && !held->is_current) let_go(held);
  }
  if (next_ready_ == ready_.size()) {
    ready_.clear();
    next_ready_ = 0;
    read_on();
  }
  // A record has left the cache by the time its round is sorted.
  constexpr std::size_t look_ahead = 12;
  if (next_ready_ + look_ahead < ready_.size()) {
    prefetch(ready_[next_ready_ + look_ahead].record.body, 0);
    prefetch(ready_[next_ready_ + look_ahead].record.body, cache_line);
  }
  return ready_.empty() ? nullptr : &ready_[next_ready_++];
}

Bytes RecordQueue::take_upcoming() {
  if (lanes_.empty() || !lane_->held) return {};
  constexpr std::size_t most_ahead = 8 << 20;
  const Bytes following = (*lane_->held)->block->following;
  const Bytes unannounced = following.last(std::min(following.size(), lane_->not_announced));
  lane_->not_announced = following.size() - std::min(following.size(), most_ahead);
  return unannounced.first(unannounced.size() - std::min(unannounced.size(), lane_->not_announced));
}

void RecordQueue::read_on() {
  const auto pick_laggard = [this] { lane_ = std::ranges::min_element(lanes_, {}, &Lane::latest_time); };
  for (Record record; ready_.empty() && !lanes_.empty();) {
    Lane& lane = *lane_;
    if (!lane.stream.next(record)) {
      if (!lane.stream.problem().empty()) problems_.push_back(lane.stream.problem());
      if (lane.held) (*lane.held)->is_current = false;
      lanes_.erase(lane_);
      pick_laggard();
      continue;
    }
    const bool is_new_block = !lane.held || (*lane.held)->block != lane.stream.block();
    if (is_new_block) change_block(lane);
    accept(lane, record);
    if (!is_new_block) continue;
    pick_laggard();
    if (resident_bytes_ > most_buffered_bytes || waiting_.size() > most_waiting_records) make_room();
  }
  if (ready_.empty()) make_ready_until(UINT64_MAX);
}

void RecordQueue::make_room() {
  if (waiting_.size() <= too_few_to_make_room_) return;
  sort_waiting();
  const std::uint64_t median = waiting_[waiting_.size() / 2].time;
  // A hundred streams pass the bounds with one block each, and the laggard's records are yet to come.
  const bool awaits_laggard = lanes_.size() > 1 && lane_->latest_time < median;
  make_ready_until(awaits_laggard ? lane_->latest_time : median);
  // What had to stay is not sorted again for every block.
  too_few_to_make_room_ = awaits_laggard ? waiting_.size() + waiting_.size() / 4 : 0;
}

void RecordQueue::accept(Lane& lane, const Record& record) {
  if (record.type == RecordType::finished_round) {
    // Not a barrier: only what was seen by the round before is sure to be complete.
    if (lanes_.size() == 1) make_ready_until(std::exchange(latest_time_at_last_round_, latest_time_));
    return;
  }
  Entry entry{record, 0, record.type < RecordType::attr ? event_of(record, header_) : nullptr, *lane.held};
  ++entry.held->waiting_records;
  if (entry.event) entry.time = time_of(record, entry.event->attr, header_.byte_order);
  // If mappings have no times, only the stored order relates them to the samples.
  if (entry.time == 0 || entry.time == UINT64_MAX || !entry.event->attr.has(Flag::sample_id_all)) {
    ready_.push_back(entry);
    return;
  }
  if (!waiting_.empty() && entry.time < waiting_.back().time) run_starts_.push_back(waiting_.size());
  waiting_.push_back(entry);
  lane.latest_time = entry.time;
  latest_time_ = std::max(latest_time_, entry.time);
}

void RecordQueue::change_block(Lane& lane) {
  if (lane.held) {
    HeldBlock& left = **lane.held;
    left.is_current = false;
    if (left.waiting_records == 0) {
      let_go(*lane.held);
    } else if (resident_bytes_ > most_mapped_bytes && left.block->page_out()) {
      left.is_paged_out = true;
      resident_bytes_ -= left.block->size;
    }
  }
  lane.held = blocks_.insert(blocks_.end(), {lane.stream.block()});
  resident_bytes_ += lane.stream.block()->size;
  bytes_read_ += lane.stream.block()->size;
}

void RecordQueue::let_go(HeldBlocks::iterator held) {
  if (!held->is_paged_out) resident_bytes_ -= held->block->size;
  blocks_.erase(held);
}

// Each CPU's records are in order already, so merging the runs beats sorting.
void RecordQueue::sort_waiting() {
  run_starts_.insert(run_starts_.begin(), 0);
  const auto start_of = [&](std::size_t run) {
    return run < run_starts_.size() ? waiting_.begin() + run_starts_[run] : waiting_.end();
  };
  for (std::size_t width = 1; width < run_starts_.size(); width *= 2) {
    for (std::size_t run = 0; run + width < run_starts_.size(); run += 2 * width) {
      std::ranges::inplace_merge(start_of(run), start_of(run + width), start_of(run + 2 * width), {}, &Entry::time);
    }
  }
  run_starts_.clear();
}

void RecordQueue::make_ready_until(std::uint64_t time) {
  sort_waiting();
  const auto later = std::ranges::upper_bound(waiting_, time, {}, &Entry::time);
  ready_.insert(ready_.end(), waiting_.begin(), later);
  waiting_.erase(waiting_.begin(), later);
}

}  // namespace proflens::perf
