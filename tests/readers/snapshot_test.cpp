// snapshot_test.cpp: a snapshot keeps everything, is refused when damaged, and version 1 opens for ever.
#include "writers/snapshot_writer.h"

#include "analysis/function_costs.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/locations.h"
#include "model/invariants.h"
#include "readers/load_profile.h"
#include "readers/snapshot/snapshot_format.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens::test {
namespace {

std::string snapshot_of(const Profile& profile) {
  std::string bytes;
  Output out = Output::to_string(bytes);
  write_snapshot(profile, {}, out);
  out.commit();
  return bytes;
}

Profile opened(std::string bytes, const LoadOptions& options = {}) {
  return load_profile(Input::from_memory(std::move(bytes), "saved"), options);
}

std::string refusal_of(std::string bytes) {
  try {
    static_cast<void>(opened(std::move(bytes)));
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

// Every field has a value other than its default.
Profile full_profile() {
  Profile profile{.description = {"perf.data", "a.data", "./app --fast", {{"host", "box"}}},
                  .has_timeline = true,
                  .clock_origin = UINT64_MAX - 5};
  const MetricId time = profile.metrics.add({.name = "cpu-clock", .unit = "ns", .samples = 0});
  const MetricId bytes = profile.metrics.add({.name = "heap", .unit = "bytes", .decimals = 2, .exact = true});
  const ModuleId app = profile.modules.add({"/app", "ab12", BinaryStatus::stripped, "/copy/app", "/app.debug", true});
  const FileId file = profile.files.add("caf\xe9.cpp");
  const auto frame_of = [&](const std::string& name, const std::string& mangled, Origin origin, bool inlined) {
    const FunctionId function = profile.functions.add({name, mangled, app, file, 3});
    return Frame(profile.locations.add({function, file, 7}), origin, inlined);
  };
  const StackId main = profile.stacks.child({}, frame_of("main", "", Origin::guessed, false));
  const Frame parse = frame_of("parse()", "_Z5parsev", Origin::unwound, false);
  const StackId lex =
      profile.stacks.child(profile.stacks.child(main, parse), frame_of("lex", "", Origin::repaired, true));
  const ThreadId thread = profile.threads.add({-1, 42, "worker"});
  profile.samples = {{1000, 5, lex, profile.stacks.child({}, parse), thread, time, 3, 2},
                     {-(Cost{1} << 62), UINT64_MAX, main, {}, {}, bytes}};
  profile.findings = {{"lost-samples", Severity::warning, 0.25, "Lost.", "Wait.", "main", {"/app"}, {"lex"}, time}};
  check_and_total(profile);
  return profile;
}

TEST_CASE("a snapshot keeps every field") {
  const Profile original = full_profile();
  const Profile copy = opened(snapshot_of(original));
  CHECK(copy.description ==
        Description{"snapshot",
                    "saved",
                    "./app --fast",
                    {{"host", "box"}, {"original format", "perf.data"}, {"original file", "a.data"}}});
  CHECK(opened(snapshot_of(copy)).description == copy.description);
  CHECK((copy.metrics == original.metrics && copy.modules == original.modules && copy.files == original.files));
  CHECK((copy.functions == original.functions && copy.locations == original.locations &&
         copy.threads == original.threads));
  CHECK((copy.samples == original.samples && copy.findings == original.findings));
  CHECK((copy.has_timeline && copy.clock_origin == original.clock_origin));
  REQUIRE(copy.stacks.size() == original.stacks.size());
  for (const StackId stack : copy.stacks.ids()) {
    CHECK((copy.stacks.parent(stack) == original.stacks.parent(stack) &&
           copy.stacks.label(stack) == original.stacks.label(stack)));
  }
}

TEST_CASE("a snapshot of arcs stays one of arcs") {
  Profile original = draw_arcs("main 1\nf 10\nmain>f 3 10\nf>f 2 4");
  original.graph.costs_are_estimated = true;
  original.graph.known_functions = {id_of(original, "f")};
  original.graph.known_inclusive = CostMatrix(1, 1);
  original.graph.known_inclusive.row(0)[0] = 10;
  const Profile copy = opened(snapshot_of(original));
  CHECK_FALSE(copy.has_stacks);
  CHECK(copy.graph == original.graph);
}

TEST_CASE("the options for less detail apply to a snapshot") {
  const std::string bytes = snapshot_of(full_profile());
  CHECK(stacks_of(opened(bytes)) == Stacks{{"main;parse();lex", 1000}});
  CHECK(stacks_of(opened(bytes, {.inlines = false})) == Stacks{{"main;parse()", 1000}});
  CHECK(stacks_of(opened(bytes, {.demangle = false})) == Stacks{{"main;_Z5parsev;lex", 1000}});
  CHECK(stacks_of(opened(bytes, {.repair = false})) == Stacks{{"parse()", 1000}});
  const Profile bare = opened(bytes, {.inlines = false, .lines = false});
  CHECK(bare.files.empty());
  for (const Location& location : bare.locations) CHECK(location.line == 0);
}

TEST_CASE("data that compresses without limit still opens") {
  Profile uniform = draw_stacks("main 1");
  uniform.samples.resize(100'000, uniform.samples.front());
  CHECK(opened(snapshot_of(uniform)).metrics.front().total == 100'000);
}

TEST_CASE("every cut and every changed byte of a snapshot is refused") {
  const std::string bytes = snapshot_of(full_profile());
  for (std::size_t at = snapshot::magic.size(); at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 0x10;
    CHECK(refusal_of(changed).starts_with("saved: offset "));
    CHECK(refusal_of(bytes.substr(0, at)).starts_with("saved: offset "));
  }
  CHECK(contains(refusal_of(bytes + bytes), "merge"));
}

TEST_CASE("a snapshot whose checksum is right but whose ids are not is refused") {
  Profile lying = full_profile();
  lying.locations.front().function = FunctionId(99);
  CHECK(contains(refusal_of(snapshot_of(lying)), "no such function"));
  CHECK_THROWS_AS(opened(snapshot_of(lying), {.inlines = false}), Error);
}

// The expected figures are those of perf script and callgrind_annotate on the recordings that these were made from.
TEST_CASE("the version 1 snapshot of a perf recording opens") {
  const std::string path = testdata("snapshot/perf-v1.snapshot");
  const Profile profile = load_profile(path);
  CHECK(profile.metrics.front() == Metric{.name = "cpu-clock:u", .unit = "ns", .total = 85'000'000, .samples = 85});
  const std::string leaf = "demo::hash(long);demo::mix(unsigned long)";
  const std::string descend = "demo::descend(int);";
  CHECK(stacks_of(profile) == Stacks{{"[missing frames];" + leaf, 57'000'000},
                                     {"_start;" + descend + leaf, 9'000'000},
                                     {"_start;" + descend + descend + leaf, 10'000'000},
                                     {"_start;" + descend + descend + descend + leaf, 9'000'000}});
  CHECK(stacks_of(load_profile(path, {.inlines = false, .demangle = false, .repair = false}))
            .at("[unknown];_ZN4demo4hashEl") == 57'000'000);

  const Sample& last = profile.samples.back();
  CHECK(profile.clock_origin + last.time == 3321'096'494'108);
  CHECK(last.cpu == 1);
  CHECK(profile.threads[last.thread] == Thread{15631, 15631, "demo"});
  const Location& sampled = profile.locations[profile.stacks.label(last.stack).location()];
  CHECK(profile.file_name(sampled.file) == "demo.cpp");
  CHECK(sampled.line == 8);
  CHECK(findings_for(profile, MetricId(0)).at(0).code == "no-frame-pointers");
}

TEST_CASE("the version 1 snapshot of a callgrind file opens") {
  const Profile profile = load_profile(testdata("snapshot/callgrind-v1.snapshot"));
  CHECK(profile.metrics.front() == Metric{.name = "Ir", .exact = true, .total = 541'080'078});
  const FunctionCost hash = function_costs(profile, MetricId(0)).of[id_of(profile, "demo::hash(long)")];
  CHECK(hash.self == 541'080'024);
  CHECK(hash.calls == 4);
}

TEST_CASE("a newer snapshot gets a clear refusal") {
  std::string bytes = snapshot_of(full_profile());
  bytes[snapshot::magic.size()] = 2;
  CHECK(contains(refusal_of(bytes), "version 2"));
  CHECK(contains(refusal_of(bytes), "newer proflens"));
}

}  // namespace
}  // namespace proflens::test
