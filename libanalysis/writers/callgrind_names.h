// callgrind_names.h: the names of events, objects, files and functions in a callgrind export.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/profile.h"
#include "support/output.h"

namespace proflens {

// Distinct words of letters, digits and underscores, which is all that KCachegrind takes.
[[nodiscard]] std::vector<std::string> callgrind_event_words(const Profile& profile);

enum class Proxy : std::uint8_t { none, reentered, cut, uncounted, resumed };

// Writes each name in full the first time, and as a number afterwards.
class CallgrindNames {
 public:
  CallgrindNames(const Profile& profile, Output& out);

  // The file that stands for the function's. It is unique even where the real one is unknown.
  [[nodiscard]] FileId file_of(FunctionId function) const { return function ? files_[function] : unknown_file_; }

  // Each writes a whole line that begins with `key`. No function means the root.
  void object(std::string_view key, FunctionId function);
  void file(std::string_view key, FileId file);
  void function(std::string_view key, FunctionId function, Proxy proxy);

 private:
  // Starts the line, and says whether the name must follow.
  bool begin(std::string_view key, std::uint32_t& number, std::uint32_t& last_number);

  const Profile& profile_;
  Output& out_;
  // Ids from here on are unknown files: first the plain one, then one for each module.
  FileId unknown_file_;
  IdVector<FunctionId, FileId> files_;
  IdVector<FunctionId, std::uint32_t> namesake_numbers_;

  std::vector<std::uint32_t> object_numbers_;
  IdVector<FileId, std::uint32_t> file_numbers_;
  std::vector<std::array<std::uint32_t, 5>> function_numbers_;
  std::uint32_t last_object_ = 0;
  std::uint32_t last_file_ = 0;
  std::uint32_t last_function_ = 0;
};

}  // namespace proflens
