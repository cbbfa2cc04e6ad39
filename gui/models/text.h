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

// Qt guesses whether a tooltip is markup. This one always is, with both parts escaped.
[[nodiscard]] inline QString tooltip(const QString& heading, const QString& body = {}) {
  const QString lines = body.isEmpty() ? "" : "<p style='white-space:pre; margin:0'>" + body.toHtmlEscaped() + "</p>";
  const QString wrap = heading.size() > 80 ? "pre-wrap" : "pre";
  return "<qt><p style='margin:0; font-weight:600; white-space:" + wrap + "'>" + heading.toHtmlEscaped() + "</p>" +
         lines + "</qt>";
}

[[nodiscard]] inline QString tooltip(const Presenter& presenter, const Figures& figures) {
  const std::string module = presenter.module_name(figures.function);
  return tooltip(qt(presenter.name(figures.function)),
                 qt((module.empty() ? "" : module + "\n") + presenter.describe(figures)));
}

}  // namespace proflens::gui
