#include "writers/table.h"

#include <algorithm>

#include "support/escape.h"

namespace proflens {
namespace {

// One long cell does not push every other row across the screen.
constexpr std::string_view widest_padding = "                                        ";

}  // namespace

Table::Table(ReportFormat format, std::vector<Column> columns)
    : format_(format), columns_(std::move(columns)), widths_(columns_.size()) {
  for (const Column& column : columns_) append(column.title);
}

Table& Table::operator<<(std::string_view cell) {
  if (columns_[column_].kind == Kind::number) {
    append(cell);
  } else {
    append(format_ == ReportFormat::csv ? csv_field(cell) : printable(cell));
  }
  return *this;
}

void Table::append(std::string_view cell) {
  cells_ += cell;
  cell_ends_.push_back(cells_.size());
  if (cell.size() <= widest_padding.size()) widths_[column_] = std::max(widths_[column_], cell.size());
  if (++column_ == columns_.size()) column_ = 0;
}

void Table::write(Output& out) const {
  std::size_t start = 0;
  std::size_t column = 0;
  for (const std::size_t end : cell_ends_) {
    const std::string_view cell = std::string_view(cells_).substr(start, end - start);
    const bool last = column + 1 == columns_.size();
    const std::string_view padding = widest_padding.substr(0, widths_[column] - std::min(widths_[column], cell.size()));
    if (format_ == ReportFormat::csv) {
      out << cell << (last ? "\n" : ",");
    } else if (columns_[column].kind == Kind::number) {
      out << padding << cell << (last ? "\n" : "  ");
    } else {
      out << cell << (last ? "" : padding) << (last ? "\n" : "  ");
    }
    start = end;
    column = last ? 0 : column + 1;
  }
}

}  // namespace proflens
