#include "writers/json_parts.h"

namespace proflens {

void write_json_function(Output& out, const Profile& profile, FunctionId function) {
  const Function& named = profile.functions[function];
  out << "\"name\": " << json_string(named.name) << ", \"object\": " << json_string(profile.module_path(named.module))
      << ", \"file\": " << json_string(profile.file_name(named.file));
}

void write_json_events(Output& out, const Profile& profile) {
  write_json_array(out, profile.metrics, [&](const Metric& metric) {
    out.print(R"({{"name": {}, "unit": {}, "total": {}, "samples": {}}})", json_string(metric.name),
              json_string(metric.unit), plain_cost(metric.total, metric),
              metric.samples ? std::to_string(*metric.samples) : "null");
  });
}

void write_json_findings(Output& out, std::span<const Finding> findings) {
  const auto write_text = [&](const std::string& text) { out << json_string(text); };
  write_json_array(out, findings, [&](const Finding& finding) {
    out.print(
        R"({{"code": {}, "severity": "{}", "share": {:.6g}, "message": {}, "fix": {}, "example": {}, "modules": )",
        json_string(finding.code), name_of(finding.severity), finding.share, json_string(finding.message),
        json_string(finding.fix), json_string(finding.example));
    write_json_array(out, finding.modules, write_text);
    out << ", \"functions\": ";
    write_json_array(out, finding.functions, write_text);
    out << '}';
  });
}

}  // namespace proflens
