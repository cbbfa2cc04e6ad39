// export_target.h: the file that `convert` or `merge` writes, and its format.
#pragma once

#include "cli/arguments.h"
#include "writers/export_formats.h"

namespace proflens::cli {

class ExportTarget {
 public:
  // `usual` names the format for a file whose extension picks none.
  explicit ExportTarget(std::string_view usual) : usual_(usual) {}

  void declare(const Arguments& arguments);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const ExportFormat& format() const;

  // Writes the file, and then the findings to standard error.
  void write(const Profile& profile, WriteOptions options) const;

 private:
  [[nodiscard]] bool name_may_mislead() const;

  std::string_view usual_;
  std::string path_;
  std::string named_format_;
};

}  // namespace proflens::cli
