// address_space.h: the code mappings of a process or of the kernel, in immutable versions.
#pragma once

#include <memory>
#include <vector>

#include "support/address.h"

namespace proflens::perf {

struct CodeModule;

struct Mapping {
  ProcessAddress start;
  ProcessAddress end;
  // A run-time address minus this is an offset into the module.
  std::uint64_t bias = 0;
  CodeModule* module = nullptr;
};

struct Mappings {
  // No two versions of any address space share it.
  std::uint32_t version = 0;
  // Each is sorted, with no overlaps, and `recent` hides what it covers of `older`. A new version copies only `recent`,
  // since `perf inject --jit` makes a mapping for every compiled function. `older` is null until there are many.
  std::vector<Mapping> recent;
  std::shared_ptr<const std::vector<Mapping>> older;
  ProcessAddress highest_end;
  // What the process had before exec. Its registers still point there while the kernel loads the new program.
  std::shared_ptr<const Mappings> before_exec;

  [[nodiscard]] const Mapping* find(ProcessAddress address) const;
};

class AddressSpace {
 public:
  // `last_version` counts for all address spaces of a recording.
  explicit AddressSpace(std::uint32_t& last_version);

  // Later changes go to a copy.
  const std::shared_ptr<Mappings>& freeze() {
    frozen_ = true;
    return mappings_;
  }

  // Replaces whatever it overlaps.
  void map(const Mapping& mapping);
  void replace_module(const CodeModule& old_module, CodeModule& new_module);
  void inherit(AddressSpace& parent);
  void exec();

 private:
  Mappings& edit();

  std::uint32_t* last_version_;
  std::shared_ptr<Mappings> mappings_ = std::make_shared<Mappings>();
  bool frozen_ = false;
};

}  // namespace proflens::perf
