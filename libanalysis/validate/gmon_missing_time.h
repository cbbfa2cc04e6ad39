// gmon_missing_time.h: why a gmon.out has no ticks, or too few.
#pragma once

#include <optional>

#include "model/finding.h"
#include "validate/gmon_data.h"
#include "validate/gmon_program.h"

namespace proflens::gmon {

// `no-time-samples`, with the likely causes in order, or `timer-conflict`. `program` is null if there is none.
[[nodiscard]] std::optional<Finding> explain_missing_time(const Data& data, const Program* program);

}  // namespace proflens::gmon
