// figures_model.h: a flat, sortable table of functions, or of one function's callers or callees.
#pragma once

#include <QAbstractTableModel>

#include "drawing/columns.h"
#include "session/session.h"

namespace proflens::gui {

class FiguresModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  // All of them, or with a highlight only those.
  void show_functions(AnalysisPointer analysis, const Highlight* only);
  void show_calls(AnalysisPointer analysis, FunctionId function, bool callers);

  [[nodiscard]] const Columns& columns() const { return columns_; }
  // Invalid if the function is not listed.
  [[nodiscard]] QModelIndex index_of(FunctionId function) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  struct Row {
    FunctionId function;
    // None in a table of functions.
    EdgeId edge;
  };

  [[nodiscard]] Figures figures_of(const Row& row) const;
  void put_in_order();

  AnalysisPointer analysis_;
  Columns columns_;
  std::vector<Row> rows_;
  int sort_column_ = -1;
  Qt::SortOrder sort_order_ = Qt::DescendingOrder;
};

}  // namespace proflens::gui
