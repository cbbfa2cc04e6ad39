#include "model/profile_builder.h"

#include <tuple>

#include "support/error.h"
#include "support/input_limits.h"
#include "support/row_index.h"

namespace proflens {
namespace {

using Text = std::string_view;

struct KeyOf {
  auto operator()(const Module& module) const { return std::tuple(Text(module.path), Text(module.build_id)); }
  auto operator()(const std::string& file) const { return std::tuple(Text(file)); }
  auto operator()(const Function& function) const {
    return std::tuple(Text(function.name), function.module, function.file);
  }
  auto operator()(const Location& location) const {
    return std::tuple(location.function, location.file, location.line);
  }
  auto operator()(const Thread& thread) const { return std::tuple(thread.pid, thread.tid, Text(thread.name)); }
};

}  // namespace

struct ProfileBuilder::Indexes {
  explicit Indexes(Profile& profile)
      : modules(profile.modules),
        files(profile.files),
        functions(profile.functions),
        locations(profile.locations),
        threads(profile.threads) {}

  RowIndex<ModuleId, Module, KeyOf> modules;
  RowIndex<FileId, std::string, KeyOf> files;
  RowIndex<FunctionId, Function, KeyOf> functions;
  RowIndex<LocationId, Location, KeyOf> locations;
  RowIndex<ThreadId, Thread, KeyOf> threads;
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
