#include "symbolize/jit_symbols.h"

#include <algorithm>

#include "binary/search_places.h"
#include "support/grouping.h"
#include "support/input.h"
#include "support/input_limits.h"
#include "support/text.h"
#include "symbolize/jit_code.h"

namespace proflens {
namespace {

// Process ids repeat from machine to machine, so a copy beside the profile is likelier than this machine's file.
std::shared_ptr<Input> open_jit_file(Module& module, const SearchPaths& search, const std::string& profile_path) {
  const SearchPlaces places({.sysroot = search.sysroot, .debug_dirs = search.debug_dirs}, profile_path);
  Paths paths{places.beside_profile(base_name(module.path))};
  append(paths, places.copies_of(module.path, false));
  const auto found = std::ranges::find_if(paths, is_regular_file);
  if (found == paths.end()) return nullptr;
  auto input = std::make_shared<Input>(Input::open(*found == "-" ? "./-" : *found));
  if (input->bytes().size() > limits::jit_file_bytes) return nullptr;
  module.found_at = *found;
  return input;
}

}  // namespace

// A segment tree over the stretches between the edges of all versions, so that code that is replaced over and over
// costs no more than logarithmic time and space.
struct JitSymbols::Versions {
  using Node = Id<struct NodeTag>;

  Versions(JitCode code, std::shared_ptr<const void> storage)
      : versions(std::move(code.versions)),
        symbols(std::make_shared<SymbolTable>(std::move(code.symbols), std::move(storage), std::move(code.lines))),
        has_times(code.has_times),
        uses_hardware_clock(code.uses_hardware_clock) {
    for (const JitVersion& version : versions) edges.insert(edges.end(), {version.start, version.start + version.size});
    std::ranges::sort(edges);
    edges.erase(std::ranges::unique(edges).begin(), edges.end());
    std::vector<std::pair<Node, std::uint32_t>> entries;
    for (std::uint32_t index = 0; index < versions.size(); ++index) {
      std::size_t low = leaf_of(versions[index].start);
      std::size_t high = leaf_of(versions[index].start + versions[index].size);
      for (; low < high; low /= 2, high /= 2) {
        if (low % 2 == 1) entries.emplace_back(Node(low++), index);
        if (high % 2 == 1) entries.emplace_back(Node(--high), index);
      }
    }
    covering = Grouping<Node, std::uint32_t>(2 * edges.size(), [&](auto add) {
      for (const auto& [node, index] : entries) add(node, index);
    });
  }

  // 0 for an address below all code.
  [[nodiscard]] std::size_t leaf_of(ProcessAddress address) const {
    const std::size_t after = std::ranges::upper_bound(edges, address) - edges.begin();
    return after == 0 ? 0 : edges.size() + after - 1;
  }

  [[nodiscard]] bool was_reused(std::size_t leaf) const {
    std::size_t count = 0;
    for (std::size_t node = has_times ? leaf : 0; node > 0; node /= 2) count += covering[Node(node)].size();
    return count > 1;
  }

  [[nodiscard]] const JitVersion* latest(std::size_t leaf, std::uint64_t time) const {
    const JitVersion* found = nullptr;
    for (std::size_t node = leaf; node > 0; node /= 2) {
      const auto indexes = covering[Node(node)];
      const auto after =
          std::ranges::upper_bound(indexes, time, {}, [&](std::uint32_t index) { return versions[index].time; });
      if (after != indexes.begin() && (!found || found < &versions[after[-1]])) found = &versions[after[-1]];
    }
    return found;
  }

  template <class Parse>
  static std::shared_ptr<const JitSymbols> load(Module& module, const SearchPaths& search,
                                                const std::string& profile_path, Parse parse) {
    module.status = BinaryStatus::missing;
    try {
      const std::shared_ptr<Input> input = open_jit_file(module, search, profile_path);
      if (!input) return nullptr;
      auto versions = std::make_unique<Versions>(parse(*input), input);
      module.status = BinaryStatus::found;
      return std::shared_ptr<const JitSymbols>(new JitSymbols(std::move(versions)));
    } catch (const Error&) {
      module.found_at.clear();
      return nullptr;
    }
  }

  std::vector<JitVersion> versions;
  std::shared_ptr<const SymbolTable> symbols;
  bool has_times;
  bool uses_hardware_clock;
  std::vector<ProcessAddress> edges;
  // For each node, the versions that cover all of it, oldest first.
  Grouping<Node, std::uint32_t> covering;
};

JitSymbols::JitSymbols(std::unique_ptr<Versions> versions) : versions_(std::move(versions)) {}
JitSymbols::~JitSymbols() = default;

std::shared_ptr<const JitSymbols> JitSymbols::from_perf_map(Module& module, const SearchPaths& search,
                                                            const std::string& profile_path) {
  return Versions::load(module, search, profile_path, [](Input& input) { return parse_perf_map(input.text()); });
}

std::shared_ptr<const JitSymbols> JitSymbols::from_jitdump(Module& module, const SearchPaths& search,
                                                           const std::string& profile_path) {
  return Versions::load(module, search, profile_path,
                        [](Input& input) { return parse_jitdump(input.bytes(), input.name()); });
}

ModuleCode JitSymbols::code() const { return {ModuleKind::jit, nullptr, versions_->symbols}; }

std::optional<Address> JitSymbols::address_at(ProcessAddress address, std::optional<std::uint64_t> time) const {
  const std::size_t leaf = versions_->leaf_of(address);
  const JitVersion* version = versions_->latest(leaf, time && versions_->was_reused(leaf) ? *time : UINT64_MAX);
  if (!version) return std::nullopt;
  return version->address + (address - version->start);
}

bool JitSymbols::was_reused(ProcessAddress address) const { return versions_->was_reused(versions_->leaf_of(address)); }

bool JitSymbols::uses_hardware_clock() const { return versions_->uses_hardware_clock; }

}  // namespace proflens
