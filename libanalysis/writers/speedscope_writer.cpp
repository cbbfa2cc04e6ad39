#include "writers/speedscope_writer.h"

#include "analysis/stack_walk.h"
#include "support/error.h"
#include "support/text.h"
#include "support/version.h"
#include "writers/json_parts.h"

namespace proflens {
namespace {

std::string_view unit_of(const Metric& metric) {
  if (metric.unit == "ns") return "nanoseconds";
  if (metric.unit == "bytes" || metric.unit == "microseconds" || metric.unit == "milliseconds" ||
      metric.unit == "seconds") {
    return metric.unit;
  }
  return "none";
}

// One weighted sample for each stack. speedscope wants each as a whole list of frames.
void write_event(const Profile& profile, MetricId id, Output& out) {
  const Metric& metric = profile.metrics[id];
  const bool estimated = profile.stacks_are_estimated;
  out.print(R"({{"type": "sampled", "name": {}, "unit": "{}", "startValue": 0, "endValue": {}, "samples": [)",
            json_string(metric.name + (estimated ? " (stacks estimated from arcs)" : "")), unit_of(metric),
            plain_cost(metric.total, metric));
  std::string frames = estimated ? fmt::format("[{},", profile.functions.size()) : "[";
  std::vector<std::size_t> caller_lengths;
  std::string weights;
  const StackWalk walk(profile, id);
  walk.run(
      [&](StackId stack) {
        caller_lengths.push_back(frames.size());
        frames += std::to_string(profile.function_of(stack).index());
        if (const Cost self = walk.self(stack)) {
          if (self < 0) throw file_error(profile.description.source, "speedscope's format has no negative costs");
          const std::string_view separator = weights.empty() ? "" : ",";
          out << separator << frames << ']';
          weights.append(separator).append(plain_cost(self, metric));
        }
        frames += ',';
      },
      [&](StackId /*stack*/) {
        frames.resize(caller_lengths.back());
        caller_lengths.pop_back();
      });
  out << "], \"weights\": [" << weights << "]}";
}

}  // namespace

void write_speedscope(const Profile& profile, const WriteOptions& options, Output& out) {
  const Description& description = profile.description;
  out.print(R"({{"$schema": "https://www.speedscope.app/file-format-schema.json", "exporter": "proflens {}", )",
            version());
  out << "\"name\": " << json_string(description.command.empty() ? base_name(description.source) : description.command)
      << ", \"activeProfileIndex\": 0,\n \"shared\": {\"frames\": [";
  std::string_view separator = "\n  ";
  for (const Function& function : profile.functions) {
    out << std::exchange(separator, ",\n  ") << "{\"name\": " << json_string(function.name);
    const std::string_view file =
        function.file ? profile.file_name(function.file) : profile.module_path(function.module);
    if (!file.empty()) out << ", \"file\": " << json_string(file);
    if (function.line > 0) out << ", \"line\": " << function.line;
    out << '}';
  }
  if (profile.stacks_are_estimated) out << separator << "{\"name\": " << json_string(pseudo::estimated) << '}';

  std::vector<MetricId> events{options.metric};
  for (const MetricId id : profile.metrics.ids()) {
    if (id != options.metric && profile.metrics[id].total > 0) events.push_back(id);
  }
  out << "]},\n \"profiles\": ";
  write_json_array(out, events, [&](MetricId id) { write_event(profile, id, out); });
  out << "}\n";
}

}  // namespace proflens
