// code_index.h: what the binaries say of their functions: how each frame is linked, and where its code can go.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <boost/container/small_vector.hpp>
#include <deque>
#include <map>

#include "binary/call_site.h"
#include "symbolize/raw_profile.h"
#include "unwind/unwind_table.h"

namespace proflens {

// A function or PLT stub, known by its symbol or, in a stripped binary, by its frame description.
using RoutineId = Id<struct RoutineTag>;

// What the frame pointer register holds at some address.
enum class Linkage : std::uint8_t {
  // This function's frame record.
  framed,
  // Still the caller's value.
  inherited,
  // Perhaps anything.
  clobbered,
  unknown,
};

// Where a call or jump may lead.
struct Destinations {
  boost::container::small_vector<RoutineId, 2> routines;
  // Modules that pick the function at load time, as for memcpy.
  std::vector<ModuleId> chosen_in;
  bool anywhere = false;

  void add(const Destinations& other);
};

struct CallOut {
  Address return_address;
  Linkage linkage = Linkage::unknown;
  Destinations targets;
};

struct RoutineFacts {
  std::vector<CallOut> calls;
  bool sets_up_frame = false;
  bool calls_without_frame = false;
  bool returns = false;
};

struct Routine {
  ModuleId module;
  CodeRange range;
  const Symbol* symbol = nullptr;
  // Only on AArch64.
  std::optional<Address> frame_setup;

  [[nodiscard]] bool is_plt_stub() const { return symbol && symbol->is_plt_stub; }
  // A part that the compiler moved out of a function, and that runs in that function's frame.
  [[nodiscard]] bool is_split_off() const { return symbol && symbol->name().find(".cold") != std::string_view::npos; }
};

// Everything is worked out on first use, and kept.
class CodeIndex {
 public:
  explicit CodeIndex(const RawProfile& raw);

  // Null unless the module is user code that can be decoded.
  [[nodiscard]] const Binary* binary(ModuleId module) const { return module ? binaries_[module] : nullptr; }
  [[nodiscard]] CompactRule rule_at(ModuleId module, Address address) const;
  Linkage linkage(ModuleId module, Address address, const CompactRule& rule);

  [[nodiscard]] bool begins_description(ModuleId module, Address address) const {
    const std::optional<CodeRange> range = tables_[module]->range_at(address);
    return range && range->start == address;
  }

  // None if nothing says what is there.
  RoutineId routine_at(ModuleId module, Address address);
  [[nodiscard]] const Routine& routine(RoutineId id) const { return routines_[id.index()].routine; }
  const RoutineFacts& facts(RoutineId id);
  // Tail calls, and jumps into parts that the compiler split off. They are needed of far more routines than the facts.
  const Destinations& jumps(RoutineId id);
  // A look at the first bytes of x86-64 code, which is far quicker than facts().
  [[nodiscard]] bool begins_with_frame(RoutineId id) const;

  // Where a transfer in `module` goes first.
  Destinations targets_of(ModuleId module, const Transfer& transfer);
  // With all that is reached from there by jumps.
  Destinations with_jumps(Destinations start);
  // Whether the routine is certainly or, through `chosen_in`, plausibly one of them.
  bool includes(const Destinations& destinations, RoutineId id);

 private:
  struct Known {
    Routine routine;
    std::optional<RoutineFacts> facts;
    std::optional<Destinations> jumps;
  };

  const Destinations& definitions_of(std::string_view name);
  // Calls visit(transfer, rule, linkage) for each.
  template <class Visit>
  void for_each_transfer(const Routine& routine, std::optional<Transfer::Action> only, Visit visit);
  void scan(Known& known);
  void add_jump(const Routine& routine, const Transfer& jump, const CompactRule& rule, Linkage linkage,
                Destinations& jumps);
  bool leaves_for_good(const Routine& routine, const Transfer& jump, const CompactRule& rule);

  IdVector<ModuleId, const Binary*> binaries_;
  IdVector<ModuleId, std::shared_ptr<const UnwindTable>> tables_;
  // Whether the unwind rules tell if a frame record exists.
  IdVector<ModuleId, bool> describes_frames_;
  std::deque<Known> routines_;
  absl::flat_hash_map<std::pair<ModuleId, Address>, RoutineId> routine_ids_;
  std::map<std::string_view, Destinations> definitions_;
};

}  // namespace proflens
