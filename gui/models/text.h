// text.h: turns the library's text and colours into Qt's, so that no name from a profile is ever taken for markup.
#pragma once

#include <QColor>
#include <QString>

#include "drawing/presenter.h"
#include "support/escape.h"

namespace proflens::gui {

// For text that is already printable.
[[nodiscard]] inline QString qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}
[[nodiscard]] inline QColor qt(Colour colour) { return QColor::fromRgb(colour.rgb); }

// For raw text from a profile.
[[nodiscard]] inline QString shown(std::string_view text) { return qt(printable(text)); }

// Qt guesses whether a tooltip is markup. This one always is, with every part escaped.
[[nodiscard]] inline QString tooltip(const QString& heading, const QString& body = {}, const QString& footnote = {}) {
  const auto paragraph = [](const QString& text, const QString& style) -> QString {
    const QString wrap = text.size() > 80 && !text.contains('\n') ? "pre-wrap" : "pre";
    return text.isEmpty()
               ? QString()
               : "<p style='margin:0; white-space:" + wrap + "; " + style + "'>" + text.toHtmlEscaped() + "</p>";
  };
  return "<qt>" + paragraph(heading, "font-weight:600") + paragraph(body, "") +
         paragraph(footnote, "margin-top:6px; font-size:small") + "</qt>";
}

[[nodiscard]] inline QString tooltip(const Presenter& presenter, const Figures& figures) {
  const std::string module = presenter.module_name(figures.function);
  const std::string label = presenter.label(figures.function);
  const std::string name = presenter.name(figures.function);
  return tooltip(qt(label), qt((module.empty() ? "" : module + "\n") + presenter.describe(figures)),
                 name == label ? QString() : qt(name));
}

}  // namespace proflens::gui
