#include "readers/reader_findings.h"

#include <fmt/core.h>

#include <cmath>

namespace proflens {

Finding unfinished_file(std::string_view evidence, std::string_view fix, double share) {
  return {.code = "unfinished-file",
          .severity = Severity::warning,
          .share = share,
          .message = fmt::format("The file is incomplete: {}. Only the part before that is shown.", evidence),
          .fix = std::string(fix.empty() ? "Let the profiler finish writing, and copy the whole file." : fix)};
}

Finding skipped_records(std::uint64_t count, std::string_view what, std::string_view example) {
  constexpr std::size_t example_size = 200;
  return {.code = "skipped-records",
          .message = fmt::format("Skipped {}: {}.", what, readable_count(count)),
          .example = std::string(example.substr(0, example_size))};
}

std::optional<Finding> few_samples(std::uint64_t samples, std::string_view fix) {
  constexpr std::uint64_t enough = 50;
  if (samples == 0 || samples >= enough) return std::nullopt;
  // The 95% interval of a share is at most one over the root of the count.
  const double points = 100 / std::sqrt(static_cast<double>(samples));
  return Finding{.code = "few-samples",
                 .severity = Severity::warning,
                 .share = 1,
                 .message = fmt::format("Only {} sample{} taken, so a share of the time can be off by {:.0f} points.",
                                        samples, samples == 1 ? " was" : "s were", points),
                 .fix = std::string(fix)};
}

}  // namespace proflens
