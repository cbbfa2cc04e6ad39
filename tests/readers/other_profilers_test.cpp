// other_profilers_test.cpp: the files of pprof, gperftools, OProfile and Xdebug.
#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>
#include <sstream>

#include "binary/binary_finder.h"
#include "builders/locations.h"
#include "builders/scratch.h"
#include "readers/reading.h"

using namespace proflens;
using namespace proflens::test;

namespace {

using Fields = std::initializer_list<std::pair<std::uint32_t, std::uint64_t>>;

std::string message(Fields fields) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (const auto& [tag, value] : fields) writer.add_uint64(tag, value);
  return bytes;
}

std::string nested(std::uint32_t tag, const std::string& contents) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_bytes(tag, contents);
  return bytes;
}

std::string strings(std::initializer_list<std::string> texts) {
  std::string bytes;
  for (const std::string& text : texts) bytes += nested(6, text);
  return bytes;
}

// With the numbers of profile.proto written out, and not taken from the reader.
const std::string pprof_file =
    nested(1, message({{1, 1}, {2, 2}})) + nested(1, message({{1, 3}, {2, 4}})) +
    nested(2, message({{1, 9}, {1, 5}, {2, 2}, {2, 200}}) + nested(3, message({{1, 10}, {3, 77}}))) +
    nested(2, nested(1, "\x05") + nested(2, "\x01\x64")) + nested(3, message({{1, 1}, {5, 5}})) +
    nested(4, message({{1, 5}, {2, 1}}) + nested(4, message({{1, 1}, {2, 10}}))) +
    nested(4,
           message({{1, 9}, {2, 1}}) + nested(4, message({{1, 3}, {2, 30}})) + nested(4, message({{1, 2}, {2, 20}}))) +
    nested(5, message({{1, 1}, {2, 6}, {4, 9}})) + nested(5, message({{1, 2}, {2, 7}, {3, 7}})) +
    nested(5, message({{1, 3}, {2, 8}})) +
    strings({"", "samples", "count", "cpu", "nanoseconds", "/opt/app", "main", "_Z3runv", "small", "a.c", "tid"});

std::uint64_t address_of(const std::string& program, std::string_view function) {
  return BinaryFinder({}, program).open(program)->addresses_of(function).at(0).value;
}

const std::string opreport = R"(<?xml version="1.0" ?>
<profile schemaversion="3.0" cputype="arm" title="opreport -X -c">
<setup><eventsetup id="0" eventname="CYCLES" setupcount="1000"/><eventsetup id="1" eventname="MISSES" setupcount="50"/></setup>
<classes><class name="c0" cpu="0" event="0"/><class name="c1" cpu="1" event="0"/><class name="c2" cpu="0" event="1"/></classes>
<binary name="/opt/app"><count class="c0">999</count>
<symbol idref="0" detaillo="0" detailhi="0">
<callees><module name="/lib/libm.so"><symbol idref="1"><count class="c0">30</count></symbol></module>
<symbol idref="0" self="true"><count class="c0">10</count></symbol></callees>
<count class="c0">10</count></symbol>
<module name="/lib/libm.so"><symbol idref="1">
<callers><symbol idref="0"><count class="c0">30</count></symbol></callers>
<count class="c0">20</count><count class="c1">10</count><count class="c2">4</count></symbol></module>
</binary>
<symboltable><symboldata id="0" name="main" file="a.c" line="3"/><symboldata id="1" name="café&lt;int&gt;"/></symboltable>
<detailtable><symboldetails id="0"><detaildata id="0" line="8"><count class="c0">6</count></detaildata></symboldetails></detailtable>
</profile>
)";

}  // namespace

TEST_CASE("pprof gives its default type first, with inline frames and threads") {
  const Profile profile = read_bytes(pprof_file);
  CHECK(profile.metrics.front() == Metric{.name = "cpu", .unit = "ns", .total = 300, .samples = 2});
  CHECK(stacks_of(profile) == Stacks{{"main", 100}, {"main;run();small", 200}});
  CHECK(stacks_of(profile, MetricId(1)) == Stacks{{"main", 1}, {"main;run();small", 2}});
  CHECK(profile.stacks.label(profile.samples.front().stack).inlined());
  CHECK(profile.threads.front().tid == 77);
  CHECK(profile.module_path(profile.functions.front().module) == "/opt/app");
  CHECK(stacks_of(read_bytes(pprof_file, {.inlines = false, .demangle = false})) ==
        Stacks{{"main", 100}, {"main;_Z3runv", 200}});
  CHECK(read_bytes(pprof_file + message({{14, 1}})).metrics.front().name == "samples");
}

TEST_CASE("a pprof file cut anywhere is refused") {
  for (std::size_t size = 0; size < pprof_file.size(); ++size)
    CHECK_THROWS_AS(read_bytes(pprof_file.substr(0, size)), Error);
}

TEST_CASE("a pprof file of bare addresses is named from its binary") {
  const std::string program = testdata("gmon/known_calls-arm");
  const std::string file = nested(1, message({{1, 1}})) + nested(2, message({{1, 1}, {2, 5}})) +
                           nested(3, message({{1, 1}, {2, 0x400000}, {3, 0x401000}, {5, 2}})) +
                           nested(4, message({{1, 1}, {2, 1}, {3, 0x400002 + address_of(program, "leaf")}})) +
                           strings({"", "samples", program});
  CHECK(stacks_of(read_bytes(file)) == Stacks{{"leaf", 5}});
}

TEST_CASE("two processes of a pprof file can have different code at one address") {
  std::string file = nested(1, message({{1, 1}}));
  for (const std::uint64_t id : {1, 2}) {
    file += nested(2, message({{1, id}, {2, 5 * id}})) +
            nested(3, message({{1, id}, {2, 0x400000}, {3, 0x401000}, {5, 1 + id}})) +
            nested(4, message({{1, id}, {2, id}, {3, 0x400010}}));
  }
  const Profile profile = read_bytes(file + strings({"", "samples", "/opt/first", "/opt/second"}));
  Figures by_module;
  for (const Sample& sample : profile.samples) {
    const ModuleId module = profile.functions[profile.function_of(sample.stack)].module;
    by_module[std::string(profile.module_path(module))] += sample.weight;
  }
  CHECK(by_module == Figures{{"/opt/first", 5}, {"/opt/second", 10}});
}

TEST_CASE("a gperftools profile is read in each slot size and byte order") {
  const std::string program = testdata("gmon/known_calls-x86_64");
  const std::size_t slot = GENERATE(4, 8);
  ByteWriter file{GENERATE(std::endian::little, std::endian::big)};
  const std::uint64_t leaf = 0x400000 + address_of(program, "leaf");
  file.put(slot, {0, 4, 0, 1000, 0, 0}).put(slot, {70, 1, leaf}).put(slot, {30, 2, leaf, leaf});
  const Profile unfinished = read_bytes(file.bytes);
  CHECK(contains(required_finding(unfinished, "unfinished-file").fix, "normal exit"));
  CHECK(unfinished.metrics.front().total == 100'000'000);

  file.put(slot, {0, 1, 0}).bytes += "not a mapping\n00401000-00402000 r-xp 00001000 00:00 12    " + program + "\n";
  const Profile profile = read_bytes(file.bytes);
  CHECK(self_of(profile) == Figures{{"leaf", 100'000'000}});
  CHECK(stacks_of(profile).size() == 1);
  CHECK(profile.metrics.front().samples == 100);
}

TEST_CASE("a program linked with libprofiler agrees with google-pprof") {
  const Scratch scratch;
  scratch.write("main.c", R"(#include <time.h>
    #include <unistd.h>
    volatile long sink;
    void heavy(void) { for (int i = 0; i < 3000000; i++) sink += i; }
    void light(void) { for (int i = 0; i < 1000000; i++) sink += i; }
    void both(void) { heavy(); light(); }
    int main(int argc, char** argv) { if (argc > 1) _exit(0); while (clock() < 400000) both(); })");
  scratch.run(
      "gcc -fomit-frame-pointer main.c -o app -Wl,--no-as-needed -lprofiler && CPUPROFILE=cpu.prof "
      "CPUPROFILE_FREQUENCY=250 ./app");
  const Profile profile = load_profile(scratch.path("cpu.prof"));
  CHECK(codes_of(profile, Severity::warning, "few-samples").empty());
  CHECK_FALSE(inclusive_of(profile).contains("[missing frames]"));
  std::istringstream rows(
      scratch.run("google-pprof --text app cpu.prof | awk '$6 ~ /^(heavy|light|both|main)$/ { print $1, $4, $6 }'"));
  int compared = 0;
  Cost self = 0;
  Cost inclusive = 0;
  for (std::string name; rows >> self >> inclusive >> name; ++compared) {
    CHECK(self_of(profile)[name] == self * 4'000'000);
    CHECK(inclusive_of(profile)[name] == inclusive * 4'000'000);
  }
  CHECK(compared >= 3);

  scratch.run("CPUPROFILE=empty.prof ./app quit");
  CHECK(contains(scratch.proflens({"report", "empty.prof"}).err, "normal exit"));
}

TEST_CASE("OProfile's XML gives each symbol's own counts, and each arc once") {
  std::vector<std::string> forms = saved_forms_of(opreport);
  forms.push_back(opreport);
  for (const std::string& form : forms) {
    const Profile profile = read_bytes(form);
    CHECK(self_of(profile) == Figures{{"main", 10}, {"café<int>", 30}});
    CHECK(inclusive_of(profile)["main"] == 40);
    CHECK(profile.metrics.back() == Metric{.name = "MISSES", .unit = "samples", .total = 4, .samples = 4});
    REQUIRE(profile.graph.arcs.size() == 1);
    CHECK(profile.graph.arc_costs.row(0)[0] == 30);
    CHECK_FALSE(profile.graph.has_call_counts);
    CHECK(profile.locations[profile.graph.self_locations.front()].line == 8);
    CHECK(profile.module_path(profile.functions.back().module) == "/lib/libm.so");
  }
  CHECK(contains(error_of(opreport.substr(0, opreport.find("</binary>"))), "the XML is cut or damaged"));
  CHECK(contains(error_of(replaced(opreport, ">20<", ">many<")), "line 12: "));
}

TEST_CASE("OProfile and Java profiles can be read without lines") {
  ByteWriter java;
  java.put(8, {0, 3, 1, 1000, 0}).put(8, {70, 1, 3}).put(8, {30, 1, 4}).put(8, {0, 1, 0});
  java.bytes += "0x3 App.run (App.java:12)\n0x4 App.run (App.java:13)\n";
  const auto has_lines = [](const Profile& profile) {
    return std::ranges::any_of(profile.locations, [](const Location& location) { return location.line != 0; }) ||
           std::ranges::any_of(profile.functions, [](const Function& function) { return function.line != 0; });
  };
  for (const std::string& file : {opreport, java.bytes}) {
    const Profile full = read_bytes(file);
    const Profile bare = read_bytes(file, {.lines = false});
    CHECK(has_lines(full));
    CHECK_FALSE(has_lines(bare));
    CHECK(self_of(bare) == self_of(full));
    CHECK(inclusive_of(bare) == inclusive_of(full));
  }
}

TEST_CASE("Xdebug's own file has the script's calls") {
  const Profile profile = load_profile(testdata("xdebug/calls.cachegrind"));
  CHECK(calls_of(profile) == Figures{{"fibonacci", 15}, {"Greeter->greet", 3}, {"php::str_repeat", 3}});
  CHECK(profile.metrics.front().unit == "10ns");
  CHECK(inclusive_of(profile)["{main}"] == profile.metrics.front().total);
  CHECK(profile.findings.empty());
}
