// text.h: turns the library's text and colours into Qt's, so that no name from a profile is ever taken for markup.
#pragma once

#include <QColor>
#include <QString>

#include "drawing/presenter.h"
#include "support/escape.h"

namespace proflens::gui {

// For text that is already printable.
[[nodiscard]] QString qt(std::string_view text);
[[nodiscard]] inline QColor qt(Colour colour) { return QColor::fromRgb(colour.rgb); }

// For raw text from a profile.
[[nodiscard]] inline QString shown(std::string_view text) { return qt(printable(text)); }

// Qt guesses whether a tooltip is markup. This one always is, with every part escaped.
[[nodiscard]] QString tooltip(const QString& heading, const QString& body = {}, const QString& footnote = {});
[[nodiscard]] QString tooltip(const Presenter& presenter, const Figures& figures);

}  // namespace proflens::gui
