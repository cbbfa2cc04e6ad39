#include "readers/callgrind/parsed_file.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <array>
#include <tuple>

#include "readers/callgrind/numbers.h"
#include "readers/callgrind/proxies.h"
#include "readers/text_map.h"
#include "support/text.h"

namespace proflens::callgrind {
namespace {

// One of the format's three spaces of ids: "(7) name" defines an id, and "(7)" refers to it.
template <class Value>
class CompressedNames {
 public:
  // An id that was never given a name has the default value.
  template <class Intern>
  Value read(std::string_view text, Intern intern) {
    if (text.size() < 2 || text[0] != '(' || !is_digit(text[1])) return intern(text);
    const std::size_t close = text.find(')');
    if (close == std::string_view::npos) throw Error("an id lacks its closing bracket");
    const auto id = parse_integer<std::uint64_t>(text.substr(1, close - 1));
    if (!id) return intern(text);
    if (close + 1 < text.size()) return values_[*id] = intern(trim(text.substr(close + 1)));
    const auto found = values_.find(*id);
    return found == values_.end() ? Value() : found->second;
  }

 private:
  absl::flat_hash_map<std::uint64_t, Value> values_;
};

struct Name {
  NameId id;
  Role role = Role::outermost;
};

void widen(CostMatrix& costs, std::size_t events) {
  if (events <= costs.metrics()) return;
  // Doubling keeps a file whose every part adds an event from being copied each time.
  const std::size_t width = std::max(events, 2 * costs.metrics());
  require_sane_table(costs.rows(), width);
  CostMatrix wider(width, costs.rows());
  for (std::size_t row = 0; row < costs.rows(); ++row) std::ranges::copy(costs.row(row), wider.row(row).begin());
  costs = std::move(wider);
}

void add_row(CostMatrix& costs) {
  require_sane_table(costs.rows() + 1, costs.metrics());
  costs.add_row();
}

class Parser {
 public:
  Parser(const TextBlocks& text, ProfileBuilder& builder, bool keep_lines)
      : text_(text), builder_(builder), keep_lines_(keep_lines) {}

  ParsedFile run() {
    text_.for_each_block([&](std::string_view block) { parse_lines(block); });
    parse_unended_line(trim(text_.unended_line()));
    parsed_.ends_in_mid_record |= call_count_.has_value();
    if (header_.parts == 0) throw text_.error_at(nullptr, "the file ends before its `events:` line");
    return std::move(parsed_);
  }

 private:
  void parse_unended_line(std::string_view line) {
    if (line.empty()) return;
    // Valgrind and our writer end every line, and only a cut takes their closing line away.
    parsed_.ends_in_mid_record =
        header_.closing_key() == "totals:" && header_.lacks_closing_line() && !line.starts_with(header_.closing_key());
    if (parsed_.ends_in_mid_record) return;
    try {
      parse_lines(std::string(line) + '\n');
    } catch (const Error&) {
      parsed_.ends_in_mid_record = true;
    }
  }

  void parse_lines(std::string_view block) {
    const char* line = block.data();
    const char* const end = line + block.size();
    try {
      while (line < end) {
        if (is_digit(*line) || *line == '+' || *line == '*' || *line == '-') {
          line = parse_cost_line(line);
        } else if (is_blank(*line)) {
          ++line;
        } else {
          std::string_view rest(line, end);
          parse_other_line(TextBlocks::take_line(rest));
          line = rest.data();
        }
      }
    } catch (const Error& error) {
      throw text_.error_at(line, error.what());
    }
  }

  [[gnu::always_inline]] const char* parse_cost_line(const char* line) {
    NumberScanner numbers(line);
    const std::size_t positions = header_.positions;
    for (std::size_t column = 0; column < positions; ++column) position_[column] = numbers.position(position_[column]);
    if (keep_lines_ && line_number(position_) != line_) {
      line_ = line_number(position_);
      self_costs_ = nullptr;
    }
    Cost* const costs = call_count_ ? finish_call() : self_costs_ ? self_costs_ : find_self_costs();
    for (const MetricId metric : header_.columns) {
      if (numbers.at_line_end()) return numbers.next_line();
      add_checked(costs[metric.index()], numbers.cost());
    }
    while (!numbers.at_line_end()) {
      if (numbers.cost() != 0) throw Error("the line has more costs than `events:` has names");
    }
    return numbers.next_line();
  }

  [[gnu::noinline]] void parse_other_line(std::string_view line) {
    if (line.empty() || line[0] == '#') return;
    if (call_count_) throw Error("`calls=` must be followed by the cost of the call");
    std::size_t key_size = 0;
    while (key_size < line.size() && line[key_size] != '=' && line[key_size] != ':') ++key_size;
    if (key_size == line.size()) throw Error(fmt::format("\"{:.60}\" is no line of the callgrind format", line));
    std::string_view value = line.substr(key_size + 1);
    while (!value.empty() && is_blank(value.back())) value.remove_suffix(1);
    while (!value.empty() && is_blank(value.front())) value.remove_prefix(1);
    if (line[key_size] == '=' ? parse_assignment(line.substr(0, key_size), value) : parse_header_line(trim(line)))
      return;
    if (parsed_.unknown_lines++ == 0) parsed_.first_unknown_line = line;
  }

  bool parse_assignment(std::string_view key, std::string_view value) {
    if (key == "fi" || key == "fe") {
      source_file_ = read_file(value);
      if (keep_lines_) self_costs_ = nullptr;
    } else if (key == "cfn") {
      callee_name_ = read_name(value);
    } else if (key == "calls") {
      start_call(value);
    } else if (key == "cfi" || key == "cfl") {
      callee_file_ = read_file(value);
    } else if (key == "fn") {
      start_function(read_name(value));
    } else if (key == "fl") {
      function_file_ = source_file_ = read_file(value);
      self_costs_ = nullptr;
    } else if (key == "cob") {
      callee_module_ = read_module(value);
    } else if (key == "ob") {
      module_ = read_module(value);
    } else if (key == "jfi") {
      read_file(value);
    } else if (key == "jfn" || key == "frfn") {
      read_name(value);
    } else {
      // Xdebug separates appended runs with a line of equals signs.
      return key == "jump" || key == "jcnd" || key == "rec" || key.empty();
    }
    return true;
  }

  bool parse_header_line(std::string_view line) {
    const std::size_t parts = header_.parts;
    if (!header_.read(line)) return false;
    if (header_.parts == parts) return true;
    widen(parsed_.place_costs, header_.event_ids.size());
    widen(parsed_.call_costs, header_.event_ids.size());
    self_costs_ = nullptr;
    if (parts > 0) {
      position_ = {};
      module_ = {};
    }
    return true;
  }

  FileId read_file(std::string_view text) {
    return files_.read(text, [&](std::string_view path) {
      return path.starts_with(callgrind_proxy::unknown_file) ? FileId() : builder_.file(path);
    });
  }

  ModuleId read_module(std::string_view text) {
    return modules_.read(text,
                         [&](std::string_view path) { return path == "???" ? ModuleId() : builder_.module(path); });
  }

  Name read_name(std::string_view text) {
    const Name found = names_.read(text, [&](std::string_view name) {
      auto [function, role] = split_name(name, header_.suffixes());
      if (function.empty() || function == "???") function = pseudo::unknown;
      const auto add = [&](std::string_view added) { return parsed_.names.add(std::string(added)); };
      return Name{name_ids_.find_or_make(function, add), role};
    });
    // Real files use ids of objects that they never name, but a function's cost would have no row.
    if (!found.id) throw Error(fmt::format("the function id {} is used before it is given a name", text));
    return found;
  }

  EntryId entry_of(Name name, ModuleId module, FileId file) {
    const auto [known, added] =
        entry_ids_.try_emplace({pack(name.id.index(), name.role), pack(module.index(), file.index())});
    if (added) known->second = parsed_.entries.add({name.id, module, file, name.role});
    return known->second;
  }

  void start_function(Name name) {
    // Python's converters name a function's file with `fi=` alone.
    if (function_file_) source_file_ = *function_file_;
    entry_ = entry_of(name, module_, source_file_);
    parsed_.entries[entry_].has_block = true;
    self_costs_ = nullptr;
    callee_file_.reset();
    callee_module_.reset();
  }

  // The callee is resolved here, since Python's converters put `cfi=` after `cfn=`.
  void start_call(std::string_view text) {
    if (!callee_name_.id) throw Error("`calls=` comes before any `cfn=`");
    NumberScanner numbers(std::to_address(text.begin()));
    const std::uint64_t count = numbers.number();
    Positions target{};
    for (std::size_t column = 0; column < header_.positions && !numbers.at_line_end(); ++column) {
      target[column] = numbers.position(position_[column]);
    }
    callee_ = entry_of(callee_name_, callee_module_.value_or(module_), callee_file_.value_or(source_file_));
    Entry& callee = parsed_.entries[callee_];
    callee.file_was_given |= callee_file_.has_value();
    if (callee.line == 0) callee.line = line_number(target);
    callee_file_.reset();
    callee_module_.reset();
    call_count_ = count;
  }

  Place current_place() {
    if (header_.parts == 0) throw Error("a cost comes before the `events:` line");
    if (!entry_) start_function(read_name(pseudo::unknown));
    return keep_lines_ ? Place{entry_, source_file_, line_} : Place{entry_, parsed_.entries[entry_].file, 0};
  }

  [[gnu::noinline]] Cost* find_self_costs() {
    const Place place = current_place();
    const auto [row, added] =
        place_rows_.try_emplace({pack(place.entry.index(), place.file.index()), place.line}, parsed_.places.size());
    if (added) {
      add_row(parsed_.place_costs);
      parsed_.places.push_back(place);
    }
    return self_costs_ = parsed_.place_costs.row(row->second).data();
  }

  [[gnu::noinline]] Cost* finish_call() {
    const Place site = current_place();
    const auto [row, added] = call_rows_.try_emplace(
        {pack(site.entry.index(), site.file.index()), pack(site.line, callee_.index())}, parsed_.calls.size());
    if (added) {
      add_row(parsed_.call_costs);
      parsed_.calls.push_back({site, callee_});
    }
    std::uint64_t& count = parsed_.calls[row->second].count;
    if (__builtin_add_overflow(count, *call_count_, &count)) fail_cost_overflow();
    call_count_.reset();
    return parsed_.call_costs.row(row->second).data();
  }

  using Positions = std::array<std::uint64_t, 3>;
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  static std::uint64_t pack(std::uint64_t high, auto low) { return high << 32 | static_cast<std::uint32_t>(low); }

  // Some converters write -1 for a line that they do not know.
  [[nodiscard]] std::uint32_t line_number(const Positions& position) const {
    const std::uint64_t line = header_.line_position < header_.positions ? position[header_.line_position] : 0;
    return line <= INT32_MAX ? line : 0;
  }

  const TextBlocks& text_;
  ProfileBuilder& builder_;
  const bool keep_lines_;
  ParsedFile parsed_;
  Header& header_ = parsed_.header;

  CompressedNames<ModuleId> modules_;
  CompressedNames<FileId> files_;
  CompressedNames<Name> names_;
  TextMap<NameId> name_ids_;
  absl::flat_hash_map<Key, EntryId> entry_ids_;
  absl::flat_hash_map<Key, std::uint32_t> place_rows_;
  absl::flat_hash_map<Key, std::uint32_t> call_rows_;

  ModuleId module_;
  std::optional<FileId> function_file_;
  FileId source_file_;
  EntryId entry_;
  Positions position_{};
  std::uint32_t line_ = 0;
  // The row of the current place; null until it is needed.
  Cost* self_costs_ = nullptr;

  std::optional<ModuleId> callee_module_;
  std::optional<FileId> callee_file_;
  Name callee_name_;
  EntryId callee_;
  // Set between `calls=` and its cost line.
  std::optional<std::uint64_t> call_count_;
};

}  // namespace

ParsedFile parse_file(const TextBlocks& text, ProfileBuilder& builder, bool keep_lines) {
  return Parser(text, builder, keep_lines).run();
}

void require_sane_table(std::size_t rows, std::size_t events) {
  // Trailing zeros need not be written, so a short file with many events could ask for any amount of memory.
  constexpr std::size_t usual_events = 32;
  constexpr std::size_t most_cells = std::size_t{1} << 24;
  if (events > usual_events && rows * events > most_cells) {
    throw Error(fmt::format("with over {} events, the limit is {} costs", usual_events, most_cells));
  }
}

}  // namespace proflens::callgrind
