#include "readers/gmon/attribution.h"

#include <algorithm>
#include <map>

#include "symbolize/symbolize.h"

namespace proflens::gmon {
namespace {

// mcount never returns to the start of a function, so such a file was written by something else.
bool names_function_starts(const Data& data, const SymbolTable& symbols) {
  constexpr std::size_t enough = 64;
  return std::ranges::any_of(std::span(data.arcs).first(std::min(data.arcs.size(), enough)),
                             [&](const CountedArc& arc) {
                               const Symbol* const function = symbols.find(arc.self);
                               return function && arc.self - function->start <= 1;
                             });
}

class Attribution {
 public:
  Attribution(const Data& data, const Program& program, bool keep_lines)
      : data_(data),
        program_(program),
        symbols_(program.symbols().symbols()),
        keep_lines_(keep_lines),
        start_of_(symbols_.size()) {
    evidence_.activity.resize(symbols_.size());
    evidence_.is_summed = data.is_from_glibc() && names_function_starts(data, program.symbols());
    window_ = evidence_.is_summed ? 1 : data.caller_window();
  }

  void add_ticks(Cost tick) {
    for (const Histogram& histogram : data_.histograms) {
      for (const Bin& bin : histogram.bins) {
        share_out(bin.ticks * tick, histogram.start_of(bin.index), histogram.start_of(bin.index + 1));
      }
    }
  }

  void add_arcs() {
    // Decoding every call would take longer than all the rest, so tail calls are looked for in the busiest.
    constexpr std::size_t most_examined = 2000;
    const std::uint64_t busy = data_.arcs.size() <= most_examined ? 0 : data_.calls / most_examined;
    arcs_.reserve(data_.arcs.size());
    for (const CountedArc& arc : data_.arcs) add_arc(arc, arc.count > busy);
    std::ranges::stable_sort(tail_calls_, std::greater(), [](const auto& counted) { return counted.first; });
    for (const auto& [count, call] : tail_calls_) evidence_.tail_calls.push_back(call);
  }

  // A cold part is entered by a jump, so nothing else would charge it to its function.
  void join_cold_parts() {
    std::multimap<std::string_view, const Symbol*> parts;
    for (const Symbol& symbol : symbols_) {
      if (activity_of(symbol).self == 0 && !activity_of(symbol).calls_others) continue;
      if (const std::string_view owner = owner_of_cold_part(symbol.name()); !owner.empty())
        parts.emplace(owner, &symbol);
    }
    if (parts.empty()) return;
    for (const Symbol& owner : symbols_) {
      auto [part, last] = parts.equal_range(owner.name());
      while (part != last) {
        const bool is_owner = owner.file().empty() || owner.file() == part->second->file();
        if (is_owner) arcs_.push_back({start_of(owner), start_of(*part->second), 0});
        part = is_owner ? parts.erase(part) : std::next(part);
      }
    }
  }

  Evidence finish(ModuleId module, ProfileBuilder& builder, const LoadOptions& options) {
    std::vector<LocationId> locations =
        locate_addresses(builder, module, {.binary = program_.binary()}, addresses_, options);
    LocationId unknown;
    const auto location_of = [&](PlaceId place) {
      if (!place && !unknown) unknown = builder.location(builder.function(pseudo::unknown, module));
      return place ? locations[place.index()] : unknown;
    };
    Profile& profile = builder.profile();
    ArcGraph& graph = profile.graph;
    for (const auto& [place, cost] : costs_) {
      graph.self_locations.push_back(location_of(place));
      graph.self_costs.add_row().front() = cost;
    }
    graph.arcs.reserve(arcs_.size());
    for (const PlacedArc& arc : arcs_) {
      const LocationId callee = location_of(arc.callee);
      graph.arcs.push_back({location_of(arc.site), profile.locations[callee].function, arc.count});
    }
    return std::move(evidence_);
  }

 private:
  // An index into addresses_; none for code with no symbol.
  using PlaceId = Id<struct PlaceTag>;

  struct PlacedArc {
    PlaceId site;
    PlaceId callee;
    std::uint64_t count;
  };

  struct CallSite {
    Address return_address;
    // What the instruction calls, if that is known.
    const Symbol* target = nullptr;
  };

  [[nodiscard]] SymbolId id_of(const Symbol& symbol) const { return SymbolId(&symbol - symbols_.data()); }
  Activity& activity_of(const Symbol& symbol) { return evidence_.activity[id_of(symbol)]; }

  PlaceId add_place(Address address) {
    addresses_.push_back(address);
    return PlaceId(addresses_.size() - 1);
  }

  PlaceId start_of(const Symbol& symbol) {
    PlaceId& place = start_of_[id_of(symbol)];
    return place ? place : place = add_place(symbol.start);
  }

  PlaceId place_in(const Symbol& symbol, Address address) {
    return keep_lines_ ? add_place(address) : start_of(symbol);
  }

  // A bin can span functions. Each gets a share by the places in it where an instruction can start; padding gets none.
  void share_out(Cost cost, Address start, Address end) {
    evidence_.total += cost;
    end = std::max(end, start + 1);
    const auto first = std::ranges::upper_bound(symbols_, start, {}, &Symbol::end);
    const std::span<const Symbol> inside(first,
                                         std::ranges::lower_bound(first, symbols_.end(), end, {}, &Symbol::start));
    const std::uint64_t step = program_.code_alignment();
    const auto aligned = [&](Address address) { return Address((address.value + step - 1) / step * step); };
    const auto weight_of = [&](const Symbol& symbol) {
      return aligned(std::min(end, symbol.end)) - aligned(std::max(start, symbol.start));
    };
    __extension__ unsigned __int128 whole = 0;
    for (const Symbol& symbol : inside) whole += weight_of(symbol);
    if (whole == 0) {
      costs_.emplace_back(PlaceId(), cost);
      return;
    }

    decltype(whole) so_far = 0;
    Cost given = 0;
    for (const Symbol& symbol : inside) {
      so_far += weight_of(symbol);
      const Cost share = static_cast<Cost>(so_far * cost / whole) - given;
      if (share == 0) continue;
      given += share;
      activity_of(symbol).self += share;
      costs_.emplace_back(place_in(symbol, aligned(std::max(start, symbol.start))), share);
    }
  }

  // Of the calls that return into the window, the likeliest to have led to `callee`.
  [[nodiscard]] std::optional<CallSite> find_site(Address from, const Symbol* callee) const {
    if (!program_.can_decode()) return std::nullopt;
    std::optional<CallSite> best;
    int best_rank = 0;
    for (Address at = from, end = from + window_; at < end; at = at + program_.code_alignment()) {
      const std::optional<KnownCall> call = program_.call_before(at);
      if (!call || call->is_of_mcount()) continue;
      if (callee && call->target == callee) return CallSite{at, callee};
      // A direct call that leads nowhere is some other instruction's operand.
      if (call->is_direct && !call->target) continue;
      const bool leaves_program = call->target && call->target->is_plt_stub;
      const int rank = leaves_program ? (callee ? 1 : 4) : !call->is_direct ? 3 : 2;
      if (rank > best_rank) best = CallSite{at, call->target};
      // Two library calls cannot be told apart.
      if (rank == 4 && best_rank == 4 && best->target != call->target) best->target = nullptr;
      best_rank = std::max(best_rank, rank);
    }
    return best;
  }

  // With no call to go by, the function that holds most of the window.
  [[nodiscard]] Address guess_site(Address from) const {
    for (const Address at : {from + window_ / 2, from + window_ - 1, from}) {
      if (program_.symbols().find(at - 1)) return at;
    }
    return from;
  }

  void add_arc(const CountedArc& arc, bool is_busy) {
    const SymbolTable& table = program_.symbols();
    // Arcs come in the order of their callers.
    if (!latest_caller_ || arc.from <= latest_caller_->start || arc.from > latest_caller_->end) {
      latest_caller_ = table.find(arc.from - 1);
    }
    const Symbol* caller = latest_caller_;
    const Symbol* callee = table.find(arc.self);
    Address return_address = arc.from;
    if (window_ == 1) {
      caller = table.find(arc.from);
      return_address = arc.from + 1;
    } else if (keep_lines_ || is_busy || !caller || !callee || arc.from + window_ - 1 > caller->end) {
      const std::optional<CallSite> site = find_site(arc.from, callee);
      return_address = site ? site->return_address : guess_site(arc.from);
      caller = table.find(return_address - 1);
      const Symbol* const target = site ? site->target : nullptr;
      if (!callee && target && target->is_plt_stub) callee = target;
      if (is_busy && caller && callee && target && target != callee && !target->is_plt_stub) {
        tail_calls_.push_back({arc.count, {caller, target, callee}});
      }
    }
    if (caller) activity_of(*caller).calls_others = true;
    if (callee) activity_of(*callee).is_called = true;
    arcs_.push_back({caller ? place_in(*caller, return_address - 1) : PlaceId(), callee ? start_of(*callee) : PlaceId(),
                     arc.count});
  }

  const Data& data_;
  const Program& program_;
  std::span<const Symbol> symbols_;
  bool keep_lines_;
  // The C library rounds a return address down to a multiple of this, often into the function before.
  std::uint64_t window_;

  std::vector<Address> addresses_;
  IdVector<SymbolId, PlaceId> start_of_;
  std::vector<std::pair<PlaceId, Cost>> costs_;
  std::vector<PlacedArc> arcs_;
  const Symbol* latest_caller_ = nullptr;
  std::vector<std::pair<std::uint64_t, TailCall>> tail_calls_;
  Evidence evidence_;
};

}  // namespace

Evidence attribute(const Data& data, Cost tick, const Program& program, ModuleId module, ProfileBuilder& builder,
                   const LoadOptions& options) {
  Attribution attribution(data, program, options.lines && options.keep_line_costs && program.binary()->dwarf_file());
  attribution.add_ticks(tick);
  attribution.add_arcs();
  attribution.join_cold_parts();
  return attribution.finish(module, builder, options);
}

}  // namespace proflens::gmon
