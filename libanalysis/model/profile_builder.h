// profile_builder.h: interns modules, files, functions, locations and threads into a profile's tables.
#pragma once

#include <memory>

#include "model/profile.h"

namespace proflens {

// Each call finds the row or adds it. Rows that the profile already has are found too.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(Profile& profile);
  ~ProfileBuilder();

  [[nodiscard]] Profile& profile() const { return profile_; }

  // An empty path gives none.
  ModuleId module(std::string_view path, std::string_view build_id = {});
  FileId file(std::string_view path);
  // Name, module and file identify a function.
  FunctionId function(std::string_view name, ModuleId module = {}, FileId file = {});
  LocationId location(FunctionId function, FileId file, std::uint32_t line);
  // Somewhere in the function.
  LocationId location(FunctionId function);
  ThreadId thread(std::int32_t pid, std::int32_t tid, std::string_view name);

 private:
  struct Indexes;

  Profile& profile_;
  std::unique_ptr<Indexes> indexes_;
};

}  // namespace proflens
