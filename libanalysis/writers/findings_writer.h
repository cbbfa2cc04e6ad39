// findings_writer.h: findings in full for `check`, and in brief under every other command.
#pragma once

#include <span>

#include "model/finding.h"
#include "writers/table.h"

namespace proflens {

void write_findings(std::span<const Finding> findings, ReportFormat format, Output& out);
void write_findings_in_brief(std::span<const Finding> findings, Output& out);

}  // namespace proflens
