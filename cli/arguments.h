// arguments.h: declares command-line options. It keeps CLI11, which is slow to compile, in one file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace proflens::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_findings = 1;
inline constexpr int exit_failure = 2;

// Each option is bound to a variable, which must outlive parse(). A name with no dash is positional.
class Arguments {
 public:
  // An optional text that is empty counts as not given. `not_empty` is optional, but refuses that.
  enum class Need { optional, not_empty, required };

  Arguments(const std::string& program, const std::string& description);

  [[nodiscard]] Arguments command(const std::string& name, const std::string& description) const;
  // The same command, whose further options are listed under a heading.
  [[nodiscard]] Arguments group(std::string heading) const;
  void footer(const std::string& text) const;

  // Sets `target` to `value` if the flag is given.
  void flag(const std::string& names, bool& target, const std::string& help, bool value = true) const;
  // For std::string, unsigned, optional<size_t>, optional<double> (a percentage), and vectors of strings or 32-bit
  // integers. A vector takes all positional values, or one value each time it is named; numbers may be joined by
  // commas.
  template <class Value>
  void option(const std::string& names, Value& target, const std::string& value_name, const std::string& help,
              Need need = Need::optional) const;
  // Takes all the values up to the next option.
  void list(const std::string& names, std::vector<std::string>& target, const std::string& value_name,
            const std::string& help) const;
  void choice(const std::string& names, std::string& target, const std::vector<std::string>& choices,
              const std::string& help) const;
  // `take` may throw an Error about the value.
  void custom(const std::string& names, std::function<void(const std::string&)> take, const std::string& value_name,
              const std::string& help) const;

  // An exit status if the program is to stop, after help or an error was printed.
  [[nodiscard]] std::optional<int> parse(int argc, const char* const* argv) const;
  [[nodiscard]] bool was_chosen() const;
  [[nodiscard]] std::string help() const;

 private:
  std::shared_ptr<CLI::App> program_;
  CLI::App* command_;
  std::string group_ = "Options";
};

}  // namespace proflens::cli
