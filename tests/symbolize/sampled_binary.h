// sampled_binary.h: a profile with one sample at each address of a binary's functions.
#pragma once

#include "binary/binary_finder.h"
#include "symbolize/symbolize.h"

namespace proflens::test {

struct SampledBinary {
  // In the order of the profile's samples.
  std::vector<Address> addresses;
  Profile profile;

  SampledBinary(const Module& module, const ModuleCode& code, const LoadOptions& options) {
    RawProfile raw;
    const MetricId metric = raw.profile.metrics.add({"cycles"});
    const ModuleId module_id = raw.profile.modules.add(module);
    raw.code.add(code);
    for (const Symbol& symbol : code.symbol_table()->symbols()) {
      for (Address address = symbol.start; address < symbol.end && address - symbol.start < 4096;
           address = address + 1) {
        if (symbol.is_plt_stub) continue;
        const RawFrameId frame = raw.frames.add({.module = module_id, .address = address});
        raw.profile.samples.push_back({.weight = 1, .stack = raw.stacks.child({}, frame), .metric = metric});
        addresses.push_back(address);
      }
    }
    profile = symbolize(std::move(raw), options);
  }

  explicit SampledBinary(const std::string& path, const LoadOptions& options = {})
      : SampledBinary({path}, {.binary = BinaryFinder(options.search, path).open(path)}, options) {}

  [[nodiscard]] std::vector<Frame> frames(std::size_t sample) const {
    std::vector<Frame> path;
    profile.stacks.path_to(profile.samples[sample].stack, path);
    return path;
  }
};

}  // namespace proflens::test
