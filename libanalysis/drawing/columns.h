// columns.h: the columns of the tables of functions, calls and paths.
#pragma once

#include <string>
#include <vector>

#include "drawing/presenter.h"

namespace proflens {

enum class Field : std::uint8_t { name, module, share, cost, before, change, verdict, calls, calls_before };

struct Column {
  std::string_view title;
  Field field = Field::name;
  // Else of the inclusive cost.
  bool of_self = false;

  [[nodiscard]] bool is_text() const { return field == Field::name || field == Field::module; }
  [[nodiscard]] const Change& change(const Figures& figures) const {
    return of_self ? figures.self : figures.inclusive;
  }

  // For people.
  [[nodiscard]] std::string text(const Presenter& presenter, const Figures& figures) const;
  // A CSV field, with whole names and exact figures.
  [[nodiscard]] std::string csv(const Presenter& presenter, const Figures& figures) const;
  // What a column that is not text sorts by.
  [[nodiscard]] double number(const Figures& figures) const;
};

using Columns = std::vector<Column>;

[[nodiscard]] Columns function_columns(const Presenter& presenter, bool has_calls);
[[nodiscard]] Columns top_down_columns(const Presenter& presenter);
[[nodiscard]] Columns bottom_up_columns(const Presenter& presenter);
// `title` heads the names.
[[nodiscard]] Columns call_columns(const Presenter& presenter, std::string_view title, bool has_calls);

}  // namespace proflens
