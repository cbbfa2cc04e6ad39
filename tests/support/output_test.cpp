// output_test.cpp: output is written whole or not at all, and names stay text.
#include "support/output.h"

#include "builders/catch.h"
#include "builders/scratch.h"
#include "support/error.h"
#include "support/escape.h"

namespace proflens::test {
namespace {

TEST_CASE("an existing file changes only on commit, and keeps its mode and links") {
  const Scratch scratch;
  scratch.write("sub/out", "old");
  scratch.run("chmod 600 sub/out; ln -s sub/out link");
  Output::to_file(scratch.path("link")) << std::string(1 << 20, 'x');
  CHECK(scratch.run("ls -A sub; cat link") == "out\nold");

  Output output = Output::to_file(scratch.path("link"));
  output << "new " << -12 << '!';
  output.commit();
  CHECK(scratch.run("ls -A sub; stat -c %a sub/out; readlink link; cat link") == "out\n600\nsub/out\nnew -12!");
}

TEST_CASE("a full disk is an error") {
  Output output = Output::to_file("/dev/full");
  output << "text";
  CHECK_THROWS_WITH(output.commit(), "/dev/full: cannot write: No space left on device");
}

TEST_CASE("names are escaped for each kind of output") {
  CHECK(printable("\u202ea\u061c\u2028…") == R"(\x{202e}a\x{061c}\x{2028}…)");
  CHECK(printable("a\n\x1b[1m\xff\xc2\x9bé") == "a\\x0a\\x1b[1m\xef\xbf\xbd\\x9bé");
  CHECK(json_string("f<T>\"\\\n</script>") == R"("f<T>\"\\\u000a\u003c/script>")");
  CHECK(xml_text("<a b=\"&\">") == "&lt;a b=&quot;&amp;&quot;&gt;");
  CHECK(xml_text("\xef\xbf\xbf") == "\xef\xbf\xbd");
  CHECK(csv_field("=cmd(\"a\",b)") == R"x("'=cmd(""a"",b)")x");
  CHECK(shell_word("it's $x") == R"('it'\''s $x')");
}

}  // namespace
}  // namespace proflens::test
