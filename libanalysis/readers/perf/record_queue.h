// record_queue.h: puts the records of one or more streams into time order, round by round.
#pragma once

#include <list>
#include <vector>

#include "readers/perf/record_identity.h"

namespace proflens::perf {

class RecordQueue {
  struct HeldBlock {
    std::shared_ptr<const Block> block;
    std::size_t waiting_records = 0;
    bool is_current = true;
    bool is_paged_out = false;
  };
  using HeldBlocks = std::list<HeldBlock>;

 public:
  struct Entry {
    Record record;
    std::uint64_t time = 0;
    // Null for perf's own records, and where the id is unknown.
    const Event* event = nullptr;
    HeldBlocks::iterator held;

    [[nodiscard]] const std::shared_ptr<const Block>& block() const { return held->block; }
  };

  RecordQueue(std::vector<RecordStream> streams, RecordingHeader& header);

  // Null at the end. The entry is valid until the next call; its bytes for as long as its block is held.
  const Entry* next();

  // Mapped bytes that will soon be read, and that no earlier call gave.
  Bytes take_upcoming();

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  // Why streams ended early.
  [[nodiscard]] const std::vector<std::string>& problems() const { return problems_; }

 private:
  struct Lane {
    RecordStream stream;
    std::optional<HeldBlocks::iterator> held;
    std::uint64_t latest_time = 0;
    // How much of the end of its file take_upcoming() has yet to give.
    std::size_t not_announced = SIZE_MAX;
  };

  // Reads until a record is ready, or everything is.
  void read_on();
  // Makes up to half of the waiting records ready. lane_ must be the one that lags most.
  void make_room();
  void accept(Lane& lane, const Record& record);
  void change_block(Lane& lane);
  void let_go(HeldBlocks::iterator held);
  void sort_waiting();
  void make_ready_until(std::uint64_t time);

  RecordingHeader& header_;
  std::list<Lane> lanes_;
  std::list<Lane>::iterator lane_;
  HeldBlocks blocks_;
  std::size_t resident_bytes_ = 0;
  std::uint64_t bytes_read_ = 0;

  std::vector<Entry> waiting_;
  // Where each rising run of `waiting_` after the first begins.
  std::vector<std::size_t> run_starts_;
  std::size_t too_few_to_make_room_ = 0;
  std::vector<Entry> ready_;
  std::size_t next_ready_ = 0;
  std::uint64_t latest_time_ = 0;
  std::uint64_t latest_time_at_last_round_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace proflens::perf
