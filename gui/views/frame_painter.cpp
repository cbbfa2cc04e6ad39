#include "views/frame_painter.h"

#include <QPainter>
#include <QPalette>

#include "models/text.h"

namespace proflens::gui {

Colour on_palette(Colour fill, const QPalette& palette) {
  const QColor base = palette.color(QPalette::Base);
  if (base.lightness() >= 128) return fill;
  return fill.towards({base.rgb() & 0xffffff}, fill == colours::neutral ? 0.7 : 0.12);
}

Colour ink_on(Colour fill) { return qGray(fill.rgb) < 110 ? Colour{0xe4e6ea} : colours::ink; }

void paint_frame(QPainter& painter, const QRect& box, Colour fill, Mark mark) {
  painter.fillRect(box, qt(fill));
  if (is_hatched(mark)) painter.fillRect(box, QBrush(qt(fill.towards(ink_on(fill), 0.35)), Qt::BDiagPattern));
  if (is_underlined(mark))
    painter.fillRect(box.adjusted(0, box.height() - 2, 0, 0), qt(fill.towards(ink_on(fill), 0.7)));
}

void FrameLabels::reset(const QFont& font) {
  upright_ = italic_ = font;
  italic_.setItalic(true);
  texts_.clear();
}

void FrameLabels::paint(QPainter& painter, const QRect& box, const Presenter& presenter, const Figures& figures,
                        Colour fill, Colour ink) {
  constexpr int narrowest = 24;
  constexpr int padding = 3;
  if (box.width() < narrowest) return;
  const QFont& font = figures.inlined ? italic_ : upright_;
  const auto [entry, is_new] =
      texts_.try_emplace(std::uint64_t{figures.function.index()} * 2 + (figures.inlined ? 1 : 0));
  QStaticText& text = entry->second;
  if (is_new) {
    text.setTextFormat(Qt::PlainText);
    text.setText(qt(presenter.label(figures.function)));
    text.prepare(QTransform(), font);
  }
  const bool is_cut = text.size().width() > box.width() - padding;
  painter.setFont(font);
  painter.setPen(qt(ink));
  if (is_cut) painter.setClipRect(box.adjusted(0, 0, -1, 0));
  painter.drawStaticText(box.left() + padding, box.top() + (box.height() - static_cast<int>(text.size().height())) / 2,
                         text);
  if (!is_cut) return;
  painter.setClipping(false);
  // The text fades out where it is cut.
  QColor veil = qt(fill);
  veil.setAlpha(110);
  for (const int width : {9, 6, 3}) painter.fillRect(box.adjusted(box.width() - width, 0, 0, -2), veil);
}

}  // namespace proflens::gui
