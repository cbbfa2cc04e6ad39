// mapped_file.h: a regular file mapped read-only.
#pragma once

#include <memory>
#include <string>

#include "support/bytes.h"
#include "support/file_descriptor.h"

namespace proflens {

// If the file shrinks, the lost part reads as zeros rather than raising SIGBUS, and require_intact() throws.
class MappedFile {
 public:
  // Throws unless `path` is a regular file, so a FIFO or device that a profile names is never opened.
  [[nodiscard]] static std::shared_ptr<const MappedFile> open(const std::string& path);

  MappedFile(const FileDescriptor& file, std::string name);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  // Takes a part of bytes() out of this process's memory. It stays readable.
  void release(Bytes part) const;
  void require_intact() const;
  // None is kept open, since a recording can name thousands of files. Empty if the name now leads elsewhere.
  [[nodiscard]] FileDescriptor reopen() const;

 private:
  std::string name_;
  Bytes bytes_;
  // Its device and inode.
  std::pair<std::uint64_t, std::uint64_t> identity_;
};

[[nodiscard]] bool is_regular_file(const std::string& path);

}  // namespace proflens
