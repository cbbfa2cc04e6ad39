// sample_sequencer.h: the serial first stage. It applies every record that has state, and makes batches of samples.
#pragma once

#include "readers/perf/machine_state.h"
#include "readers/perf/record_queue.h"
#include "readers/perf/recording_tally.h"
#include "readers/perf/sample_batch.h"

namespace proflens::perf {

// Stands for time off the CPU until the number of events is known.
inline constexpr MetricId off_cpu_metric(UINT32_MAX - 1);

class SampleSequencer {
 public:
  SampleSequencer(RecordQueue& queue, RecordingHeader& header, ModuleCatalog& modules, ProfileBuilder& builder);

  // Fills an empty batch. False if there are no more samples.
  bool fill(SampleBatch& batch);

  [[nodiscard]] RecordingTally& tally() { return tally_; }

 private:
  using Entry = RecordQueue::Entry;
  // A sample that waits for the user part of its chain.
  struct Deferred {
    std::uint64_t cookie;
    Entry entry;
    std::shared_ptr<const std::vector<std::uint8_t>> body;
  };
  struct Switching {
    std::uint64_t out_since = 0;
    bool has_stack = false;
  };
  enum class Role : std::uint8_t { unknown, ordinary, switches, off_cpu };

  void apply(const Entry& entry);
  void apply_header_record(const Record& record, ByteCursor body);
  void on_sample(const Entry& entry, ByteCursor body);
  void on_deferred_chain(const Entry& entry, ByteCursor body);
  void on_switch(const Entry& entry);
  void on_throttle(const Record& record, ByteCursor body);
  void add_deferred(const Deferred& deferred, Words user_chain);
  void add_jobs(const Entry& entry, const SampleHead& head, Words user_chain);
  void hold(const void*& last, const auto& resource);
  Role role_of(const Event& event);

  RecordQueue& queue_;
  RecordingHeader& header_;
  ModuleCatalog& modules_;
  MachineState machine_;
  RecordingTally tally_;

  SampleBatch* batch_ = nullptr;
  const void* last_block_ = nullptr;
  const void* last_user_mappings_ = nullptr;
  const void* last_kernel_mappings_ = nullptr;

  std::vector<Role> roles_;
  std::map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> counter_totals_;
  std::map<std::int32_t, std::vector<Deferred>> deferred_;
  std::unordered_map<std::int32_t, Switching> switching_;
  std::unordered_map<std::uint64_t, std::uint64_t> throttled_since_;
};

}  // namespace proflens::perf
