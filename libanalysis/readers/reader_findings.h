// reader_findings.h: findings that several readers give in the same words.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/finding.h"

namespace proflens {

// `evidence` completes "The file is incomplete: ". `share` is the part of the run that is known to be absent.
[[nodiscard]] Finding unfinished_file(std::string_view evidence, std::string_view fix = {}, double share = 0);

// `what` is a plural noun phrase, such as "lines of unknown kinds".
[[nodiscard]] Finding skipped_records(std::uint64_t count, std::string_view what, std::string_view example = {});

// Empty if there are enough samples. `fix` says how this profiler can take more.
[[nodiscard]] std::optional<Finding> few_samples(std::uint64_t samples, std::string_view fix);

}  // namespace proflens
