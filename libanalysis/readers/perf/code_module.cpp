#include "readers/perf/code_module.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>

#include "support/text.h"
#include "symbolize/symbolize.h"

namespace proflens::perf {
namespace {

using Source = CodeModule::Source;

// No symbol is there.
constexpr Address nowhere(UINT64_MAX / 2);

// A container changes only the name, and an upgrade only the release.
bool is_from_another_machine(const RecordingHeader& header) {
  utsname here{};
  ::uname(&here);
  return !header.host.empty() && header.host != here.nodename && !header.kernel_release.empty() &&
         header.kernel_release != here.release;
}

// A loader maps a file's code segment in whole pages, or else the whole image.
bool could_be_mapped_so(const ElfFile& file, MappedPart mapped) {
  constexpr std::uint64_t page = 4096;
  std::uint64_t loaded_end = 0;
  for (const Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD) continue;
    const std::uint64_t end = segment.file_offset + segment.file_size;
    if (segment.executable && segment.file_offset - mapped.offset < page && mapped.offset + mapped.size - end < page)
      return true;
    loaded_end = std::max(loaded_end, end);
  }
  return mapped.offset == 0 && mapped.size >= loaded_end;
}

// This machine has its own /lib/ld.so and vdso, whose symbols would be wrong without a sign.
bool is_local_namesake(const CodeModule& module, const SearchPaths& search) {
  const std::string& path = module.module.path;
  if (!module.only_evidence || module.module.found_at != path || !search.sysroot.empty() ||
      std::ranges::count(search.binaries, path) > 0)
    return false;
  return path == "[vdso]" || !could_be_mapped_so(module.code.binary->image(), *module.only_evidence);
}

// A program that the user names stands for the first one that ran, but that may have been a shell or a launcher.
bool is_unfit_stand_in(const CodeModule& module) {
  const ElfFile& image = module.code.binary->image();
  return module.only_evidence && module.module.is_main && base_name(image.path()) != base_name(module.module.path) &&
         image.has_code_bytes() && !could_be_mapped_so(image, *module.only_evidence);
}

std::string perf_map_path(std::int32_t pid) { return fmt::format("/tmp/perf-{}.map", pid); }

std::optional<std::uint64_t> on_dump_clock(const CodeModule& module, std::uint64_t time) {
  if (!module.jit->uses_hardware_clock()) return module.has_monotonic_clock ? std::optional(time) : std::nullopt;
  const auto [shift, multiplier, zero] = module.clock;
  if (multiplier == 0 || shift >= 64) return std::nullopt;
  return ((time - zero) / multiplier << shift) + ((time - zero) % multiplier << shift) / multiplier;
}

}  // namespace

ModuleCatalog::ModuleCatalog(const RecordingHeader& header, const LoadOptions& options)
    : header_(header), options_(options), finder_(options.search, header.file) {
  foreign_.module.path = "[guest or hypervisor]";
  foreign_.code.kind = ModuleKind::kernel;
}

std::pair<CodeModule&, bool> ModuleCatalog::find_or_make(Source source, std::string_view path,
                                                         std::string_view build_id) {
  if (build_id.empty()) build_id = header_.build_id_of(path);
  const auto [entry, made] = modules_.try_emplace(fmt::format("{} {} {}", static_cast<int>(source), build_id, path));
  CodeModule& module = entry->second;
  if (made) {
    module.number = numbered_.add(&module);
    module.source = source;
    module.architecture = header_.architecture();
    module.module = {std::string(path), std::string(build_id)};
    if (const auto found = header_.embedded_symbols.find(path); found != header_.embedded_symbols.end())
      module.embedded = found->second;
  }
  return {module, made};
}

CodeModule& ModuleCatalog::file(std::string_view path, std::string_view build_id, MappedPart mapped) {
  const auto [module, made] =
      find_or_make(path == "[vsyscall]" || path == "[uprobes]" ? Source::none : Source::file, path, build_id);
  if (made && module.module.build_id.empty()) module.only_evidence = mapped;
  // Until the samples say better, the program is the first file that was mapped.
  if (made && !path.starts_with('[')) module.module.is_main = !std::exchange(has_main_, true);
  return module;
}

// The kernel calls it "[vdso]" in a 32-bit process too, but that is other code, which perf lists as "[vdso32]".
CodeModule& ModuleCatalog::vdso(ProcessAddress start, std::string_view build_id, MappedPart mapped) {
  const bool is_narrower = start.value <= UINT32_MAX && abi_of(header_.architecture()).word_size == 8;
  // A recorder that is itself a 32-bit program keeps the kernel's name, and so does simpleperf.
  const bool keeps_name =
      header_.is_simpleperf || (header_.build_id_of("[vdso32]").empty() && !header_.build_id_of("[vdso]").empty());
  return file(is_narrower && !keeps_name ? "[vdso32]" : "[vdso]", build_id, mapped);
}

CodeModule& ModuleCatalog::generated_code(std::int32_t pid) {
  return find_or_make(Source::perf_map, perf_map_path(pid), {}).first;
}

CodeModule& ModuleCatalog::jitdump(std::string_view path, std::int32_t pid) {
  const auto [module, made] = find_or_make(Source::jitdump, path, {});
  if (made) {
    module.fallback_path = perf_map_path(pid);
    module.clock = header_.clock;
    module.has_monotonic_clock = std::ranges::any_of(header_.events, [](const Event& event) {
      return event.attr.has(Flag::use_clock_id) && event.attr.clock_id == CLOCK_MONOTONIC;
    });
  }
  return module;
}

CodeModule& ModuleCatalog::kernel(std::string_view path, const KernelMapping& mapping, std::string_view build_id) {
  if (kernel_) return *kernel_;
  kernel_ = &find_or_make(Source::kernel, path, build_id).first;
  kernel_->kernel_mapping = mapping;
  kernel_symbols_.emplace(finder_, options_.search, header_.kernel_release, kernel_->module.build_id);
  return *kernel_;
}

CodeModule& ModuleCatalog::kernel_module(std::string_view path, const KernelMapping& mapping,
                                         std::string_view build_id) {
  const auto [module, made] = find_or_make(Source::kernel_module, path, build_id);
  if (made) module.kernel_mapping = mapping;
  return module;
}

CodeModule& ModuleCatalog::add_kernel_symbol(ProcessAddress start, std::uint64_t size, std::string_view name) {
  generated_kernel_symbols_.push_back(
      {Address(start.value), Address(start.value + size), generated_kernel_names_.emplace_back(name)});
  return find_or_make(Source::kernel_symbols, "[kernel.generated]", {}).first;
}

void ModuleCatalog::find_binary(CodeModule& module) const {
  std::shared_ptr<const Binary>& binary = module.code.binary;
  const auto turn_down = [&](const std::string& path) {
    binary = nullptr;
    module.module.status = BinaryStatus::mismatched;
    module.module.found_at = path;
    module.module.debug_file.clear();
  };
  binary = finder_.find(module.module, module.architecture);
  if (binary && is_unfit_stand_in(module)) {
    const std::string stand_in = module.module.found_at;
    module.module.is_main = false;
    binary = finder_.find(module.module, module.architecture);
    module.module.is_main = true;
    if (!binary) turn_down(stand_in);
  }
  if (binary && is_from_another_machine(header_) && is_local_namesake(module, options_.search))
    turn_down(module.module.path);
}

void ModuleCatalog::load(CodeModule& module) const {
  switch (module.source) {
    case Source::file:
      find_binary(module);
      if (!module.code.binary) break;
      module.code.unwind_table = std::make_shared<const UnwindTable>(*module.code.binary);
      if (is_slow_to_name(*module.code.binary))
        add_chore([this, &module] { prepare_to_name(*module.code.binary, options_); });
      break;
    case Source::jitdump:
      module.jit = JitSymbols::from_jitdump(module.module, options_.search, header_.file);
      if (!module.jit) {
        Module map{module.fallback_path};
        module.jit = JitSymbols::from_perf_map(map, options_.search, header_.file);
        if (module.jit) module.module = std::move(map);
      }
      module.code = module.jit ? module.jit->code() : ModuleCode{ModuleKind::jit};
      break;
    case Source::perf_map:
      module.jit = JitSymbols::from_perf_map(module.module, options_.search, header_.file);
      module.code = module.jit ? module.jit->code() : ModuleCode{ModuleKind::jit};
      break;
    case Source::kernel:
    case Source::kernel_module:
      module.kernel_code = std::async(std::launch::deferred, [this, &module] {
        return module.source == Source::kernel ? kernel_symbols_->kernel(module.module, module.kernel_mapping)
                                               : kernel_symbols_->kernel_module(module.module, module.kernel_mapping);
      });
      add_chore([code = module.kernel_code] { code.wait(); });
      break;
    default:
      break;
  }
}

void ModuleCatalog::add_chore(std::function<void()> chore) const {
  const std::lock_guard held(chores_lock_);
  chores_.push_back(std::move(chore));
}

void ModuleCatalog::read_ahead() const {
  for (std::unique_lock held(chores_lock_); !chores_.empty(); held.lock()) {
    const std::function<void()> chore = std::move(chores_.front());
    chores_.pop_front();
    held.unlock();
    chore();
  }
}

CodeAddress ModuleCatalog::locate(CodeModule& module, std::uint64_t offset, std::uint64_t time) const {
  std::call_once(module.loaded, [&] { load(module); });
  if (module.jit) {
    const ProcessAddress address(offset);
    return {module.jit->address_at(address, on_dump_clock(module, time)).value_or(Address()),
            module.jit->was_reused(address)};
  }
  if (module.source != Source::file) return {Address(offset)};
  if (module.code.binary) return {module.code.binary->image().address_of_offset(offset).value_or(nowhere)};
  return {Address(offset + module.embedded.bias)};
}

std::uint64_t ModuleCatalog::finish(CodeModule& module) {
  std::uint64_t bias = 0;
  if (module.kernel_code.valid()) {
    module.code = module.kernel_code.get().code;
    bias = module.kernel_code.get().bias;
  } else if (module.source == Source::kernel_symbols) {
    const auto names = std::make_shared<const std::deque<std::string>>(std::move(generated_kernel_names_));
    module.code = {ModuleKind::kernel_module, nullptr,
                   std::make_shared<const SymbolTable>(std::move(generated_kernel_symbols_), names)};
  }
  if (module.embedded.symbols && !module.code.symbol_table() && module.source != Source::kernel_module) {
    module.code.symbols = module.embedded.symbols;
    module.module.status = BinaryStatus::not_needed;
    return 0;
  }
  return bias;
}

}  // namespace proflens::perf
