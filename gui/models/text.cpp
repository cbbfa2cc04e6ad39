#include "models/text.h"

namespace proflens::gui {

QString qt(std::string_view text) { return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())); }

QString tooltip(const QString& heading, const QString& body, const QString& footnote) {
  const auto paragraph = [](const QString& text, const QString& style) -> QString {
    const QString wrap = text.size() > 80 && !text.contains('\n') ? "pre-wrap" : "pre";
    return text.isEmpty()
               ? QString()
               : "<p style='margin:0; white-space:" + wrap + "; " + style + "'>" + text.toHtmlEscaped() + "</p>";
  };
  return "<qt>" + paragraph(heading, "font-weight:600") + paragraph(body, "") +
         paragraph(footnote, "margin-top:6px; font-size:small") + "</qt>";
}

QString tooltip(const Presenter& presenter, const Figures& figures) {
  const std::string module = presenter.module_name(figures.function);
  const std::string label = presenter.label(figures.function);
  const std::string name = presenter.name(figures.function);
  return tooltip(qt(label), qt((module.empty() ? "" : module + "\n") + presenter.describe(figures)),
                 name == label ? QString() : qt(name));
}

}  // namespace proflens::gui
