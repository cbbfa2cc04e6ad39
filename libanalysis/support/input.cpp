#include "support/input.h"

#include <fcntl.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>
#include <unistd.h>

#include <vector>

#include "support/error.h"

namespace proflens {
namespace {

constexpr std::size_t head_size = 1 << 16;

}  // namespace

Input Input::open(const std::string& path) {
  const bool standard = path == "-";
  Input input(standard ? "standard input" : path);
  if (!standard && is_regular_file(path)) {
    input.file_ = MappedFile::open(path);
    input.bytes_ = input.file_->bytes();
    input.bytes_are_mapped_ = true;
  } else {
    auto file =
        std::make_shared<FileDescriptor>(standard ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!*file) throw system_error(input.name_, "open");
    // A larger pipe needs fewer wake-ups. Other kinds of file refuse, which is harmless.
    ::fcntl(file->get(), F_SETPIPE_SZ, 1 << 20);
    input.start_stream([file, name = input.name_](std::span<std::uint8_t> into) { return file->read(into, name); });
  }
  input.unwrap();
  return input;
}

Input Input::from_memory(std::string contents, std::string name) {
  Input input(std::move(name));
  input.hold(std::move(contents));
  input.unwrap();
  return input;
}

Bytes Input::head() const { return bytes_.first(std::min(bytes_.size(), head_size)); }

Bytes Input::bytes() {
  if (!is_stream()) return bytes_;
  const FileDescriptor copy = unnamed_temporary_file(name_);
  const ByteStream stream = take_stream();
  std::vector<std::uint8_t> block(1 << 18);
  while (const std::size_t count = read_fully(stream, block)) {
    copy.write_all(Bytes(block).first(count), "the temporary copy of " + name_);
  }
  require_intact();
  file_ = std::make_shared<const MappedFile>(copy, name_);
  bytes_are_mapped_ = true;
  return bytes_ = file_->bytes();
}

void Input::release(Bytes part) const {
  if (bytes_are_mapped_) file_->release(part);
}

void Input::require_intact() const {
  if (file_) file_->require_intact();
}

ByteStream Input::take_stream() { return stream_of(bytes_, std::exchange(rest_, {})); }

void Input::hold(std::string contents) {
  bytes_ = as_bytes(buffers_.emplace_back(std::move(contents)));
  bytes_are_mapped_ = false;
}

void Input::start_stream(ByteStream stream) {
  std::string head(head_size, '\0');
  head.resize(read_fully(stream, {reinterpret_cast<std::uint8_t*>(head.data()), head.size()}));
  if (head.size() == head_size) rest_ = std::move(stream);
  hold(std::move(head));
}

void Input::unwrap() {
  if (is_compressed(head())) start_stream(decompressed(take_stream(), name_));
  if (const std::string_view start = as_text(head()); llvm::hasUTF16ByteOrderMark({start.data(), start.size()})) {
    const std::string_view wide = text();
    std::string narrow;
    if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(wide.data(), wide.size()), narrow)) {
      throw error_at_offset(name_, 0, "the file has a UTF-16 byte order mark, but is not valid UTF-16");
    }
    hold(std::move(narrow));
  } else if (as_text(head()).starts_with("\xef\xbb\xbf")) {
    bytes_ = bytes().subspan(3);
  }
}

}  // namespace proflens
