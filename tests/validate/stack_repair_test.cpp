// stack_repair_test.cpp: repair shows no call that the source does not have, and raises no false alarm.
#include "analysis/function_costs.h"
#include "analysis/selection.h"
#include "builders/catch.h"
#include "builders/locations.h"
#include "builders/sampled_program.h"
#include "readers/load_profile.h"
#include "support/text.h"

namespace proflens::test {
namespace {

std::map<std::string, Cost> self_costs(const Profile& profile) {
  std::map<std::string, Cost> costs;
  for (const Sample& sample : profile.samples)
    costs[profile.functions[profile.function_of(sample.stack)].name] += sample.weight;
  return costs;
}

Cost cost_with(const Profile& profile, std::string_view frames) {
  Cost sum = 0;
  for (const auto& [stack, cost] : stacks_of(profile)) sum += contains(stack, frames) ? cost : 0;
  return sum;
}

TEST_CASE("a TCP function in a crypto driver's path is dropped, and the driver is blamed") {
  const Profile repaired = load_profile(testdata("stacks/crypto_tcp.data"));
  const Profile recorded = select(repaired, {.repaired = false});
  CHECK(cost_with(recorded, "tcp_send_ack;aes_round") > recorded.metrics.front().total / 2);
  CHECK(cost_with(repaired, "[missing frames];aes_round") == cost_with(repaired, "aes_round"));
  CHECK(self_costs(repaired) == self_costs(recorded));
  REQUIRE(alarms_of(repaired) == "no-frame-pointers");
  const Finding& finding = *finding_of(repaired, "no-frame-pointers");
  CHECK(finding.share > 0.9);
  CHECK(contains(finding.message, "crypto_tcp"));
  CHECK(finding.functions == std::vector<std::string>{"crypto_encrypt"});
  CHECK(contains(finding.example, "tcp_send_ack"));
  CHECK(contains(finding.fix, "-fno-omit-frame-pointer"));
}

TEST_CASE("callers that prologues and leaf functions hide are restored, with no alarm") {
  const auto [machine, mode] = GENERATE(table<const char*, const char*>(
      {{"x86_64", "own"}, {"x86_64", "coroutine"}, {"i686", "own"}, {"aarch64", "own"}}));
  INFO(machine << " " << mode);
  const SampledProgram program(machine_named(machine), "-fno-omit-frame-pointer", mode);
  const Profile profile = load_bytes(program.with_frame_pointers().file());
  const StackScore score = score_against_source(profile);
  INFO(score.worst);
  CHECK(score.with_false_call < 0.002);
  CHECK(score.whole > 0.8);

  const Finding* finding = finding_of(profile, "no-frame-pointers");
  INFO((finding ? finding->example : ""));
  CHECK(alarms_of(profile).empty());
  const Profile recorded = load_bytes(program.with_frame_pointers().file(), {.repair = false});
  CHECK(score_against_source(recorded).with_false_call > 0.05);
  CHECK(self_costs(profile) == self_costs(recorded));
  CHECK(stacks_of(select(profile, {.repaired = false})) == stacks_of(recorded));
}

TEST_CASE("code that has frame pointers but no unwind rules raises no alarm") {
  const SampledProgram program(machine_named("x86_64"), "-O0 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer ",
                               "own");
  const Profile profile = load_bytes(program.with_frame_pointers().file());
  CHECK(alarms_of(profile).empty());
  CHECK(cost_with(profile, "main;own_code") >= 0.99 * static_cast<double>(profile.metrics.front().total));
}

TEST_CASE("code without frame pointers gives a warning and no false call") {
  const auto [machine, flags, mode] =
      GENERATE(table<const char*, const char*, const char*>({{"x86_64", "-fomit-frame-pointer", "own"},
                                                             {"x86_64", "-fno-omit-frame-pointer", "library"},
                                                             {"x86_64", "-fno-omit-frame-pointer", "signal"},
                                                             {"aarch64", "-fomit-frame-pointer", "own"}}));
  INFO(machine << " " << flags << " " << mode);
  const SampledProgram program(machine_named(machine), flags, mode);
  const Profile profile = load_bytes(program.with_frame_pointers().file());
  const StackScore score = score_against_source(profile);
  INFO(score.worst);
  CHECK(score.with_false_call < 0.002);

  CHECK(contains(alarms_of(profile), "no-frame-pointers"));
}

TEST_CASE("stitching crosses a frame that is larger than the dump, by the call in the binary") {
  const SampledProgram program(machine_named("x86_64"), "", "own");
  const std::string file = program.with_dumps(512).file();
  const Cost cut = cost_with(load_bytes(file), "[truncated];large_frame");
  REQUIRE(cut > 0);
  const Profile stitched = load_bytes(file, {.stitch = true});
  CHECK(cost_with(stitched, "[truncated];large_frame") <= cut / 10);
  CHECK(score_against_source(stitched).with_false_call == 0);
}

TEST_CASE("cut stacks hang under [truncated], and stitching joins them as a marked guess") {
  const SampledProgram program(machine_named("x86_64"), "", "own");
  const std::string file = program.with_dumps(720).file();
  const Profile cut = load_bytes(file);
  REQUIRE(alarms_of(cut) == "truncated-stacks");
  const Finding& finding = *finding_of(cut, "truncated-stacks");
  CHECK(finding.share == Approx(static_cast<double>(cost_with(cut, "[truncated];")) / cut.metrics.front().total));
  CHECK(score_against_source(cut).whole == Approx(1 - finding.share));
  const std::uint32_t suggested = std::stoi(finding.fix.substr(finding.fix.find("--call-graph dwarf,") + 19));
  CHECK(suggested <= 4096);
  CHECK(alarms_of(load_bytes(program.with_dumps(suggested).file())).empty());

  const Profile stitched = load_bytes(file, {.stitch = true});
  CHECK(score_against_source(stitched).whole > 0.99);
  CHECK(self_costs(stitched) == self_costs(cut));
  Cost guessed = 0;
  std::vector<Frame> frames;
  for (const Sample& sample : stitched.samples) {
    stitched.stacks.path_to(sample.stack, frames);
    guessed += frames.front().origin() == Origin::guessed ? sample.weight : 0;
  }
  CHECK(guessed >= cost_with(cut, "[truncated];") * 0.99);
}

TEST_CASE("the kernel's depth limit is named") {
  const SampledProgram program(machine_named("x86_64"), "-fno-omit-frame-pointer", "own");
  const Profile profile = load_bytes(program.with_frame_pointers(7).file());
  REQUIRE(alarms_of(profile) == "truncated-stacks");
  CHECK(contains(finding_of(profile, "truncated-stacks")->fix, "perf_event_max_stack"));
  CHECK(score_against_source(profile).with_false_call == 0);
}

TEST_CASE("a rebuilt binary is caught, with a build-id or without") {
  const SampledProgram program(machine_named("x86_64"), "-fno-omit-frame-pointer", "own");
  PerfFile file = program.with_frame_pointers();
  const Profile sound = load_bytes(file.file());
  const Module& module = *std::ranges::find(sound.modules, true, &Module::is_main);
  if (GENERATE(true, false)) {
    file.build_ids[module.path] = module.build_id;
    CHECK(alarms_of(load_bytes(file.file())).empty());
  }
  program.rebuild("-fno-omit-frame-pointer -include " + testdata("stacks/added_function.h"));
  const Profile changed = load_bytes(file.file());
  CHECK(contains(alarms_of(changed), "wrong-binary"));
  CHECK(cost_with(changed, "own_code") == 0);
  CHECK(changed.metrics.front().total == sound.metrics.front().total);
}

}  // namespace
}  // namespace proflens::test
