#include "readers/perf_script/script_stacks.h"

#include "readers/depth_limit.h"

namespace proflens::perf_script {

void ScriptStacks::add_frame(const FrameLine& line) {
  const SymbolId symbol = symbol_ids_.find_or_make(line.place, [&](std::string_view text) {
    const Place place = parse_place(text);
    return symbols_.add({std::string(place.symbol), builder_.module(place.module), place.inlined});
  });
  frames_.push_back({line.address, symbol, symbols_[symbol].inlined});
  require_depth_within_limit(frames_.size());
}

void ScriptStacks::add_source(const SourceLine& source) {
  frames_.back().inlined |= source.inlined;
  if (options_.lines) frames_.back().source = source;
}

StackId ScriptStacks::take_stack() {
  if (frames_.empty()) add_frame({});
  StackTable& stacks = builder_.profile().stacks;
  StackId stack;
  std::string_view host_address;
  ModuleId host_module;
  for (; !frames_.empty(); frames_.pop_back()) {
    const PendingFrame& frame = frames_.back();
    // perf also marks a function as inlined if only its symbol has another name. Then no host has its address.
    const bool inlined = frame.inlined && frame.address == host_address;
    if (!inlined) {
      host_address = frame.address;
      host_module = frame.inlined ? ModuleId() : symbols_[frame.symbol].module;
    }
    if (inlined && !options_.inlines) continue;
    stack = stacks.child(stack, Frame(location_of(frame, host_module), Origin::recorded, inlined));
  }
  return stack;
}

LocationId ScriptStacks::location_of(const PendingFrame& frame, ModuleId module) {
  Symbol& symbol = symbols_[frame.symbol];
  if (!symbol.location || symbol.module != module) {
    symbol.module = module;
    symbol.location = builder_.location(builder_.function(symbol.name, module));
  }
  if (frame.source.file.empty()) return symbol.location;
  const FunctionId function = builder_.profile().locations[symbol.location].function;
  return builder_.location(function, builder_.file(frame.source.file), frame.source.line);
}

}  // namespace proflens::perf_script
