#include "models/figures_model.h"

#include <algorithm>

#include "models/cells.h"
#include "support/text.h"

namespace proflens::gui {

void FiguresModel::show_functions(AnalysisPointer analysis, const Highlight* only) {
  beginResetModel();
  analysis_ = std::move(analysis);
  columns_ = function_columns(*analysis_->presenter, analysis_->calls->has_calls());
  rows_.clear();
  for (const FunctionId function : analysis_->calls->ranking()) {
    if (!only || only->functions[function]) rows_.push_back({function, {}});
  }
  // The ranking is already the order of the first column of figures.
  if (sort_column_ != 1 || sort_order_ != Qt::DescendingOrder) put_in_order();
  endResetModel();
}

void FiguresModel::show_calls(AnalysisPointer analysis, FunctionId function, bool callers) {
  beginResetModel();
  analysis_ = std::move(analysis);
  columns_ = call_columns(*analysis_->presenter, callers ? "Callers" : "Callees", analysis_->calls->has_calls());
  rows_.clear();
  const CallGraph& graph = analysis_->calls->graph();
  if (function) {
    for (const EdgeId edge : (callers ? graph.calls_to : graph.calls_from)[function]) {
      rows_.push_back({callers ? graph.edges[edge].caller : graph.edges[edge].callee, edge});
    }
  }
  put_in_order();
  endResetModel();
}

Figures FiguresModel::figures_of(const Row& row) const {
  Figures figures = row.edge ? analysis_->calls->figures(row.edge) : analysis_->calls->figures(row.function);
  figures.function = row.function;
  return figures;
}

void FiguresModel::put_in_order() {
  if (sort_column_ < 0 || sort_column_ >= columnCount()) return;
  struct Keyed {
    std::pair<double, std::string_view> key;
    Row row;
  };
  const Column& column = columns_[sort_column_];
  const Profile& profile = analysis_->presenter->profile();
  std::vector<Keyed> keyed;
  keyed.reserve(rows_.size());
  for (const Row& row : rows_) {
    const Function& function = profile.functions[row.function];
    if (column.is_text()) {
      const std::string_view module = base_name(profile.module_path(function.module));
      keyed.push_back({{0, column.field == Field::name ? std::string_view(function.name) : module}, row});
    } else {
      keyed.push_back({{column.number(figures_of(row)), {}}, row});
    }
  }
  std::ranges::stable_sort(keyed, [&](const Keyed& left, const Keyed& right) {
    return sort_order_ == Qt::AscendingOrder ? left.key < right.key : right.key < left.key;
  });
  std::ranges::transform(keyed, rows_.begin(), &Keyed::row);
}

void FiguresModel::sort(int column, Qt::SortOrder order) {
  sort_column_ = column;
  sort_order_ = order;
  beginResetModel();
  put_in_order();
  endResetModel();
}

QModelIndex FiguresModel::index_of(FunctionId function) const {
  return index(static_cast<int>(std::ranges::find(rows_, function, &Row::function) - rows_.begin()), 0);
}

int FiguresModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int FiguresModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(columns_.size());
}

QVariant FiguresModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  return cell_data(*analysis_->presenter, columns_[index.column()], figures_of(rows_[index.row()]), role);
}

QVariant FiguresModel::headerData(int section, Qt::Orientation orientation, int role) const {
  QVariant value = header_data(columns_, section, orientation, role);
  if (role != Qt::DisplayRole || section != sort_column_ || !value.isValid()) return value;
  // Qt's own arrow would be drawn over a title that is aligned to the right.
  return value.toString() + (sort_order_ == Qt::DescendingOrder ? " ▾" : " ▴");
}

}  // namespace proflens::gui
