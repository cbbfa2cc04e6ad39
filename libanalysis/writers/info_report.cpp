// info_report.cpp: what a profile holds, and where its binaries were found.
#include <array>

#include "analysis/selection.h"
#include "writers/json_parts.h"
#include "writers/reports.h"

namespace proflens {
namespace {

constexpr auto text = Table::Kind::text;

std::string_view name_of(BinaryStatus status) {
  constexpr std::array<std::string_view, 5> names{"not-needed", "found", "stripped", "missing", "mismatched"};
  return names[static_cast<std::size_t>(status)];
}

struct SampledThread {
  const Thread* thread;
  std::uint64_t samples;
};

std::vector<SampledThread> sampled_threads(const Profile& profile) {
  IdVector<ThreadId, std::uint64_t> samples(profile.threads.size());
  for (const Sample& sample : profile.samples) {
    if (sample.thread) samples[sample.thread] += sample.count;
  }
  std::vector<SampledThread> threads;
  for (const ThreadId thread : samples.ids()) {
    if (samples[thread] > 0) threads.push_back({&profile.threads[thread], samples[thread]});
  }
  return threads;
}

void write_json(const Profile& profile, MetricId metric, Output& out) {
  const Description& description = profile.description;
  out.print(R"({{"schema": 1, "format": {}, "command": {}, "details": {{)", json_string(description.format),
            json_string(description.command));
  std::string_view separator;
  for (const auto& [label, value] : description.details)
    out << std::exchange(separator, ", ") << json_string(label) << ": " << json_string(value);
  out << "},\n \"events\": ";
  write_json_events(out, profile);
  out << ",\n \"threads\": ";
  write_json_array(out, sampled_threads(profile), [&](const SampledThread& row) {
    out.print(R"({{"pid": {}, "tid": {}, "name": {}, "samples": {}}})", row.thread->pid, row.thread->tid,
              json_string(row.thread->name), row.samples);
  });
  out << ",\n \"binaries\": ";
  write_json_array(out, profile.modules, [&](const Module& module) {
    out.print(R"({{"path": {}, "build_id": {}, "status": "{}", "found_at": {}, "debug_file": {}}})",
              json_string(module.path), json_string(module.build_id), name_of(module.status),
              json_string(module.found_at), json_string(module.debug_file));
  });
  out << ",\n \"findings\": ";
  write_json_findings(out, findings_for(profile, metric));
  out << "}\n";
}

void write_events(const Profile& profile, ReportFormat format, Output& out) {
  const bool readable = format == ReportFormat::text;
  Table table(format, {{"event", text}, {"unit", text}, {"total"}, {"samples"}});
  for (const Metric& metric : profile.metrics) {
    table << metric.name << metric.unit
          << (readable ? readable_cost(metric.total, metric) : plain_cost(metric.total, metric));
    table << (!metric.samples ? "" : readable ? readable_count(*metric.samples) : std::to_string(*metric.samples));
  }
  table.write(out);
}

void write_text(const Profile& profile, Output& out) {
  const auto write_detail = [&](std::string_view label, std::string_view value) {
    if (!value.empty()) out.print("{:13} {}\n", printable(label) + ":", printable(value));
  };
  write_detail("format", profile.description.format);
  write_detail("command", profile.description.command);
  for (const auto& [label, value] : profile.description.details) write_detail(label, value);
  write_events(profile, ReportFormat::text, out << '\n');

  if (const std::vector<SampledThread> threads = sampled_threads(profile); !threads.empty()) {
    Table table(ReportFormat::text, {{"pid"}, {"tid"}, {"samples"}, {"thread", text}});
    for (const auto [thread, samples] : threads) {
      table << std::to_string(thread->pid) << std::to_string(thread->tid) << readable_count(samples) << thread->name;
    }
    table.write(out << '\n');
  }
  if (!profile.modules.empty()) out << "\nbinaries\n";
  for (const Module& module : profile.modules) {
    out << "  " << printable(module.path);
    if (module.status != BinaryStatus::not_needed) out << ": " << name_of(module.status);
    out << '\n';
    if (!module.build_id.empty()) out << "    build-id:   " << printable(module.build_id) << '\n';
    if (!module.found_at.empty()) out << "    found at:   " << printable(module.found_at) << '\n';
    if (!module.debug_file.empty()) out << "    debug file: " << printable(module.debug_file) << '\n';
  }
}

}  // namespace

void write_info(const Profile& profile, ReportFormat format, Output& out, MetricId metric) {
  if (format == ReportFormat::csv) {
    write_events(profile, format, out);
  } else if (format == ReportFormat::json) {
    write_json(profile, metric ? metric : find_metric(profile, {}), out);
  } else {
    write_text(profile, out);
  }
}

}  // namespace proflens
