#include "writers/html_page.h"

#include "drawing/columns.h"
#include "picture-assets.h"
#include "support/escape.h"
#include "writers/flame_svg.h"

namespace proflens {
namespace {

// The policy keeps the page offline, whatever a profile's names hold.
constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
)";

void write_findings(const std::vector<Finding>& findings, bool notes, Output& out) {
  bool is_first = true;
  for (const Finding& finding : findings) {
    if ((finding.severity == Severity::note) != notes) continue;
    if (std::exchange(is_first, false)) out << (notes ? "<h2>Notes</h2>\n" : "<h2>Findings</h2>\n");
    out.print(R"(<div class="finding {0}"><p><b>{0}: {1}</b>)", name_of(finding.severity), xml_text(finding.code));
    if (finding.share > 0) out.print(" ({:.1f}% of the cost)", 100 * finding.share);
    out.print("</p><p>{}</p>", xml_text(finding.message));
    if (!finding.example.empty()) out.print(R"(<p class="quiet">Example: {}</p>)", xml_text(finding.example));
    if (!finding.fix.empty()) out.print(R"(<p class="quiet">Fix: {}</p>)", xml_text(finding.fix));
    out << "</div>\n";
  }
}

void write_functions(const Presenter& presenter, const CallTable& calls, Output& out) {
  const Columns columns = function_columns(presenter, calls.has_calls());
  out << "<h2>Functions</h2>\n";
  if (calls.estimated()) out << "<p class=\"quiet\">Inclusive costs are estimated.</p>\n";
  out << "<table><thead><tr>";
  for (const Column& column : columns) {
    out.print("<th{}><button>{}</button></th>", column.is_text() ? R"( class="text")" : "", column.title);
  }
  out << "</tr></thead><tbody></tbody></table><button id=\"more\" hidden></button>\n"
      << R"(<script type="application/json" id="rows">[)";
  for (const FunctionId function : calls.ranking()) {
    const Figures figures = calls.figures(function);
    out << (function == calls.ranking().front() ? "[" : ",\n[") << json_string(presenter.name(function));
    for (const Column& column : columns) {
      out << ",[" << json_string(column.text(presenter, figures));
      if (!column.is_text()) out.print(",{}", column.number(figures));
      out << ']';
    }
    out << ']';
  }
  out << "]</script>\n";
}

}  // namespace

void write_html_page(const Presenter& presenter, const PathTable& paths, const CallTable& calls, Output& out) {
  out << page_start;
  out.print("<title>{0}</title>\n<style>\n{1}</style></head>\n<body><h1>{0}</h1>\n<p>{2}</p>\n",
            xml_text(presenter.title()), assets::page_css, xml_text(presenter.summary()));
  if (const std::string& command = presenter.profile().description.command; !command.empty()) {
    out.print("<p class=\"quiet\"><code>{}</code></p>\n", xml_text(command));
  }
  const std::vector<Finding> findings = presenter.findings();
  write_findings(findings, false, out);
  out << "<h2>Flame graph</h2>\n<div id=\"graph\">";
  write_flame_svg(presenter, paths, false, out);
  out << "</div>\n";
  write_findings(findings, true, out);
  write_functions(presenter, calls, out);
  out << "<script>\n" << assets::page_js << "</script></body></html>\n";
}

}  // namespace proflens
