#include "models/cells.h"

#include <QFont>
#include <QGuiApplication>
#include <QPalette>
#include <algorithm>

#include "models/text.h"

namespace proflens::gui {
namespace {

QVariant alignment_of(const Column& column) {
  return (Qt::AlignVCenter | (column.is_text() ? Qt::AlignLeft : Qt::AlignRight)).toInt();
}

QVariant tint_of(const Column& column, const Figures& figures) {
  const Verdict verdict = column.change(figures).verdict;
  if (column.field != Field::verdict || verdict == Verdict::noise || !figures.tested) return {};
  QColor tint = qt(verdict == Verdict::worse ? colours::worse : colours::better);
  tint.setAlpha(100);
  return tint;
}

QString text_of(const Presenter& presenter, const Column& column, const Figures& figures) {
  const QString text = qt(column.text(presenter, figures));
  const bool is_doubtful = column.field == Field::name && figures.origin >= Origin::repaired;
  return is_doubtful ? text + "  (" + qt(name_of(mark_of(figures))) + ")" : text;
}

}  // namespace

QVariant cell_data(const Presenter& presenter, const Column& column, const Figures& figures, int role) {
  switch (role) {
    case Qt::DisplayRole:
      return text_of(presenter, column, figures);
    case Qt::ToolTipRole:
      return tooltip(presenter, figures);
    case Qt::TextAlignmentRole:
      return alignment_of(column);
    case Qt::BackgroundRole:
      return tint_of(column, figures);
    case Qt::ForegroundRole: {
      const bool is_noise = column.field == Field::verdict && !tint_of(column, figures).isValid();
      return is_noise || column.field == Field::module ? QGuiApplication::palette().placeholderText().color()
                                                       : QVariant();
    }
    case Qt::FontRole: {
      if (column.field != Field::name || !figures.inlined) return {};
      QFont font;
      font.setItalic(true);
      return font;
    }
    case bar_role:
      if (column.field != Field::share) return {};
      return std::min(1.0, size_of(column.change(figures)) / std::max(1.0, size_of(presenter.total())));
    case dot_role:
      return column.field == Field::name ? qt(presenter.fill(figures)) : QVariant();
    case function_role:
      return figures.function.index();
    case csv_role:
      return QString::fromStdString(column.csv(presenter, figures));
    default:
      return {};
  }
}

QVariant header_data(const Columns& columns, int section, Qt::Orientation orientation, int role) {
  if (orientation != Qt::Horizontal || section < 0 || section >= std::ssize(columns)) return {};
  if (role == Qt::DisplayRole || role == csv_role) return qt(columns[section].title);
  return role == Qt::TextAlignmentRole ? alignment_of(columns[section]) : QVariant();
}

}  // namespace proflens::gui
