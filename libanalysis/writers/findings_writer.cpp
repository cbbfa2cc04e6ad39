#include "writers/findings_writer.h"

#include "support/short_name.h"
#include "writers/json_parts.h"

namespace proflens {
namespace {

void write_text(const Finding& finding, Output& out) {
  out << name_of(finding.severity) << ": " << printable(finding.code);
  if (finding.share > 0) out.print(" ({:.1f}% of the cost)", 100 * finding.share);
  out << "\n  " << printable(finding.message) << '\n';
  for (const std::string& module : finding.modules) out << "  Module:   " << printable(module) << '\n';
  for (const std::string& function : finding.functions)
    out << "  Function: " << printable(short_name(function)) << '\n';
  if (!finding.example.empty()) out << "  Example:  " << printable(finding.example) << '\n';
  if (!finding.fix.empty()) out << "  Fix:      " << printable(finding.fix) << '\n';
}

}  // namespace

void write_findings(std::span<const Finding> findings, ReportFormat format, Output& out) {
  if (format == ReportFormat::json) {
    out << R"({"schema": 1, "findings": )";
    write_json_findings(out, findings);
    out << "}\n";
  } else if (format == ReportFormat::csv) {
    constexpr auto text = Table::Kind::text;
    Table table(format,
                {{"code", text}, {"severity", text}, {"share"}, {"message", text}, {"fix", text}, {"example", text}});
    for (const Finding& finding : findings) {
      table << finding.code << name_of(finding.severity) << fmt::format("{:.6g}", finding.share) << finding.message
            << finding.fix << finding.example;
    }
    table.write(out);
  } else {
    if (findings.empty()) out << "No problems found.\n";
    for (const Finding& finding : findings) {
      if (&finding != findings.data()) out << '\n';
      write_text(finding, out);
    }
  }
}

void write_findings_in_brief(std::span<const Finding> findings, Output& out) {
  constexpr std::size_t most_notes = 3;
  constexpr double trifling_share = 0.005;
  std::size_t notes = 0;

  for (const Finding& finding : findings) {
    const bool is_note = finding.severity == Severity::note;
    if (is_note && finding.share > 0 && finding.share < trifling_share) continue;
    if (is_note && ++notes > most_notes) continue;
    out << name_of(finding.severity) << ": " << printable(finding.message) << " [" << printable(finding.code) << "]\n";
    if (!is_note && !finding.fix.empty()) out << "  fix: " << printable(finding.fix) << '\n';
  }
  if (notes > most_notes) out << "note: `proflens check` lists more.\n";
}

}  // namespace proflens
