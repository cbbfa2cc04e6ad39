#include "model/profile_builder.h"

#include <absl/container/flat_hash_set.h>

#include <tuple>

#include "support/error.h"
#include "support/input_limits.h"

namespace proflens {
namespace {

using Text = std::string_view;

auto key_of(const Module& module) { return std::tuple(Text(module.path), Text(module.build_id)); }
auto key_of(const std::string& file) { return std::tuple(Text(file)); }
auto key_of(const Function& function) { return std::tuple(Text(function.name), function.module, function.file); }
auto key_of(const Location& location) { return std::tuple(location.function, location.file, location.line); }
auto key_of(const Thread& thread) { return std::tuple(thread.pid, thread.tid, Text(thread.name)); }

// A hash index that holds only ids, so that no name is stored twice.
template <class IdType, class Row>
class RowIndex {
  using Table = IdVector<IdType, Row>;
  using Key = decltype(key_of(std::declval<const Row&>()));

 public:
  explicit RowIndex(Table& table) : table_(table), ids_(0, Lookup{&table}, Lookup{&table}) {}

  template <class MakeRow>
  IdType intern(const Key& key, MakeRow make_row) {
    for (; indexed_ < table_.size(); ++indexed_) ids_.insert(IdType(indexed_));
    // Growing hashes every row again, so it goes in large steps.
    if (4 * ids_.size() > 3 * ids_.capacity()) ids_.reserve(4 * ids_.size());
    return *ids_.lazy_emplace(key, [&](const auto& construct) {
      ++indexed_;
      construct(table_.add(make_row()));
    });
  }

 private:
  struct Lookup {
    using is_transparent = void;
    const Table* table;

    [[nodiscard]] Key key(IdType id) const { return key_of((*table)[id]); }
    [[nodiscard]] static Key key(const Key& given) { return given; }
    std::size_t operator()(const auto& item) const { return absl::Hash<Key>()(key(item)); }
    bool operator()(const auto& left, const auto& right) const { return key(left) == key(right); }
  };

  Table& table_;
  std::size_t indexed_ = 0;
  absl::flat_hash_set<IdType, Lookup, Lookup> ids_;
};

}  // namespace

struct ProfileBuilder::Indexes {
  explicit Indexes(Profile& profile)
      : modules(profile.modules),
        files(profile.files),
        functions(profile.functions),
        locations(profile.locations),
        threads(profile.threads) {}

  RowIndex<ModuleId, Module> modules;
  RowIndex<FileId, std::string> files;
  RowIndex<FunctionId, Function> functions;
  RowIndex<LocationId, Location> locations;
  RowIndex<ThreadId, Thread> threads;
  std::size_t name_bytes = 0;
};

ProfileBuilder::ProfileBuilder(Profile& profile) : profile_(profile), indexes_(std::make_unique<Indexes>(profile)) {}
ProfileBuilder::~ProfileBuilder() = default;

ModuleId ProfileBuilder::module(std::string_view path, std::string_view build_id) {
  if (path.empty()) return {};
  return indexes_->modules.intern({path, build_id}, [&] { return Module{std::string(path), std::string(build_id)}; });
}

FileId ProfileBuilder::file(std::string_view path) {
  if (path.empty()) return {};
  return indexes_->files.intern({path}, [&] { return std::string(path); });
}

FunctionId ProfileBuilder::function(std::string_view name, ModuleId module, FileId file) {
  return indexes_->functions.intern({name, module, file}, [&] {
    indexes_->name_bytes += name.size();
    if (indexes_->name_bytes > limits::all_name_bytes)
      throw Error("the functions' names are over the limit of " + std::to_string(limits::all_name_bytes) +
                  " bytes in all");
    return Function{std::string(name), {}, module, file};
  });
}

LocationId ProfileBuilder::location(FunctionId function, FileId file, std::uint32_t line) {
  return indexes_->locations.intern({function, file, line}, [&] { return Location{function, file, line}; });
}

LocationId ProfileBuilder::location(FunctionId function) {
  return location(function, profile_.functions[function].file, 0);
}

ThreadId ProfileBuilder::thread(std::int32_t pid, std::int32_t tid, std::string_view name) {
  return indexes_->threads.intern({pid, tid, name}, [&] { return Thread{pid, tid, std::string(name)}; });
}

}  // namespace proflens
