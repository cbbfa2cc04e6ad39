// script_stacks.h: gathers the frames of one sample of `perf script`, and interns them as a stack.
#pragma once

#include "model/load_options.h"
#include "model/profile_builder.h"
#include "readers/perf_script/script_lines.h"
#include "readers/text_map.h"

namespace proflens::perf_script {

class ScriptStacks {
 public:
  ScriptStacks(ProfileBuilder& builder, const LoadOptions& options) : builder_(builder), options_(options) {}

  [[nodiscard]] bool has_frames() const { return !frames_.empty(); }
  // Leaf first. The text must last until take_stack().
  void add_frame(const FrameLine& line);
  // For the frame added last.
  void add_source(const SourceLine& source);
  // A sample with no frames is in [unknown].
  StackId take_stack();

 private:
  using SymbolId = Id<struct SymbolTag>;

  struct Symbol {
    std::string name;
    ModuleId module;
    bool inlined = false;
    // In `module`, which for an inlined function is that of its latest host.
    LocationId location;
  };
  struct PendingFrame {
    std::string_view address;
    SymbolId symbol;
    bool inlined = false;
    SourceLine source;
  };

  LocationId location_of(const PendingFrame& frame, ModuleId module);

  ProfileBuilder& builder_;
  const LoadOptions& options_;
  TextMap<SymbolId> symbol_ids_;
  IdVector<SymbolId, Symbol> symbols_;
  std::vector<PendingFrame> frames_;
};

}  // namespace proflens::perf_script
