#include "binary/binary_finder.h"

#include <elf.h>
#include <link.h>
#include <sys/auxv.h>

#include "binary/debug_files.h"
#include "binary/search_places.h"
#include "support/text.h"

namespace proflens {
namespace {

using ElfPointer = std::shared_ptr<const ElfFile>;

constexpr std::string_view deleted_suffix = " (deleted)";

ElfPointer own_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(::getauxval(AT_SYSINFO_EHDR));
  if (!header) return nullptr;
  const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
  return ElfFile::from_memory(std::string(reinterpret_cast<const char*>(header), size), "[vdso]");
}

// A 64-bit kernel also runs the 32-bit programs of its family.
bool runs_on(Architecture binary, Architecture machine) {
  return machine == Architecture::other || binary == machine ||
         (machine == Architecture::x86_64 && binary == Architecture::x86) ||
         (machine == Architecture::aarch64 && binary == Architecture::arm) ||
         (machine == Architecture::powerpc64 && binary == Architecture::powerpc);
}

}  // namespace

// One module's search. The first file that fits is kept, and the first that was meant to but does not is remembered.
class BinaryFinder::Search {
 public:
  Search(std::shared_ptr<const SearchPlaces> places, Module& module, Architecture architecture)
      : places_(std::move(places)), module_(module), architecture_(architecture) {}

  [[nodiscard]] bool can_verify() const { return !module_.build_id.empty(); }

  void offer(const ElfPointer& file) {
    if (!file || image_) return;
    const bool fits =
        can_verify() ? same_build(module_.build_id, file->build_id()) : runs_on(file->architecture(), architecture_);
    if (!fits) {
      if (turned_down_.empty()) turned_down_ = file->path();
    } else if (file->has_code_bytes()) {
      image_ = file;
    } else if (!debug_only_) {
      debug_only_ = file;
    }
  }

  void offer(const Paths& paths) {
    for (const std::string& path : paths) {
      if (!image_) offer(try_open_elf(path));
    }
  }

  void offer_given(std::string_view name) {
    for (const ElfPointer& file : places_->given_binaries()) {
      if (same_build(module_.build_id, file->build_id()) || base_name(file->path()) == name) offer(file);
    }
    for (const ElfPointer& file : places_->given_binaries()) {
      if (module_.is_main && file->is_program() && !base_name(file->path()).starts_with("vmlinux")) offer(file);
    }
  }

  std::shared_ptr<const Binary> finish(std::string_view recorded_path) {
    offer(places_->images_by_id(module_.build_id));
    if (!image_ && !debug_only_) offer(places_->debug_files_by_id(module_.build_id));
    if (!image_) image_ = debug_only_;
    module_.debug_file.clear();
    if (!image_) {
      module_.status = turned_down_.empty() ? BinaryStatus::missing : BinaryStatus::mismatched;
      module_.found_at = turned_down_;
      return nullptr;
    }
    auto binary = std::make_shared<const Binary>(image_, find_debug_file(*places_, *image_, recorded_path), places_);
    module_.status = binary->has_full_symbols() ? BinaryStatus::found : BinaryStatus::stripped;
    module_.found_at = image_->path();
    if (binary->debug_file()) module_.debug_file = binary->debug_file()->path();
    return binary;
  }

 private:
  std::shared_ptr<const SearchPlaces> places_;
  Module& module_;
  Architecture architecture_;
  ElfPointer image_;
  ElfPointer debug_only_;
  std::string turned_down_;
};

BinaryFinder::BinaryFinder(SearchPaths search, const std::string& profile_path)
    : places_(std::make_shared<SearchPlaces>(std::move(search), profile_path)) {}
BinaryFinder::~BinaryFinder() = default;

const SearchPlaces& BinaryFinder::places() const { return *places_; }

std::shared_ptr<const Binary> BinaryFinder::find(Module& module, Architecture architecture) const {
  std::string_view path = module.path;
  const bool deleted = path.ends_with(deleted_suffix);
  if (deleted) path.remove_suffix(deleted_suffix.size());

  Search search(places_, module, architecture);
  search.offer_given(base_name(path));
  if (path == "[vdso]") {
    const ElfPointer own = own_vdso();
    const bool may_be_ours = own && own->architecture() == architecture && places_->given().sysroot.empty();
    if (own && (search.can_verify() ? same_build(module.build_id, own->build_id()) : may_be_ours)) search.offer(own);
  } else if (!path.starts_with('[')) {
    Paths paths = places_->copies_of(path, search.can_verify());
    // Whatever took the place of a deleted file is most likely another build.
    if (deleted && !search.can_verify()) paths.clear();
    search.offer(paths);
  }
  return search.finish(path);
}

std::shared_ptr<const Binary> BinaryFinder::find_as(Module& module, std::string_view name, const Paths& paths) const {
  Search search(places_, module, Architecture::other);
  search.offer_given(name);
  search.offer(paths);
  return search.finish(module.path.starts_with('/') ? std::string_view(module.path) : name);
}

std::shared_ptr<const Binary> BinaryFinder::open(const std::string& path) const {
  const ElfPointer image = ElfFile::open(path);
  return std::make_shared<const Binary>(image, find_debug_file(*places_, *image, path), places_);
}

}  // namespace proflens
