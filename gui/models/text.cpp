#include "models/text.h"

#include <algorithm>

namespace proflens::gui {
namespace {

// Qt obeys these even in plain text: an override in a name would draw the figures after it backwards.
bool steers_layout(QChar character) {
  const char16_t code = character.unicode();
  return code == 0x061c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

QString qt(std::string_view text) {
  QString decoded = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
  if (std::ranges::none_of(std::as_const(decoded), steers_layout)) return decoded;
  QString result;
  for (const QChar character : std::as_const(decoded)) {
    // In this form the search and the filters find the character again.
    result += steers_layout(character) ? QString::asprintf("\\x{%04x}", character.unicode()) : QString(character);
  }
  return result;
}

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
