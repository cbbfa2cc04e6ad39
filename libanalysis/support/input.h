// input.h: the bytes of a profile, from a file, a pipe or memory, already decompressed and in UTF-8.
#pragma once

#include <list>
#include <memory>
#include <string>

#include "support/byte_stream.h"
#include "support/mapped_file.h"

namespace proflens {

class Input {
 public:
  // "-" is standard input.
  [[nodiscard]] static Input open(const std::string& path);
  [[nodiscard]] static Input from_memory(std::string contents, std::string name);

  // The path as given, or "standard input".
  [[nodiscard]] const std::string& name() const { return name_; }
  // The first 64 KB or all there is, for recognising the format.
  [[nodiscard]] Bytes head() const;

  // Everything. A stream is first copied to an unnamed temporary file, so that memory stays bounded.
  [[nodiscard]] Bytes bytes();
  [[nodiscard]] std::string_view text() { return as_text(bytes()); }
  // Takes a part of bytes() that has been parsed out of this process's memory. It stays readable.
  void release(Bytes part) const;
  // Throws if the file shrank while it was read.
  void require_intact() const;

  // A reader that needs only one pass can take a stream instead of calling bytes().
  [[nodiscard]] bool is_stream() const { return static_cast<bool>(rest_); }
  [[nodiscard]] ByteStream take_stream();

 private:
  explicit Input(std::string name) : name_(std::move(name)) {}
  void hold(std::string contents);
  void start_stream(ByteStream stream);
  void unwrap();

  std::string name_;
  // Everything, or only the head while rest_ is set.
  Bytes bytes_;
  ByteStream rest_;
  std::list<std::string> buffers_;
  std::shared_ptr<const MappedFile> file_;
  bool bytes_are_mapped_ = false;
};

}  // namespace proflens
