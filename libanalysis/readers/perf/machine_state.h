// machine_state.h: the recorded machine's threads, processes and mappings, as its records change them.
#pragma once

#include <unordered_map>

#include "model/profile_builder.h"
#include "readers/perf/address_space.h"
#include "readers/perf/code_module.h"
#include "readers/perf/record_identity.h"

namespace proflens::perf {

class MachineState {
 public:
  struct Process {
    AddressSpace space;
    // Where its anonymous code belongs.
    CodeModule* generated_code = nullptr;
  };
  struct Task {
    TaskId id;
    Process* process = nullptr;
    std::string name;
    // None until it is sampled under this name.
    ThreadId thread;
  };

  MachineState(ModuleCatalog& modules, ProfileBuilder& builder) : modules_(modules), builder_(builder) {}

  void on_mmap(const Record& record, ByteCursor body);
  void on_comm(const Record& record, ByteCursor body);
  void on_fork(const Record& record, ByteCursor body);
  void on_kernel_symbol(ByteCursor body);

  // With its thread set.
  Task& sampled_task(TaskId id);
  AddressSpace& kernel_space() { return kernel_space_; }

 private:
  Task& task(TaskId id);
  Process& process(std::int32_t pid);
  void map_user_code(std::int32_t pid, Mapping mapping, std::string_view path, std::string_view build_id);
  void map_kernel_code(Mapping mapping, std::uint64_t reference, std::string_view path, std::string_view build_id);

  ModuleCatalog& modules_;
  ProfileBuilder& builder_;
  std::uint32_t last_version_ = 0;
  // Holds modules and generated code. The kernel itself is everything else.
  AddressSpace kernel_space_{last_version_};
  std::unordered_map<std::int32_t, Process> processes_;
  std::unordered_map<std::int32_t, Task> tasks_;
  Task* last_task_ = nullptr;
};

}  // namespace proflens::perf
