#include "readers/perf/sample_collector.h"

#include <algorithm>

namespace proflens::perf {
namespace {

constexpr std::uint64_t kilobyte = 1024;

// An exception leaves the address of the interrupted instruction in the kernel's chain, like a return address. It shows
// only where that is a function's first.
void correct_kernel_frame(RawFrame& frame, const ModuleCode& code) {
  const SymbolTable* symbols = frame.kind == FrameKind::return_address ? code.symbol_table() : nullptr;
  const Symbol* symbol = symbols ? symbols->find(frame.address) : nullptr;
  if (symbol && symbol->start == frame.address) frame.kind = FrameKind::instruction;
}

}  // namespace

SampleCollector::SampleCollector(RawProfile& raw, std::size_t walkers, bool keep_each_sample, bool keep_stack_pointers)
    : raw_(raw),
      keep_each_sample_(keep_each_sample),
      keep_stack_pointers_(keep_stack_pointers),
      walker_frames_(walkers),
      frame_ids_(raw.frames, expected_frames) {
  raw.frames.reserve(expected_frames);
  if (keep_stack_pointers) raw.first_stack_pointer.push_back(0);
}

void SampleCollector::collect(const SampleBatch& batch) {
  WalkerFrames& known = walker_frames_[batch.walker];
  for (const RawFrame& frame : batch.new_frames) {
    known.frames.add(frame);
    frame_ids_.prepare(frame);
  }
  known.ids.resize(known.frames.size());
  damaged_samples_ += batch.damaged_samples;
  raw_.stack_pointers.insert(raw_.stack_pointers.end(), batch.stack_pointers.begin(), batch.stack_pointers.end());

  const LocalFrameId* next_frame = batch.frames.data();
  for (const SampleJob& job : batch.jobs) {
    Sample sample = job.sample;
    if (!threads_.contains(sample.thread)) threads_.resize(sample.thread.index() + 1);
    sample.stack = last_stack_ = stack_of(job, known, next_frame);
    add(sample);
    ThreadNotes& thread = threads_[sample.thread];
    if (job.kind == SampleJob::Kind::before_switch) thread.before_switch = sample.stack;
    thread.highest_stack_pointer = std::max(thread.highest_stack_pointer, job.highest_stack_pointer);
    if (job.is_cut) ++cut_samples_[{sample.metric, sample.thread, job.lowest_stack_pointer.value / kilobyte}];
    if (keep_stack_pointers_) raw_.first_stack_pointer.push_back(raw_.first_stack_pointer.back() + job.unwound_frames);
  }

  for (const auto& [from, to] : batch.branches) {
    const std::pair ends{id_of(known, from), id_of(known, to)};
    const auto [row, added] = branch_rows_.try_emplace(ends, raw_.branches.size());
    if (added) raw_.branches.push_back({ends.first, ends.second});
    ++raw_.branches[row->second].count;
  }
}

StackId SampleCollector::stack_of(const SampleJob& job, WalkerFrames& known, const LocalFrameId*& next_frame) {
  if (job.kind == SampleJob::Kind::same_stack) return last_stack_;
  if (!job.has_own_stack()) {
    const StackId sampled =
        job.kind == SampleJob::Kind::after_switch ? threads_[job.sample.thread].before_switch : StackId();
    return sampled ? sampled : raw_.stacks.child({}, intern({}));
  }
  std::vector<StackId>& path = lanes_[job.lane()];
  path.resize(job.kept_frames);
  StackId stack = path.empty() ? StackId() : path.back();
  for (const LocalFrameId* end = next_frame + job.added_frames; next_frame != end; ++next_frame) {
    path.push_back(stack = raw_.stacks.child(stack, id_of(known, *next_frame)));
  }
  return stack;
}

void SampleCollector::add(const Sample& sample) {
  std::vector<Sample>& rows = raw_.profile.samples;
  if (keep_each_sample_) {
    rows.push_back(sample);
    return;
  }
  if (!last_row_.contains(sample.stack)) last_row_.resize(raw_.stacks.size() + 4096);
  RowId& row = last_row_[sample.stack];
  if (row && (rows[row.index()].thread != sample.thread || rows[row.index()].metric != sample.metric)) {
    other_rows_[{sample.stack, rows[row.index()].thread, rows[row.index()].metric}] = row;
    row = other_rows_[{sample.stack, sample.thread, sample.metric}];
  }
  if (!row || rows[row.index()].count == UINT32_MAX) {
    row = RowId(rows.size());
    rows.push_back({.stack = sample.stack, .thread = sample.thread, .metric = sample.metric, .count = 0});
  }
  add_checked(rows[row.index()].weight, sample.weight);
  ++rows[row.index()].count;
}

void SampleCollector::finish(ModuleCatalog& catalog) {
  finish_modules(catalog);
  estimate_needed_dumps();
}

void SampleCollector::finish_modules(ModuleCatalog& catalog) {
  IdVector<ModuleId, ModuleId> id_of_number(catalog.size());
  IdVector<ModuleId, std::uint64_t> bias;
  IdVector<ModuleId, std::size_t> frame_count;
  for (RawFrame& frame : raw_.frames) {
    if (!frame.module) continue;
    ModuleId& id = id_of_number[frame.module];
    if (!id) {
      CodeModule& module = catalog.numbered(frame.module);
      id = bias.add(catalog.finish(module));
      raw_.profile.modules.add(module.module);
      raw_.code.add(module.code);
      frame_count.add(0);
    }
    frame.module = id;
    ++frame_count[id];
    frame.address = frame.address - bias[id];
    const ModuleCode& code = raw_.code[frame.module];
    if (code.kind == ModuleKind::kernel || code.kind == ModuleKind::kernel_module) correct_kernel_frame(frame, code);
  }
  // The first program to run may be only a wrapper, such as a shell.
  ModuleId main;
  for (const ModuleId module : raw_.code.ids()) {
    const ModuleCode& code = raw_.code[module];
    const bool is_program = code.kind == ModuleKind::user &&
                            (code.binary ? code.binary->image().is_program() : raw_.profile.modules[module].is_main);
    if (is_program && (!main || frame_count[module] > frame_count[main])) main = module;
  }
  for (const ModuleId module : raw_.code.ids()) raw_.profile.modules[module].is_main = module == main;
}

void SampleCollector::estimate_needed_dumps() {
  IdVector<MetricId, std::map<std::uint64_t, std::uint64_t>> needs(raw_.limits.size());
  for (const auto& [key, count] : cut_samples_) {
    const auto& [metric, thread, start] = key;
    needs[metric][threads_[thread].highest_stack_pointer.value -
                  std::min(threads_[thread].highest_stack_pointer.value, start * kilobyte)] += count;
  }
  for (const MetricId metric : needs.ids()) {
    std::uint64_t all = 0;
    for (const auto& [bytes, count] : needs[metric]) all += count;
    std::uint64_t covered = 0;
    for (const auto& [bytes, count] : needs[metric]) {
      if (covered * 100 < all * 98) raw_.limits[metric].needed_dump_bytes = bytes;
      covered += count;
    }
  }
}

}  // namespace proflens::perf
