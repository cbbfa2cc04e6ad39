// exports_test.cpp: the pprof, speedscope and Firefox Profiler files hold the stacks that went in.
#include <nlohmann/json.hpp>

#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/scratch.h"
#include "model/invariants.h"
#include "readers/load_profile.h"
#include "support/error.h"
#include "support/random.h"
#include "support/text.h"
#include "writers/export_formats.h"

namespace proflens::test {
namespace {

using nlohmann::json;

std::string exported(const Profile& profile, std::string_view format) {
  const Scratch scratch;
  export_profile(profile, export_format_named(format), {}, scratch.path("out"));
  return read_file(scratch.path("out"));
}

Profile from_pprof(const Profile& profile) {
  return load_profile(Input::from_memory(exported(profile, "pprof"), "pprof"));
}

Stacks speedscope_stacks(const json& file, std::size_t event) {
  Stacks stacks;
  const json& profile = file["profiles"].at(event);
  for (std::size_t sample = 0; sample < profile["samples"].size(); ++sample) {
    std::string path;
    for (const std::size_t frame : profile["samples"][sample]) {
      path += (path.empty() ? "" : ";") + file["shared"]["frames"].at(frame)["name"].get<std::string>();
    }
    stacks[path] += profile["weights"].at(sample).get<Cost>();
  }
  return stacks;
}

Stacks firefox_stacks(const json& file, double unit) {
  Stacks stacks;
  for (const json& thread : file["threads"]) {
    for (const char* name : {"samples", "stackTable", "frameTable", "funcTable", "resourceTable"}) {
      for (const json& column : thread[name]) CHECK((!column.is_array() || column.size() == thread[name]["length"]));
    }
    const auto cell = [&](const char* table, const char* column, std::size_t row) {
      return thread[table][column].at(row);
    };
    for (std::size_t sample = 0; sample < thread["samples"]["length"]; ++sample) {
      std::string path;
      for (json stack = cell("samples", "stack", sample); !stack.is_null();
           stack = cell("stackTable", "prefix", stack)) {
        const std::size_t name =
            cell("funcTable", "name", cell("frameTable", "func", cell("stackTable", "frame", stack)));
        path.insert(0, thread["stringArray"].at(name).get<std::string>() + (path.empty() ? "" : ";"));
      }
      stacks[path] += std::llround(cell("samples", "weight", sample).get<double>() * unit);
    }
  }
  return stacks;
}

// Two events and three threads, with recursion, inlined frames, and more functions than one byte can number.
Profile random_profile() {
  Random random;
  Profile profile{.has_timeline = true};
  profile.metrics.add({.name = "cpu-clock", .unit = "ns", .samples = 0});
  profile.metrics.add({.name = "faults", .samples = 0});
  const ModuleId module = profile.modules.add({"/opt/app", "ab12"});
  const FileId file = profile.files.add("app.cpp");
  for (std::uint32_t number = 0; number < 200; ++number) {
    profile.locations.add(
        {profile.functions.add({"f<\"\xc3\xa9\\" + std::to_string(number) + ">(int)", "", module, file}), file,
         number});
  }
  for (const int tid : {7, 8, 7}) profile.threads.add({7, tid, "thread " + std::to_string(profile.threads.size())});
  for (std::uint32_t sample = 0; sample < 300; ++sample) {
    StackId stack;
    for (std::uint32_t depth = 0, frames = 1 + random.next32() % 8; depth < frames; ++depth) {
      const LocationId location(random.next32() % (depth < 3 ? 2 : 200));
      stack = profile.stacks.child(stack, Frame(location, Origin::recorded, depth > 0 && random.next32() % 3 == 0));
    }
    profile.samples.push_back(
        {1 + random.next32() % 2'000'000, sample * 1000, stack, {}, ThreadId(sample % 3), MetricId(sample % 2)});
  }
  check_and_total(profile);
  return profile;
}

TEST_CASE("pprof keeps the stacks of every event, the inlining and the threads") {
  const Profile original = random_profile();
  const Profile copy = from_pprof(original);
  for (const MetricId metric : original.metrics.ids()) {
    CHECK(copy.metrics[metric].name == original.metrics[metric].name);
    CHECK(copy.metrics[metric].unit == original.metrics[metric].unit);
    Stacks stacks = stacks_of(copy, metric);
    std::erase_if(stacks, [](const auto& entry) { return entry.second == 0; });
    CHECK(stacks == stacks_of(original, metric));
  }
  CHECK(copy.threads.size() == 3);
  CHECK(copy.stacks.size() == original.stacks.size());
}

TEST_CASE("speedscope has one profile for each event") {
  const Profile original = random_profile();
  const json file = json::parse(exported(original, "speedscope"));
  CHECK(file["profiles"][0]["unit"] == "nanoseconds");
  for (const MetricId metric : original.metrics.ids()) {
    CHECK(speedscope_stacks(file, metric.index()) == stacks_of(original, metric));
    CHECK(file["profiles"][metric.index()]["endValue"] == original.metrics[metric].total);
  }
  CHECK_THROWS_AS(exported(draw_stacks("a 5\nb -2"), "speedscope"), Error);
}

TEST_CASE("the Firefox Profiler gets a track for each thread, with times and weights in milliseconds") {
  const Profile original = random_profile();
  const json file = json::parse(exported(original, "firefox"));
  CHECK(firefox_stacks(file, 1e6) == stacks_of(original));
  REQUIRE(file["threads"].size() == 3);
  CHECK(file["threads"][0]["tid"] != file["threads"][2]["tid"]);
  CHECK(file["threads"][0]["samples"]["time"][1] == 0.006);
}

TEST_CASE("stacks from arcs are labelled as estimated in each export") {
  const Profile arcs = draw_arcs("f 10\nmain>f 2");
  CHECK(stacks_of(from_pprof(arcs)) == Stacks{{"[estimated];main;f", 10}});
  CHECK(speedscope_stacks(json::parse(exported(arcs, "speedscope")), 0) == Stacks{{"[estimated];main;f", 10}});
  const json firefox = json::parse(exported(arcs, "firefox"));
  CHECK(contains(firefox["threads"][0]["name"].get<std::string>(), "estimated"));
  CHECK(firefox_stacks(firefox, 1) == Stacks{{"main;f", 10}});
}

TEST_CASE("an empty profile exports") {
  const Profile empty = draw_stacks("");
  CHECK(from_pprof(empty).metrics.front().total == 0);
  CHECK(speedscope_stacks(json::parse(exported(empty, "speedscope")), 0).empty());
  CHECK(json::parse(exported(empty, "firefox"))["threads"].size() == 1);
}

}  // namespace
}  // namespace proflens::test
