#include "views/tables.h"

#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

#include "models/cells.h"
#include "models/text.h"
#include "views/view.h"

namespace proflens::gui {
namespace {

int row_height(const QFontMetrics& metrics) { return metrics.height() + 7; }

class CellDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& given, const QModelIndex& index) const override {
    QStyleOptionViewItem option = given;
    initStyleOption(&option, index);
    painter->save();
    if (option.backgroundBrush.style() != Qt::NoBrush) {
      painter->fillRect(option.rect, option.palette.base());
      painter->fillRect(option.rect, option.backgroundBrush);
    } else if (option.state & QStyle::State_Selected) {
      painter->fillRect(option.rect, option.palette.highlight());
    }
    QRect text_area = option.rect.adjusted(6, 0, -6, 0);
    if (const QVariant share = index.data(bar_role); share.isValid()) {
      QRectF bar = option.rect.adjusted(3, 3, -3, -3);
      bar.setLeft(bar.right() - bar.width() * share.toDouble());
      QColor colour = option.palette.color(QPalette::Link);
      colour.setAlpha(70);
      painter->fillRect(bar, colour);
    }
    if (const QVariant dot = index.data(dot_role); dot.isValid() && text_area.width() > 10) {
      painter->setRenderHint(QPainter::Antialiasing);
      painter->setPen(Qt::NoPen);
      painter->setBrush(dot.value<QColor>());
      painter->drawRoundedRect(QRectF(text_area.left(), text_area.center().y() - 4, 10, 10), 2, 2);
      text_area.setLeft(text_area.left() + 16);
    }
    // Both ends of a function's name matter.
    const Qt::TextElideMode elide = index.data(dot_role).isValid() ? Qt::ElideMiddle : Qt::ElideRight;
    painter->setFont(option.font);
    painter->setPen(
        option.palette.color(option.state & QStyle::State_Selected ? QPalette::HighlightedText : QPalette::Text));
    painter->drawText(text_area, option.displayAlignment.toInt() | Qt::TextSingleLine,
                      option.fontMetrics.elidedText(option.text, elide, text_area.width()));
    painter->restore();
  }

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return {QStyledItemDelegate::sizeHint(option, index).width() + 16, row_height(option.fontMetrics)};
  }
};

const char* widest_text(Field field) {
  switch (field) {
    case Field::module:
      return "[kernel.kallsyms]";
    case Field::share:
      return "100.00%";
    case Field::verdict:
      return "removed, better";
    case Field::calls:
    case Field::calls_before:
      return "00,000";
    default:
      return "+000.00 ms";
  }
}

}  // namespace

void style_rows(QAbstractItemView* view, QHeaderView* header, const char* name) {
  view->setObjectName(name);
  view->setAccessibleName(name);
  view->setFrameShape(QFrame::NoFrame);
  view->setItemDelegate(new CellDelegate(view));
  view->setSelectionBehavior(QAbstractItemView::SelectRows);
  view->setSelectionMode(QAbstractItemView::SingleSelection);
  view->setTabKeyNavigation(false);
  view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  header->setHighlightSections(false);
  header->setStretchLastSection(false);
}

QTableView* make_table(QAbstractItemModel* model, const char* name) {
  auto* table = new QTableView;
  table->setModel(model);
  style_rows(table, table->horizontalHeader(), name);
  table->setShowGrid(false);
  table->setWordWrap(false);
  table->verticalHeader()->hide();
  table->verticalHeader()->setMinimumSectionSize(1);
  table->verticalHeader()->setDefaultSectionSize(row_height(table->fontMetrics()));
  return table;
}

void size_columns(QHeaderView* header, const Columns& columns) {
  const QFontMetrics metrics = header->fontMetrics();
  const QAbstractItemModel& model = *header->model();
  for (int section = 0; section < std::ssize(columns); ++section) {
    const Field field = columns[section].field;
    header->setSectionResizeMode(section, field == Field::name ? QHeaderView::Stretch : QHeaderView::Interactive);
    int width = std::max(metrics.horizontalAdvance(widest_text(field)),
                         metrics.horizontalAdvance(qt(columns[section].title) + " ▾"));
    // Counts have no unit to keep them short. The first rows hold the largest inclusive costs, which bound the rest.
    for (int other = 0; !columns[section].is_text() && other < std::ssize(columns); ++other) {
      for (int row = 0; columns[other].field == field && row < std::min(model.rowCount(), 50); ++row) {
        width = std::max(width, metrics.horizontalAdvance(model.index(row, other).data().toString() + "0"));
      }
    }
    header->resizeSection(section, width + 14);
  }
}

FunctionId function_at(const QModelIndex& index) {
  return index.isValid() ? FunctionId(index.data(function_role).toUInt()) : FunctionId();
}

void add_function_menu(QAbstractItemView* view, Session& session) {
  view->setContextMenuPolicy(Qt::CustomContextMenu);
  QObject::connect(view, &QWidget::customContextMenuRequested, view, [view, &session](const QPoint& position) {
    show_function_menu(session, function_at(view->currentIndex()), view, view->viewport()->mapToGlobal(position));
  });
}

bool is_passing() { return QGuiApplication::mouseButtons() == Qt::NoButton; }

void write_csv_header(const QAbstractItemModel& model, Output& out) {
  for (int column = 0; column < model.columnCount(); ++column) {
    out << (column == 0 ? "" : ",") << model.headerData(column, Qt::Horizontal, csv_role).toString().toStdString();
  }
  out << '\n';
}

void write_csv_row(const QModelIndex& row, Output& out) {
  for (int column = 0; column < row.model()->columnCount(); ++column) {
    out << (column == 0 ? "" : ",") << row.siblingAtColumn(column).data(csv_role).toString().toStdString();
  }
  out << '\n';
}

void write_csv(const QAbstractItemModel& model, Output& out) {
  write_csv_header(model, out);
  for (int row = 0; row < model.rowCount(); ++row) write_csv_row(model.index(row, 0), out);
}

}  // namespace proflens::gui
