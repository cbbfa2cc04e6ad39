// samples_test.cpp: every public sample has the totals that independent tools found in it.
#include <filesystem>
#include <map>
#include <sstream>

#include "analysis/function_costs.h"
#include "builders/catch.h"
#include "builders/locations.h"
#include "builders/scratch.h"
#include "readers/load_profile.h"

using namespace proflens;

namespace {

struct Expected {
  std::string event;
  std::string samples;
  std::string total;
};

std::map<std::string, std::vector<Expected>> expected_by_file(const std::string& table) {
  std::map<std::string, std::vector<Expected>> rows;
  std::istringstream lines(test::read_file(table));
  std::string file;
  std::string source;
  for (Expected row; lines >> file >> row.event >> row.samples >> row.total >> source;) rows[file].push_back(row);
  return rows;
}

// perf makes up modifiers for an event that has no stored name, so an exact name is only preferred.
const Metric& metric_named(const Profile& profile, const std::string& name) {
  const auto stem = [](const std::string& event) { return event.substr(0, event.rfind(':')); };
  auto found = std::ranges::find(profile.metrics, name, &Metric::name);
  if (found == profile.metrics.end()) {
    found =
        std::ranges::find_if(profile.metrics, [&](const Metric& metric) { return stem(metric.name) == stem(name); });
  }
  REQUIRE(found != profile.metrics.end());
  return *found;
}

std::uint64_t calls_in(const Profile& profile) {
  std::uint64_t calls = 0;
  for (const Arc& arc : profile.graph.arcs) calls += arc.calls;
  return calls;
}

void check_row(const std::string& folder, const Profile& profile, const Expected& row) {
  INFO(row.event);
  const Metric& first = profile.metrics.front();
  // The table counts the ticks of these two, each of which is 10 ms in every sample.
  if (folder == "gmon" && row.event == "calls") {
    CHECK(calls_in(profile) == std::stoull(row.total));
  } else if (folder == "gmon" || folder == "gperftools") {
    CHECK(first.samples == std::stoull(row.total));
    CHECK(first.total == std::stoll(row.total) * 10'000'000);
  } else {
    const Metric& metric = row.event == "-" ? first : metric_named(profile, row.event);
    CHECK(plain_cost(metric.total, metric) == row.total);
    if (row.samples != "-") CHECK(metric.samples == std::stoull(row.samples));
  }
}

void check_sums(const Profile& profile) {
  for (const MetricId metric : profile.metrics.ids()) {
    INFO(profile.metrics[metric].name);
    const FunctionCosts costs = function_costs(profile, metric);
    const Cost total = profile.metrics[metric].total;
    Cost sum = 0;
    bool has_negative = false;
    bool is_bounded = true;
    for (const FunctionCost& cost : costs.of) {
      sum += cost.self;
      has_negative |= cost.self < 0;
      is_bounded &= cost.self <= cost.inclusive && cost.inclusive <= total;
    }
    CHECK(sum == total);
    CHECK((is_bounded || has_negative));
  }
}

void check_folder(const std::string& folder) {
  const auto table = test::public_sample("EXPECTED.tsv");
  if (!table) return;
  auto expected = expected_by_file(*table);
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(*test::public_sample(folder))) {
    const std::string name = folder + "/" + file.path().filename().string();
    INFO(name);
    const Profile profile = load_profile(file.path().string());
    for (const Expected& row : expected[name]) check_row(folder, profile, row);
    check_sums(profile);
    // Time off the CPU is worked out from context switches, which are no samples.
    const auto with_cost = std::ranges::count_if(
        profile.metrics, [](const Metric& metric) { return metric.total != 0 && metric.name != "off-cpu"; });
    CHECK(static_cast<std::size_t>(with_cost) <= expected[name].size());
    ++files;
  }
  CHECK(files > 0);
}

}  // namespace

TEST_CASE("the public callgrind files have their totals") { check_folder("callgrind"); }
TEST_CASE("the public folded files have their totals") { check_folder("folded"); }
TEST_CASE("the public gmon.out files have their totals") { check_folder("gmon"); }
TEST_CASE("the public gperftools files have their totals") { check_folder("gperftools"); }
TEST_CASE("the public OProfile files have their totals") { check_folder("oprofile"); }
TEST_CASE("the public perf.data files have their totals") { check_folder("perf"); }
TEST_CASE("the public perf script files have their totals") { check_folder("perf-script"); }
TEST_CASE("the public pprof files have their totals") { check_folder("pprof"); }
