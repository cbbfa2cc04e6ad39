// code_module.h: each file or region of code that was mapped, loaded once however many processes map it.
#pragma once

#include <deque>
#include <future>
#include <mutex>

#include "readers/perf/recording_header.h"
#include "symbolize/jit_symbols.h"
#include "symbolize/kernel_symbols.h"
#include "unwind/unwind_table.h"

namespace proflens::perf {

struct MappedPart {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct CodeModule {
  enum class Source : std::uint8_t { file, perf_map, jitdump, kernel, kernel_module, kernel_symbols, none };

  // Fixed when it is made.
  // In the order of making. The profile numbers only the modules that have samples.
  ModuleId number{0};
  Source source = Source::none;
  Architecture architecture = Architecture::other;
  KernelMapping kernel_mapping;
  EmbeddedSymbols embedded;
  // The part of the file that was mapped first, if the recording has no build-id to tell the file by.
  std::optional<MappedPart> only_evidence;
  // For a jitdump: the perf map to try if the dump is gone, and how to get its clock from the recording's.
  std::string fallback_path;
  ClockConversion clock;
  bool has_monotonic_clock = false;

  // Set by ModuleCatalog::load.
  std::once_flag loaded;
  Module module;
  ModuleCode code;
  std::shared_ptr<const JitSymbols> jit;
  // Kernel symbols are slow to read, and are not needed until the end.
  std::shared_future<KernelCode> kernel_code;
};

struct CodeAddress {
  Address address;
  // Other code was there at another time.
  bool depends_on_time = false;
};

class ModuleCatalog {
 public:
  ModuleCatalog(const RecordingHeader& header, const LoadOptions& options);

  // For the one thread that follows the records. Each finds the module or makes it.
  CodeModule& file(std::string_view path, std::string_view build_id, MappedPart mapped);
  CodeModule& vdso(ProcessAddress start, std::string_view build_id, MappedPart mapped);
  CodeModule& generated_code(std::int32_t pid);
  CodeModule& jitdump(std::string_view path, std::int32_t pid);
  CodeModule& kernel(std::string_view path = kernel_name, const KernelMapping& mapping = {},
                     std::string_view build_id = {});
  CodeModule& kernel_module(std::string_view path, const KernelMapping& mapping, std::string_view build_id);
  // Code that the kernel made while it ran, such as BPF programs.
  CodeModule& add_kernel_symbol(ProcessAddress start, std::uint64_t size, std::string_view name);
  // Code of a hypervisor or a guest.
  CodeModule& foreign() { return foreign_; }

  [[nodiscard]] CodeModule& numbered(ModuleId number) { return *numbered_[number]; }
  [[nodiscard]] std::size_t size() const { return numbered_.size(); }

  // For any thread. `offset` is into the file, or a run-time address where there is no file.
  [[nodiscard]] CodeAddress locate(CodeModule& module, std::uint64_t offset, std::uint64_t time) const;

  // For any thread with time to spare: reads ahead what naming will need of the modules loaded so far.
  void read_ahead() const;

  // Once all is read: completes module.code, and returns what to subtract from the addresses that locate() gave.
  std::uint64_t finish(CodeModule& module);

 private:
  // Also says whether it was made.
  std::pair<CodeModule&, bool> find_or_make(CodeModule::Source source, std::string_view path,
                                            std::string_view build_id);
  void load(CodeModule& module) const;
  void find_binary(CodeModule& module) const;
  void add_chore(std::function<void()> chore) const;

  const RecordingHeader& header_;
  const LoadOptions& options_;
  BinaryFinder finder_;
  std::optional<KernelSymbols> kernel_symbols_;
  std::deque<std::string> generated_kernel_names_;
  std::vector<Symbol> generated_kernel_symbols_;
  CodeModule foreign_;
  IdVector<ModuleId, CodeModule*> numbered_{1, &foreign_};
  CodeModule* kernel_ = nullptr;
  bool has_main_ = false;
  mutable std::mutex chores_lock_;
  mutable std::deque<std::function<void()>> chores_;
  std::map<std::string, CodeModule, std::less<>> modules_;
};

}  // namespace proflens::perf
