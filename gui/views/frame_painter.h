// frame_painter.h: paints the frames of the flame graph and of its legend.
#pragma once

#include <QFont>
#include <QStaticText>
#include <unordered_map>

#include "drawing/presenter.h"

class QPainter;
class QPalette;

namespace proflens::gui {

// A fill of the library's, toned down on a dark palette.
[[nodiscard]] Colour on_palette(Colour fill, const QPalette& palette);

// For text and marks on that fill.
[[nodiscard]] Colour ink_on(Colour fill);

void paint_frame(QPainter& painter, const QRect& box, Colour fill, Mark mark);

// Shaping text costs far more than drawing it, so each label is shaped once and then clipped to its box.
class FrameLabels {
 public:
  void reset(const QFont& font);
  void paint(QPainter& painter, const QRect& box, const Presenter& presenter, const Figures& figures, Colour fill,
             Colour ink);

 private:
  QFont upright_;
  QFont italic_;
  // By twice the function's index, plus one if inlined.
  std::unordered_map<std::uint64_t, QStaticText> texts_;
};

}  // namespace proflens::gui
