// input_test.cpp: a file gives the same bytes however it was saved.
#include "support/input.h"

#include <unistd.h>

#include "builders/catch.h"
#include "builders/scratch.h"
#include "support/byte_cursor.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens::test {
namespace {

std::string message_of(const std::string& path) {
  try {
    Input input = Input::open(path);
    static_cast<void>(input.bytes());
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("compression and byte order marks are taken off") {
  const Scratch scratch;
  std::string text;
  for (int line = GENERATE(3, 40000); line > 0; --line) text += "größe " + std::to_string(line) + "\n";
  scratch.write("plain", text);
  const std::string command = GENERATE("gzip <plain", "zstd <plain", "xz <plain", "printf '\\357\\273\\277'; cat plain",
                                       "iconv -f utf-8 -t utf-16 plain", "iconv -f utf-8 -t utf-16 plain | gzip",
                                       "printf '\\376\\377'; iconv -f utf-8 -t utf-16be plain");
  scratch.run("(" + command + ") >saved");
  INFO(command);
  CHECK((Input::open(scratch.path("saved")).text() == text));
}

TEST_CASE("unreadable input names the file and the cause") {
  const Scratch scratch;
  scratch.run("seq 200000 | gzip | head -c 90000 >cut.gz; head -c 400M /dev/zero | zstd >bomb.zst");
  CHECK(contains(message_of(scratch.path("cut.gz")), "cut.gz: offset "));
  CHECK(contains(message_of(scratch.path("bomb.zst")), "expands more than 1000 times"));
  CHECK(contains(message_of(scratch.path("absent")), "absent: cannot open: No such file"));
}

TEST_CASE("a file that shrinks while it is mapped gives an error, not a signal") {
  const Scratch scratch;
  const std::string path = scratch.write("file", std::string(1 << 20, 'x'));
  Input input = Input::open(path);
  REQUIRE(::truncate(path.c_str(), 10) == 0);
  CHECK(input.bytes().back() == 0);
  CHECK_THROWS_WITH(input.require_intact(), path + ": the file shrank while it was read");
}

TEST_CASE("a variable-length number of more than ten bytes is an error") {
  const std::string longest = std::string(9, '\x80') + '\x7f';
  CHECK(ByteCursor(as_bytes(longest), std::endian::little, "file").sleb128() == INT64_MIN);
  const std::string padded = std::string(10, '\x80') + '\0';
  CHECK_THROWS_AS(ByteCursor(as_bytes(padded), std::endian::little, "file").sleb128(), Error);
  CHECK_THROWS_AS(ByteCursor(as_bytes(padded), std::endian::little, "file").uleb128(), Error);
}

TEST_CASE("only regular files are mapped") {
  const Scratch scratch;
  scratch.run("mkfifo fifo; ln -s loop loop; ln -s /dev/zero device");
  CHECK_THROWS_AS(MappedFile::open(scratch.path(GENERATE("fifo", "loop", "device"))), Error);
}

}  // namespace
}  // namespace proflens::test
