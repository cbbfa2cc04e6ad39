// temporary_folder.h: a folder that is removed with all that it holds. It needs no Catch2, so the fuzzers use it too.
#pragma once

#include <string>
#include <string_view>

namespace proflens::test {

class TemporaryFolder {
 public:
  // Throws an Error if it cannot be made.
  explicit TemporaryFolder(std::string_view prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string path(std::string_view name = "") const { return folder_ + "/" + std::string(name); }

 protected:
  // With no slash at its end, and no link in it.
  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
};

}  // namespace proflens::test
