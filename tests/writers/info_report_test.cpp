// info_report_test.cpp: what `info` prints.
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "support/text.h"
#include "writers/reports.h"

namespace proflens::test {

TEST_CASE("info's JSON has the findings of the chosen event") {
  Profile profile = draw_stacks("main 5");
  const MetricId faults = profile.metrics.add({.name = "faults"});
  profile.findings.push_back({.code = "of-faults", .metric = faults});
  const bool is_chosen = GENERATE(false, true);
  std::string text;
  Output out = Output::to_string(text);
  write_info(profile, ReportFormat::json, out, is_chosen ? faults : MetricId());
  out.commit();
  CHECK(contains(text, "of-faults") == is_chosen);
}

}  // namespace proflens::test
