#include "window/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QPainter>
#include <QToolTip>

namespace proflens::gui {
namespace {

struct Theme {
  QRgb window, base, button, border, grid, text, quiet, selection, accent, warning_paper, error_paper;
};

constexpr Theme light{0xf4f5f7, 0xffffff, 0xfbfbfc, 0xd0d4da, 0xe8eaed, 0x1c1e21,
                      0x636a75, 0xd3e4fa, 0x2569c3, 0xfff4dc, 0xfde8e7};
constexpr Theme dark{0x26292e, 0x1b1d21, 0x34383f, 0x43484f, 0x2e3137, 0xe4e6ea,
                     0x9ba2ad, 0x2b4669, 0x6aa9f4, 0x3e3420, 0x45262a};

constexpr auto style_sheet = R"(
QToolBar { border: none; border-bottom: 1px solid @border; background: palette(window); padding: 4px; spacing: 5px; }
QMenuBar { border: none; background: palette(window); }
QMenu::item { padding: 4px 22px 4px 8px; }
QMenu::item:selected { background: palette(highlight); }
QStatusBar { border-top: 1px solid @border; }
QStatusBar::item { border: none; }
QSplitter::handle { background: @border; }
QTabWidget::pane { border: none; border-top: 1px solid @border; }
QTabBar::tab { padding: 8px 11px 6px; border: none; border-bottom: 2px solid transparent; color: @quiet; }
QTabBar::tab:hover, QTabBar::tab:selected { color: palette(text); }
QTabBar::tab:selected { border-bottom-color: palette(link); }
QHeaderView::section { background: palette(window); color: @quiet; padding: 4px 6px; border: none;
                       border-bottom: 1px solid @border; }
QScrollBar { background: palette(base); width: 11px; height: 11px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; min-height: 28px; min-width: 7px; }
QScrollBar::handle:disabled { background: none; }
QScrollBar::handle:hover { background: @quiet; }
QScrollBar::handle:horizontal { min-height: 7px; min-width: 28px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QLineEdit { border: 1px solid @border; border-radius: 4px; padding: 2px 3px; background: palette(base); }
QLineEdit:focus { border-color: palette(link); }
QCheckBox::indicator:unchecked { border: 1px solid @quiet; border-radius: 2px; background: palette(base); }
QToolButton[switch="true"] { border: 1px solid transparent; border-radius: 4px; padding: 2px 5px; color: @quiet; }
QToolButton[switch="true"]:hover, QToolButton[switch="true"]:focus { border-color: @quiet; }
QToolButton[switch="true"]:checked { background: palette(highlight); color: palette(text); }
QLabel#quiet { color: @quiet; }
QLabel#heading { font-weight: 600; }
QLabel#note { padding: 5px 10px; background: palette(window); color: @quiet; border-bottom: 1px solid @border; }
QFrame[severity="note"] { background: palette(window); border-left: 4px solid @quiet; }
QFrame[severity="warning"] { background: @warning; border-left: 4px solid #e09a1a; }
QFrame[severity="error"] { background: @error; border-left: 4px solid #d2413a; }
)";

QPalette palette_of(const Theme& theme) {
  QPalette palette(QColor(theme.button), QColor(theme.window));
  for (const QPalette::ColorRole role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, QColor(theme.quiet).darker(&theme == &dark ? 140 : 65));
  }
  palette.setColor(QPalette::Base, theme.base);
  palette.setColor(QPalette::ToolTipBase, theme.base);
  palette.setColor(QPalette::AlternateBase, theme.window);
  palette.setColor(QPalette::Midlight, theme.grid);
  palette.setColor(QPalette::Mid, theme.border);
  palette.setColor(QPalette::PlaceholderText, theme.quiet);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::Link, theme.accent);
  return palette;
}

// The same bars as desktop/proflens.svg.
void paint_logo(QPainter& painter) {
  painter.setPen(Qt::NoPen);
  for (const auto& [bar, colour] : {std::pair<QRectF, QRgb>{{1, 1.5, 14, 3}, 0xf07f2e},
                                    {{1, 5, 9, 3}, 0xf7b267},
                                    {{10.5, 5, 4.5, 3}, 0x529fe0},
                                    {{1, 8.5, 6.5, 3}, 0xf7b267},
                                    {{10.5, 8.5, 2.5, 3}, 0x8fc1ea},
                                    {{1, 12, 3.5, 3}, 0xecd974}}) {
    painter.setBrush(QColor(colour));
    painter.drawRoundedRect(bar, 0.6, 0.6);
  }
}

// On a grid of 16 by 16.
void paint_symbol(QPainter& painter, Symbol symbol) {
  switch (symbol) {
    case Symbol::open:
      return painter.drawPolygon(QList<QPointF>{{2, 3.5}, {6, 3.5}, {7.5, 5.5}, {14, 5.5}, {14, 13}, {2, 13}});
    case Symbol::back:
      return painter.drawPolyline(QList<QPointF>{{10, 3}, {5, 8}, {10, 13}});
    case Symbol::forward:
      return painter.drawPolyline(QList<QPointF>{{6, 3}, {11, 8}, {6, 13}});
    case Symbol::search:
      painter.drawEllipse(QPointF(7, 7), 4, 4);
      return painter.drawLine(QLineF(10, 10, 13.5, 13.5));
    case Symbol::close:
      return painter.drawLines(QList<QLineF>{{4.5, 4.5, 11.5, 11.5}, {4.5, 11.5, 11.5, 4.5}});
    case Symbol::logo:
      return paint_logo(painter);
  }
}

class SymbolEngine : public QIconEngine {
 public:
  explicit SymbolEngine(Symbol symbol) : symbol_(symbol) {}

  [[nodiscard]] QIconEngine* clone() const override { return new SymbolEngine(symbol_); }

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QColor ink =
        QApplication::palette().color(mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::Text);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(area.topLeft());
    painter->scale(area.width() / 16.0, area.height() / 16.0);
    painter->setPen(QPen(ink, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    paint_symbol(*painter, symbol_);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap picture(size);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    paint(&painter, picture.rect(), mode, state);
    return picture;
  }

 private:
  Symbol symbol_;
};

}  // namespace

void apply_theme(const QString& name) {
  static const bool desktop_is_dark = [] {
    const bool is_dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    QApplication::setStyle("Fusion");
    return is_dark;
  }();
  const Theme& theme = name == "dark" || (name != "light" && desktop_is_dark) ? dark : light;
  QApplication::setPalette(palette_of(theme));
  QToolTip::setPalette(palette_of(theme));
  qApp->setStyleSheet(QString(style_sheet)
                          .replace("@border", QColor(theme.border).name())
                          .replace("@quiet", QColor(theme.quiet).name())
                          .replace("@warning", QColor(theme.warning_paper).name())
                          .replace("@error", QColor(theme.error_paper).name()));
}

QIcon icon_of(Symbol symbol) { return QIcon(new SymbolEngine(symbol)); }

}  // namespace proflens::gui
