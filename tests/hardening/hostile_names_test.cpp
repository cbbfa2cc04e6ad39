// hostile_names_test.cpp: every text that a profile can hold stays text, in the output of every command.
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <regex>

#include "builders/locations.h"
#include "builders/scratch.h"
#include "readers/reading.h"
#include "support/escape.h"
#include "writers/export_formats.h"

namespace proflens::test {
namespace {

constexpr const char* hostile =
    "=cmd() </script><img src=x onerror=alert(1)> ]]> <!-- \"'\\ & | ` \x1b[2J \xc2\x9b \xff \r\nfn=forged 7\n\\";

struct HostileProfile : Scratch {
  HostileProfile() {
    save("before", "main;a;b;a 3000\nmain;b 5000\n");
    save("after", "main;a;b;a 9000\nmain;b 5000\n");
  }

  void save(const std::string& name, std::string_view stacks) const {
    Profile profile = draw_stacks(stacks);
    profile.description = {hostile, hostile, hostile, {{hostile, hostile}}};
    profile.metrics.front().name = profile.metrics.front().unit = hostile;
    const ModuleId module = profile.modules.add({hostile, hostile, BinaryStatus::found, hostile, hostile});
    const FileId file = profile.files.add(hostile);
    for (Function& function : profile.functions) function = {hostile + function.name, hostile, module, file, 1};
    for (Location& location : profile.locations) location = {location.function, file, 1};
    const ThreadId thread = profile.threads.add({1, 1, hostile});
    for (Sample& sample : profile.samples) sample.thread = thread;
    profile.findings = {{hostile, Severity::warning, 1, hostile, hostile, hostile, {hostile}, {hostile}}};
    export_profile(profile, export_format_named("snapshot"), {}, path(name));
  }

  // Checks what holds for every kind of output.
  std::string output_of(const std::string& arguments) const {
    const Finished finished = shell(proflens_program() + " " + arguments);
    INFO(arguments << "\n" << finished.err);
    CHECK(finished.status < 2);
    CHECK(contains(finished.out, "cmd()"));
    for (const std::string& text : {finished.out, finished.err}) {
      for (const char* raw : {"\x1b", "\xc2\x9b", "\xff", "\r", "\nfn=forged"}) CHECK_FALSE(contains(text, raw));
    }
    return finished.out;
  }
};

TEST_CASE_METHOD(HostileProfile, "hostile text stays text in every report") {
  for (const std::string command :
       {"report before", "report before --tree", "report before --callers main", "report before --callees main",
        "check before", "cycles before", "info before", "annotate before main", "diff before after"}) {
    INFO(command);
    output_of(command);
    CHECK(nlohmann::json::accept(output_of(command + " --format json")));
    const std::string csv = "\n" + shell(proflens_program() + " " + command + " --format csv").out;
    for (const char* formula : {"\n=", ",=", "\n\"=", ",\"=", "\x1b"}) CHECK_FALSE(contains(csv, formula));
  }
  const std::regex code_or_fence(R"(```text\n[^]*\n```\n|`` .*? ``)");
  CHECK_FALSE(
      contains(std::regex_replace(output_of("diff before after --format markdown"), code_or_fence, ""), "<img"));
}

TEST_CASE_METHOD(HostileProfile, "hostile text stays text in every export") {
  const auto exported = [&](const std::string& format) { return output_of("convert before -o - --to " + format); };
  const auto compared = [&](const std::string& name) {
    run(proflens_program() + " diff before after -o " + name);
    return read_file(path(name));
  };
  for (const char* format : {"speedscope", "firefox"}) CHECK(nlohmann::json::accept(exported(format)));
  for (const std::string& svg : {exported("svg"), compared("diff.svg")}) {
    pugi::xml_document document;
    CHECK(document.load_string(svg.c_str()));
    CHECK(document.select_nodes("//img").empty());
  }
  for (const std::string& page : {exported("html"), compared("diff.html")}) {
    for (const char* markup : {"</script><img", "&gt;<img", "<!-- \\"}) CHECK_FALSE(contains(page, markup));
  }
  write("graph.dot", exported("dot"));
  CHECK(run("dot -Tplain graph.dot | grep -c '^node'") == "3\n");
  CHECK(std::ranges::count(compared("diff.folded"), '\n') == 2);
  for (const std::string format : {"callgrind", "folded"}) {
    INFO(format);
    const Profile again = read_bytes(exported(format));
    CHECK(again.functions.size() == 3);
    CHECK(again.metrics.front().total == 8000);
  }
  CHECK(self_of(read_bytes(run(proflens_program() + " convert before -o - --to pprof"))).size() == 2);
}

}  // namespace
}  // namespace proflens::test
