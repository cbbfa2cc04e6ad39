// table.h: rows of cells as aligned text or as CSV, and the choice between those and JSON.
#pragma once

#include <string>
#include <vector>

#include "support/output.h"

namespace proflens {

enum class ReportFormat { text, json, csv };

class Table {
 public:
  enum class Kind { number, text };
  struct Column {
    std::string_view title;
    Kind kind = Kind::number;
  };

  // `format` is text or csv.
  Table(ReportFormat format, std::vector<Column> columns);

  // Cells fill the rows from left to right. Those of a text column are escaped.
  Table& operator<<(std::string_view cell);
  void write(Output& out) const;

 private:
  void append(std::string_view cell);

  ReportFormat format_;
  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::string cells_;
  std::vector<std::size_t> cell_ends_;
  std::size_t column_ = 0;
};

}  // namespace proflens
