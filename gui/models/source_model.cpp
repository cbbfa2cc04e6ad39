#include "models/source_model.h"

#include <QFontDatabase>
#include <algorithm>
#include <array>

#include "models/cells.h"
#include "models/text.h"
#include "support/short_name.h"

namespace proflens::gui {
namespace {

constexpr std::size_t longest_line = 500;
constexpr std::size_t most_calls_in_tooltip = 8;

QVariant alignment_of(int column) {
  return (Qt::AlignVCenter | (column < SourceModel::text_column ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

double part_of(Cost cost, Cost whole) {
  return std::min(1.0, size_of({.after = cost}) / std::max(1.0, size_of({.after = whole})));
}

}  // namespace

void SourceModel::show_listing(std::shared_ptr<const Listing> listing) {
  beginResetModel();
  listing_ = std::move(listing);
  rows_.clear();
  if (listing_) {
    const std::size_t known_lines = listing_->source ? listing_->source->lines.size() : 0;
    for (std::uint32_t line = 1; line <= known_lines; ++line) rows_.push_back({line});
    for (const LineCost& cost : listing_->costs.lines) {
      if (cost.file != listing_->file) continue;
      if (cost.line >= 1 && cost.line <= known_lines) {
        rows_[cost.line - 1].cost = &cost;
      } else {
        rows_.push_back({cost.line, &cost});
      }
    }
  }
  endResetModel();
}

QModelIndex SourceModel::hottest_line() const {
  // A line that the file has comes before cost with no line.
  const auto hottest = std::ranges::max_element(rows_, {}, [](const Row& row) {
    return std::tuple(row.cost != nullptr, row.line != 0, row.cost ? row.cost->inclusive : 0);
  });
  if (hottest == rows_.end() || !hottest->cost) return {};
  return index(static_cast<int>(hottest - rows_.begin()), text_column);
}

FunctionId SourceModel::callee_at(const QModelIndex& index) const {
  const LineCost* cost = index.isValid() ? rows_[index.row()].cost : nullptr;
  return cost && !cost->calls.empty() ? cost->calls.front().callee : FunctionId();
}

int SourceModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int SourceModel::columnCount(const QModelIndex& parent) const { return parent.isValid() ? 0 : column_count; }

std::string SourceModel::text_of(const Row& row, int column) const {
  if (column == line_column) return row.line == 0 ? "?" : std::to_string(row.line);
  if (column == text_column) {
    if (row.line == 0) return "(no line recorded)";
    const bool is_known = listing_->source && row.line <= listing_->source->lines.size();
    return is_known ? cut_to(printable_source(listing_->source->lines[row.line - 1]), longest_line) : "";
  }
  if (!row.cost) return "";
  if (column != calls_column) {
    const Cost cost = column == self_column ? row.cost->self : row.cost->inclusive;
    return cost == 0 ? "" : listing_->presenter.share(cost);
  }
  const std::vector<LineCall>& calls = row.cost->calls;
  if (calls.empty()) return "";
  return listing_->presenter.label(calls.front().callee) +
         (calls.size() > 1 ? " +" + std::to_string(calls.size() - 1) : "");
}

QString SourceModel::tooltip_of(const LineCost& cost) const {
  const Presenter& presenter = listing_->presenter;
  std::string body = presenter.describe({.self = {.after = cost.self}, .inclusive = {.after = cost.inclusive}});
  for (const LineCall& call : std::span(cost.calls).first(std::min(cost.calls.size(), most_calls_in_tooltip))) {
    body += (call.inlined ? "\nInlines " : "\nCalls ") + cut_to(presenter.label(call.callee), 60) + ": " +
            presenter.amount({.after = call.cost});
    if (listing_->costs.has_calls) body += ", " + readable_count(call.calls) + "×";
  }
  return tooltip(QString("Line %1").arg(cost.line), qt(body));
}

QVariant SourceModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Row& row = rows_[index.row()];
  const int column = index.column();
  if (role == Qt::DisplayRole) return qt(text_of(row, column));
  if (role == csv_role) return QString::fromStdString(csv_field(text_of(row, column)));
  if (role == Qt::TextAlignmentRole) return alignment_of(column);
  if (role == Qt::FontRole && (column == text_column || column == line_column)) {
    return QFontDatabase::systemFont(QFontDatabase::FixedFont);
  }
  if (role == Qt::ForegroundRole && column == line_column) return qt(colours::line);
  if (!row.cost) return {};
  if (role == Qt::ToolTipRole) return tooltip_of(*row.cost);
  if (role == bar_role && column < line_column) {
    return part_of(column == self_column ? row.cost->self : row.cost->inclusive, listing_->costs.inclusive);
  }
  if (role == Qt::BackgroundRole && column == text_column) {
    QColor heat = qt(colours::worse);
    heat.setAlpha(16 + static_cast<int>(100 * part_of(row.cost->inclusive, listing_->costs.inclusive)));
    return heat;
  }
  return {};
}

QVariant SourceModel::headerData(int section, Qt::Orientation orientation, int role) const {
  constexpr std::array<const char*, column_count> titles{"Self %", "Inclusive %", "Line", "Source", "Calls"};
  if (orientation != Qt::Horizontal || section < 0 || section >= column_count) return {};
  if (role == Qt::DisplayRole || role == csv_role) return titles[section];
  return role == Qt::TextAlignmentRole ? alignment_of(section) : QVariant();
}

}  // namespace proflens::gui
