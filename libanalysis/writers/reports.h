// reports.h: what `report`, `cycles` and `info` print.
#pragma once

#include "writers/report_parts.h"

namespace proflens {

void write_flat_report(const Profile& profile, const ReportOptions& options, Output& out);

// Leaves out the paths under `min_share` of the total, which runs from 0 to 1.
void write_tree_report(const Profile& profile, const ReportOptions& options, double min_share, Output& out);

enum class Neighbours { callers, callees };
void write_neighbour_report(const Profile& profile, const ReportOptions& options, std::string_view function_name,
                            Neighbours neighbours, Output& out);

void write_cycle_report(const Profile& profile, const ReportOptions& options, Output& out);

// JSON holds the findings for `metric`, or else for the default event.
void write_info(const Profile& profile, ReportFormat format, Output& out, MetricId metric = {});

}  // namespace proflens
