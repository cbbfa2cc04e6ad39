// locations.h: where tests find the program, the fixtures and the public samples.
#pragma once

#include <optional>
#include <string>

namespace proflens::test {

[[nodiscard]] std::string proflens_program();
// A file of the source tree, or of its testdata/.
[[nodiscard]] std::string source_file(const std::string& relative);
[[nodiscard]] std::string testdata(const std::string& relative);
// A file under $PROFLENS_SAMPLES. If that is unset, says that the test is skipped.
[[nodiscard]] std::optional<std::string> public_sample(const std::string& relative);

}  // namespace proflens::test
