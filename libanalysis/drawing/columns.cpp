#include "drawing/columns.h"

#include <cmath>

#include "support/escape.h"

namespace proflens {
namespace {

constexpr Column function_column{"Function", Field::name};
constexpr Column module_column{"Module", Field::module};

std::string verdict_text(const Change& change, const Figures& figures) {
  if (size_of(change) == 0) return "";
  std::string relative = readable_relative(change, figures.presence);
  if (!figures.tested) return relative;
  return (relative == "-" ? "" : relative + ", ") + std::string(name_of(change.verdict));
}

}  // namespace

std::string Column::text(const Presenter& presenter, const Figures& figures) const {
  const Change& costs = change(figures);
  switch (field) {
    case Field::name:
      return presenter.label(figures.function);
    case Field::module:
      return presenter.module_name(figures.function);
    case Field::share:
      return presenter.share(costs.after);
    case Field::cost:
      return presenter.cost(costs.after);
    case Field::before:
      return presenter.cost(costs.before);
    case Field::change:
      return readable_difference(costs.difference(), *presenter.diff());
    case Field::verdict:
      return verdict_text(costs, figures);
    case Field::calls:
      return readable_count(figures.calls.after);
    case Field::calls_before:
      return readable_count(figures.calls.before);
  }
  return {};
}

std::string Column::csv(const Presenter& presenter, const Figures& figures) const {
  const Change& costs = change(figures);
  switch (field) {
    case Field::name:
      return csv_field(presenter.profile().functions[figures.function].name);
    case Field::module:
      return csv_field(presenter.module_name(figures.function));
    case Field::share:
      return presenter.share(costs.after);
    case Field::cost:
      return plain_cost(costs.after, presenter.metric());
    case Field::before:
      return plain_cost(costs.before, presenter.metric());
    case Field::change:
      return plain_cost(costs.difference(), presenter.metric());
    case Field::verdict:
      return std::string(figures.tested ? name_of(costs.verdict) : "");
    case Field::calls:
      return std::to_string(figures.calls.after);
    case Field::calls_before:
      return std::to_string(figures.calls.before);
  }
  return {};
}

double Column::number(const Figures& figures) const {
  const Change& costs = change(figures);
  const double difference = static_cast<double>(costs.after) - static_cast<double>(costs.before);
  switch (field) {
    case Field::before:
      return static_cast<double>(costs.before);
    case Field::change:
      return difference;
    case Field::verdict:
      return costs.verdict == Verdict::noise ? 0 : std::abs(difference);
    case Field::calls:
      return static_cast<double>(figures.calls.after);
    case Field::calls_before:
      return static_cast<double>(figures.calls.before);
    default:
      return static_cast<double>(costs.after);
  }
}

Columns function_columns(const Presenter& presenter, bool has_calls) {
  Columns columns;
  if (presenter.diff()) {
    columns = {function_column,
               {"Self verdict", Field::verdict, true},
               {"Self before", Field::before, true},
               {"Self after", Field::cost, true},
               {"Self change", Field::change, true},
               {"Incl. verdict", Field::verdict},
               {"Incl. change", Field::change}};
    if (has_calls) columns.push_back({"Calls before", Field::calls_before});
  } else {
    columns = {function_column,
               {"Self %", Field::share, true},
               {"Self", Field::cost, true},
               {"Inclusive %", Field::share},
               {"Inclusive", Field::cost}};
  }
  if (has_calls) columns.push_back({presenter.diff() ? "Calls after" : "Calls", Field::calls});
  columns.push_back(module_column);
  return columns;
}

Columns top_down_columns(const Presenter& presenter) {
  if (presenter.diff()) {
    return {function_column,
            {"Incl. verdict", Field::verdict},
            {"Incl. before", Field::before},
            {"Incl. after", Field::cost},
            {"Self verdict", Field::verdict, true},
            module_column};
  }
  return {function_column,
          {"Inclusive %", Field::share},
          {"Inclusive", Field::cost},
          {"Self %", Field::share, true},
          {"Self", Field::cost, true},
          module_column};
}

Columns bottom_up_columns(const Presenter& presenter) {
  if (!presenter.diff()) return {function_column, {"Cost %", Field::share}, {"Cost", Field::cost}, module_column};
  return {function_column,        {"Verdict", Field::verdict}, {"Before", Field::before},
          {"After", Field::cost}, {"Change", Field::change},   module_column};
}

Columns call_columns(const Presenter& presenter, std::string_view title, bool has_calls) {
  if (presenter.diff()) return {{title, Field::name}, {"Verdict", Field::verdict}};
  Columns columns{{title, Field::name}, {"Cost %", Field::share}};
  if (has_calls) columns.push_back({"Calls", Field::calls});
  return columns;
}

}  // namespace proflens
