#include "symbolize/symbolize.h"

#include <algorithm>
#include <map>

#include "binary/call_site.h"
#include "support/parallel.h"
#include "support/text.h"
#include "symbolize/address_locator.h"
#include "symbolize/debug_findings.h"
#include "symbolize/dwarf/debug_info.h"
#include "symbolize/module_findings.h"

namespace proflens {
namespace {

using UsedStacks = IdVector<StackId, std::uint8_t>;
using UsedFrames = IdVector<RawFrameId, std::uint8_t>;

// Marks each used stack's ancestors too, and returns how many stacks that makes.
std::size_t mark_used(const RawProfile& raw, UsedStacks& stacks, UsedFrames& frames) {
  for (const Sample& sample : raw.profile.samples) {
    if (sample.stack) stacks[sample.stack] = 1;
    if (sample.recorded_stack) stacks[sample.recorded_stack] = 1;
  }
  std::size_t count = 0;
  for (const StackId stack : raw.stacks.ids().reversed()) {
    if (!stacks[stack]) continue;
    ++count;
    frames[raw.stacks.label(stack)] = 1;
    if (const StackId parent = raw.stacks.parent(stack)) stacks[parent] = 1;
  }
  return count;
}

const Symbol* symbol_of(const RawProfile& raw, const RawFrame& frame) {
  const SymbolTable* table = frame.module && frame.has_code() ? raw.code[frame.module].symbol_table() : nullptr;
  return table ? table->find(frame.lookup_address()) : nullptr;
}

// Whether the instruction at `address` is a call, as opposed to the jump of a loop that begins with its function.
bool is_call_instruction(const Binary& binary, Address address) {
  // On x86 a prefix may come first.
  return std::ranges::any_of(transfers_in(binary, address, address + 8), [&](const Transfer& transfer) {
    return transfer.action == Transfer::Action::call && transfer.start <= address + 1;
  });
}

bool is_call(const RawProfile& raw, const RawProfile::Branch& branch) {
  const RawFrame& from = raw.frames[branch.from];
  const RawFrame& to = raw.frames[branch.to];
  const Symbol* callee = symbol_of(raw, to);
  if (!callee || callee->start != to.address || !from.has_code()) return false;
  if (from.module != to.module || symbol_of(raw, from) != callee) return !contains(callee->name(), ".cold");
  const Binary* binary = raw.code[from.module].binary.get();
  return binary && is_call_instruction(*binary, from.address);
}

// The frames that each raw frame stands for, outermost first.
class FrameExpansion {
 public:
  FrameExpansion(const RawProfile& raw, const UsedFrames& used, ProfileBuilder& builder, const LoadOptions& options) {
    std::vector<ModuleAddresses> modules;
    for (const ModuleId module : raw.code.ids()) modules.push_back({module, &raw.code[module]});
    for (const RawFrameId id : raw.frames.ids()) {
      const RawFrame& frame = raw.frames[id];
      if (used[id] && frame.has_code() && frame.module)
        modules[frame.module.index()].addresses.push_back(frame.lookup_address());
    }
    const std::vector<LocatedAddresses> located = locate(builder, modules, options);

    std::vector<std::size_t> next_address(modules.size());
    starts_.reserve(raw.frames.size() + 1);
    for (const RawFrameId id : raw.frames.ids()) {
      starts_.push_back(frames_.size());
      const RawFrame& frame = raw.frames[id];
      if (!used[id] || frame.is_evidence()) continue;
      if (!frame.has_code() || !frame.module) {
        frames_.emplace_back(builder.location(builder.function(pseudo_name(frame.kind))), frame.origin);
        continue;
      }
      for (const LocationId location : located[frame.module.index()][next_address[frame.module.index()]++]) {
        frames_.emplace_back(location, frame.origin, frames_.size() > starts_.back());
      }
    }
    starts_.push_back(frames_.size());
  }

  [[nodiscard]] std::span<const Frame> operator[](RawFrameId id) const {
    return {frames_.data() + starts_[id.index()], frames_.data() + starts_[id.index() + 1]};
  }

 private:
  static std::string_view pseudo_name(FrameKind kind) {
    if (kind == FrameKind::truncated) return pseudo::truncated;
    if (kind == FrameKind::signal) return pseudo::signal;
    return kind == FrameKind::missing_frames ? pseudo::missing_frames : pseudo::unknown;
  }

  std::vector<std::uint32_t> starts_;
  std::vector<Frame> frames_;
};

void rebuild_stacks(RawProfile& raw, const UsedStacks& used, const FrameExpansion& expansion, ProfileBuilder& builder) {
  Profile& profile = raw.profile;
  IdVector<StackId, StackId> named(raw.stacks.size());
  for (const StackId stack : raw.stacks.ids()) {
    if (!used[stack]) continue;
    StackId node = raw.stacks.parent(stack) ? named[raw.stacks.parent(stack)] : StackId();
    for (const Frame frame : expansion[raw.stacks.label(stack)]) node = profile.stacks.child(node, frame);
    named[stack] = node;
  }
  raw.stacks = {};
  const auto named_or_unknown = [&](StackId stack) {
    if (stack && named[stack]) return named[stack];
    return profile.stacks.child({}, Frame(builder.location(builder.function(pseudo::unknown))));
  };
  for (Sample& sample : profile.samples) {
    sample.stack = named_or_unknown(sample.stack);
    if (sample.recorded_stack) sample.recorded_stack = named_or_unknown(sample.recorded_stack);
    if (sample.recorded_stack == sample.stack) sample.recorded_stack = {};
  }
}

void add_arcs(RawProfile& raw, const FrameExpansion& expansion) {
  std::map<std::pair<LocationId, FunctionId>, std::uint64_t> calls;
  for (const RawProfile::Branch& branch : raw.branches) {
    const FunctionId callee = raw.profile.locations[expansion[branch.to].front().location()].function;
    calls[{expansion[branch.from].back().location(), callee}] += branch.count;
  }
  ArcGraph& graph = raw.profile.graph;
  for (const auto& [ends, count] : calls) graph.arcs.push_back({ends.first, ends.second, count});
  if (!calls.empty()) graph.has_call_counts = true;
}

}  // namespace

Profile symbolize(RawProfile raw, const LoadOptions& options) {
  raw.code.resize(raw.profile.modules.size());
  UsedStacks used_stacks(raw.stacks.size());
  UsedFrames used_frames(raw.frames.size());
  // Without functions no frame is used, and every sample lands in [unknown].
  if (options.keep_functions) raw.profile.stacks.reserve(mark_used(raw, used_stacks, used_frames));
  std::erase_if(raw.branches, [&](const auto& branch) { return !options.keep_functions || !is_call(raw, branch); });
  for (const RawProfile::Branch& branch : raw.branches) used_frames[branch.from] = used_frames[branch.to] = 1;

  ProfileBuilder builder(raw.profile);
  const FrameExpansion expansion(raw, used_frames, builder, options);
  options.report("Building stacks", -1);
  // Unmapping the binaries takes about as long as building the stacks.
  const auto let_go_of_binaries = [&] {
    for (ModuleCode& code : raw.code) code = {code.kind};
  };
  parallel_for(2, options.jobs, [&](std::size_t task) {
    task == 0 ? rebuild_stacks(raw, used_stacks, expansion, builder) : let_go_of_binaries();
  });
  add_arcs(raw, expansion);
  add_module_findings(raw.profile, raw.code);
  weigh_debug_findings(raw.profile);
  return std::move(raw.profile);
}

bool is_slow_to_name(const Binary& binary) {
  constexpr std::uint64_t many_bytes = 100'000;
  const auto is_large = [](const Section* table) { return table && table->stored.size() > many_bytes; };
  return is_large(binary.image().section(".dynsym")) ||
         is_large((binary.debug_file() ? *binary.debug_file() : binary.image()).section(".symtab"));
}

void prepare_to_name(const Binary& binary, const LoadOptions& options) {
  static_cast<void>(binary.symbols());
  const ElfFile* file = options.keep_functions && (options.inlines || options.lines) ? binary.dwarf_file() : nullptr;
  if (!file) return;
  for (const Section* section : dwarf::Sections::needed_from(*file)) static_cast<void>(file->contents(*section));
}

std::vector<LocationId> locate_addresses(ProfileBuilder& builder, ModuleId module, const ModuleCode& code,
                                         std::span<const Address> addresses, const LoadOptions& options) {
  LoadOptions without_inlines = options;
  without_inlines.inlines = false;
  const ModuleAddresses wanted{module, &code, {addresses.begin(), addresses.end()}};
  const LocatedAddresses located = std::move(locate(builder, {&wanted, 1}, without_inlines).front());
  std::vector<LocationId> locations(addresses.size());
  for (std::size_t index = 0; index < addresses.size(); ++index) locations[index] = located[index].front();
  return locations;
}

}  // namespace proflens
