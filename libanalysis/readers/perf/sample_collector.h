// sample_collector.h: the serial last stage. It interns the walked stacks in sample order, so that every id is the
// same for any number of walkers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>

#include "readers/perf/code_module.h"
#include "readers/perf/sample_batch.h"
#include "support/row_index.h"

namespace proflens::perf {

class SampleCollector {
 public:
  SampleCollector(RawProfile& raw, std::size_t walkers, bool keep_each_sample, bool keep_stack_pointers);

  void collect(const SampleBatch& batch);
  // Completes the modules and the dump sizes that were needed. raw.limits must have its rows.
  void finish(ModuleCatalog& catalog);

  [[nodiscard]] std::uint64_t damaged_samples() const { return damaged_samples_; }

 private:
  // A frame gets its id when a stack first uses it. The ids are apart because they are read far more often.
  struct WalkerFrames {
    IdVector<LocalFrameId, RawFrame> frames;
    IdVector<LocalFrameId, RawFrameId> ids;
  };
  struct ThreadNotes {
    StackId before_switch;
    ProcessAddress highest_stack_pointer;
  };
  using RowId = Id<struct RowTag>;

  RawFrameId intern(const RawFrame& frame) {
    return frame_ids_.intern(frame, [&] { return frame; });
  }
  RawFrameId id_of(WalkerFrames& known, LocalFrameId frame) {
    return known.ids[frame] ? known.ids[frame] : known.ids[frame] = intern(known.frames[frame]);
  }
  StackId stack_of(const SampleJob& job, WalkerFrames& known, const LocalFrameId*& next_frame);
  void add(const Sample& sample);
  void finish_modules(ModuleCatalog& catalog);
  void estimate_needed_dumps();

  RawProfile& raw_;
  bool keep_each_sample_;
  bool keep_stack_pointers_;
  std::vector<WalkerFrames> walker_frames_;
  RowIndex<RawFrameId, RawFrame> frame_ids_;
  std::array<std::vector<StackId>, lane_count> lanes_;
  StackId last_stack_;
  IdVector<ThreadId, ThreadNotes> threads_;

  // The row that samples of a stack were last summed into, and the rows of its other threads and events.
  IdVector<StackId, RowId> last_row_;
  absl::flat_hash_map<std::tuple<StackId, ThreadId, MetricId>, RowId> other_rows_;

  absl::flat_hash_map<std::pair<RawFrameId, RawFrameId>, std::size_t> branch_rows_;
  // How many cut samples began in each kilobyte of a thread's stack.
  absl::flat_hash_map<std::tuple<MetricId, ThreadId, std::uint64_t>, std::uint64_t> cut_samples_;
  std::uint64_t damaged_samples_ = 0;
};

}  // namespace proflens::perf
