#include "symbolize/kernel_symbols.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>

#include "binary/lazy.h"
#include "binary/search_places.h"
#include "support/input.h"
#include "support/text.h"
#include "symbolize/kallsyms.h"

namespace proflens {
namespace {

constexpr std::string_view running_kallsyms = "/proc/kallsyms";
constexpr std::uint64_t page_size = 4096;

// Files of /proc and /sys give no true size and cannot be mapped. Empty if the file cannot be read.
std::string read_kernel_file(const std::string& path) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::vector<std::uint8_t> block(1 << 16);
  while (const std::size_t count = file ? file.read(block, path) : 0) text += as_text({block.data(), count});
  return text;
}

std::string build_id_in_kernel_file(const std::string& path) {
  return build_id_in_notes(as_bytes(read_kernel_file(path)), std::endian::native);
}

std::string running_build_id() { return build_id_in_kernel_file("/sys/kernel/notes"); }

Kallsyms read_kallsyms(const std::string& path) {
  if (path == running_kallsyms) {
    const auto text = std::make_shared<std::string>(read_kernel_file(path));
    return {*text, text};
  }
  const auto input = std::make_shared<Input>(Input::open(path));
  return {input->text(), input};
}

// As kallsyms writes it: "/lib/modules/6.1/kernel/dm-mod.ko.xz" and "[dm_mod]" are both "dm_mod".
std::string module_name(std::string_view path) {
  std::string name(base_name(path));
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  name.resize(std::min(name.size(), name.find(".ko")));
  std::ranges::replace(name, '-', '_');
  return name;
}

void mark(Module& module, BinaryStatus status, const std::string& found_at) {
  module.status = status;
  module.found_at = found_at;
  module.debug_file.clear();
}

// Some kernels enlarge a module's table of stubs as they load it, which moves the code behind it by an unknown amount.
bool has_fixed_layout(const ElfFile& file) {
  bool after_stubs = false;
  for (const Section& section : file.sections()) {
    const bool is_stubs =
        section.name == ".plt" || section.name == ".stubs" || section.name == ".text.ftrace_trampoline";
    if (after_stubs && !is_stubs && section.executable && section.size > 0) return false;
    after_stubs = after_stubs || is_stubs;
  }
  return file.is_relocatable();
}

// The list may be from another boot, in which the module was loaded elsewhere.
std::uint64_t module_bias(const Kallsyms::Part& part, const KernelMapping& mapping) {
  // On x86-64 a module begins with its code. Elsewhere stubs may come first, so a list that fits is left where it is.
  constexpr Address x86_64_kernel_space(0xffffffff80000000);
  const auto is_mapped = [&](Address address) { return address.value - mapping.start.value < mapping.size; };
  if (part.lowest < x86_64_kernel_space && is_mapped(part.lowest) && is_mapped(part.symbols->symbols().back().start))
    return 0;
  return mapping.start.value / page_size * page_size - part.lowest.value / page_size * page_size;
}

struct FoundKallsyms {
  std::string path;
  std::optional<Kallsyms> symbols;
};

}  // namespace

struct KernelSymbols::Sources {
  [[nodiscard]] bool is_running_kernel() const {
    const std::string running_id = build_id.empty() ? "" : running_build_id();
    if (!running_id.empty()) return same_build(build_id, running_id);
    utsname running{};
    return search.sysroot.empty() && ::uname(&running) == 0 && release == running.release;
  }

  // Reading /proc/kallsyms takes several times as long as reading perf's copy of it, so it comes last.
  [[nodiscard]] const FoundKallsyms& saved() const {
    return lazy_saved.get([&] {
      if (!search.kallsyms.empty()) {
        FoundKallsyms given{search.kallsyms, read_kallsyms(search.kallsyms)};
        if (!given.symbols->part("") && !given.symbols->is_hidden())
          throw file_error(given.path, "not a kallsyms file");
        return given;
      }
      const bool borrows_id = build_id.empty() && is_running_kernel();
      Paths paths = finder.places().in_perf_caches(borrows_id ? running_build_id() : build_id, "kallsyms");
      if (!search.sysroot.empty()) append(paths, finder.places().rooted(running_kallsyms, false));
      for (const std::string& path : paths) {
        if (is_regular_file(path)) return FoundKallsyms{path, read_kallsyms(path)};
      }
      return FoundKallsyms{};
    });
  }

  [[nodiscard]] const FoundKallsyms& running() const {
    return lazy_running.get([&] {
      const std::string path(running_kallsyms);
      return search.kallsyms.empty() && is_running_kernel() ? FoundKallsyms{path, read_kallsyms(path)}
                                                            : FoundKallsyms{};
    });
  }

  // The first that has symbols for the module; failing that, one that hides them, or null.
  [[nodiscard]] const FoundKallsyms* kallsyms_for(std::string_view name) const {
    if (saved().symbols && saved().symbols->part(name)) return &saved();
    if (running().symbols && (running().symbols->part(name) || running().symbols->is_hidden())) return &running();
    return saved().symbols && saved().symbols->is_hidden() ? &saved() : nullptr;
  }

  [[nodiscard]] Paths vmlinux_paths() const {
    const SearchPlaces& places = finder.places();
    const bool can_verify = !build_id.empty();
    Paths paths;
    for (const std::string& path : search.binaries) {
      if (base_name(path).starts_with("vmlinux")) paths.push_back(path);
    }
    if (!can_verify && !search.kallsyms.empty()) return paths;
    if (!release.empty()) {
      append(paths, places.in_debug_folders("/boot/vmlinux-" + release));
      append(paths, places.in_debug_folders(fmt::format("/lib/modules/{}/vmlinux", release)));
      append(paths, places.copies_of("/boot/vmlinux-" + release, can_verify));
      append(paths, places.rooted(fmt::format("/lib/modules/{}/build/vmlinux", release), can_verify));
    }
    if (can_verify) append(paths, places.copies_of("/boot/vmlinux", true));
    return paths;
  }

  const BinaryFinder& finder;
  SearchPaths search;
  std::string release;
  std::string build_id;
  Lazy<FoundKallsyms> lazy_saved;
  Lazy<FoundKallsyms> lazy_running;
};

KernelSymbols::KernelSymbols(const BinaryFinder& finder, SearchPaths search, std::string release, std::string build_id)
    : sources_(new Sources{finder, std::move(search), std::move(release), std::move(build_id)}) {}
KernelSymbols::~KernelSymbols() = default;

KernelCode KernelSymbols::kernel(Module& module, const KernelMapping& mapping) const {
  if (module.build_id.empty()) module.build_id = sources_->build_id;
  const std::string_view reference =
      mapping.reference_symbol.empty() ? "_text" : std::string_view(mapping.reference_symbol);
  const std::uint64_t recorded = mapping.reference_address.value;

  // Each boot puts the kernel somewhere else. Without the recorded address, only a kallsyms that the user vouches for
  // is safe.
  const auto vmlinux = sources_->finder.find_as(module, "vmlinux", sources_->vmlinux_paths());
  const std::vector<Address> linked = vmlinux ? vmlinux->addresses_of(reference) : std::vector<Address>();
  if (!linked.empty() && recorded != 0) return {{ModuleKind::kernel, vmlinux}, recorded - linked.front().value};
  if (vmlinux) mark(module, BinaryStatus::missing, "");

  const bool vouched = !sources_->search.kallsyms.empty();
  if (recorded == 0 && !vouched) {
    mark(module, BinaryStatus::stripped, "");
    return {{ModuleKind::kernel}};
  }
  const FoundKallsyms* found = sources_->kallsyms_for("");
  if (!found) return {{ModuleKind::kernel}};
  if (found->symbols->is_hidden()) {
    mark(module, BinaryStatus::stripped, found->path);
    return {{ModuleKind::kernel}};
  }
  const std::optional<Address> listed = found->symbols->address_of(reference);
  const std::uint64_t bias = recorded != 0 && listed ? recorded - listed->value : 0;
  // A kernel moves by whole pages, so any other distance means another build.
  if (bias % page_size != 0) {
    mark(module, BinaryStatus::mismatched, found->path);
    return {{ModuleKind::kernel}};
  }
  mark(module, BinaryStatus::found, found->path);
  return {{ModuleKind::kernel, nullptr, found->symbols->part("")->symbols}, bias};
}

KernelCode KernelSymbols::kernel_module(Module& module, const KernelMapping& mapping) const {
  const std::string name = module_name(module.path);
  const SearchPlaces& places = sources_->finder.places();
  const bool can_verify = !module.build_id.empty();
  const std::string file =
      module.path.starts_with('/') ? module.path.substr(0, module.path.rfind(".ko")) + ".ko" : name + ".ko";
  Paths paths;
  for (const char* packing : {"", ".xz", ".zst", ".gz"}) append(paths, places.copies_of(file + packing, can_verify));
  append(paths, places.in_debug_folders(file));
  const auto binary = sources_->finder.find_as(module, base_name(file), paths);
  if (binary && has_fixed_layout(binary->image()) && binary->has_full_symbols()) {
    return {{ModuleKind::kernel_module, binary}, mapping.start.value - ElfFile::relocatable_base.value};
  }
  if (binary) mark(module, BinaryStatus::missing, "");

  const FoundKallsyms* found = name.empty() ? nullptr : sources_->kallsyms_for(name);
  if (!found) return {{ModuleKind::kernel_module}};
  if (found->symbols->is_hidden()) {
    mark(module, BinaryStatus::stripped, found->path);
    return {{ModuleKind::kernel_module}};
  }
  if (can_verify && found->path == running_kallsyms) {
    const std::string notes = fmt::format("/sys/module/{}/notes/.note.gnu.build-id", name);
    const std::string loaded_id = build_id_in_kernel_file(notes);
    if (!loaded_id.empty() && !same_build(module.build_id, loaded_id)) {
      mark(module, BinaryStatus::mismatched, "/sys/module/" + name);
      return {{ModuleKind::kernel_module}};
    }
  }
  mark(module, BinaryStatus::found, found->path);
  const Kallsyms::Part& part = *found->symbols->part(name);
  return {{ModuleKind::kernel_module, nullptr, part.symbols}, module_bias(part, mapping)};
}

}  // namespace proflens
