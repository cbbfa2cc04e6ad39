#include "cli/arguments.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <sstream>

#include "support/error.h"
#include "support/escape.h"
#include "support/text.h"
#include "support/version.h"

namespace proflens::cli {
namespace {

template <class Value>
constexpr bool is_vector = false;
template <class Item>
constexpr bool is_vector<std::vector<Item>> = true;

// These rewrite a value as CLI11 should see it, or return what is wrong with it. Left to itself, CLI11 wraps a negative
// number round, reads 010 as octal, and takes an empty value, as from an unset shell variable, for 0 or for no option.
template <class Integer>
std::string accept_integer(std::string& value) {
  const std::optional<Integer> number = parse_integer<Integer>(value);
  if (!number)
    return fmt::format("'{}' is not a whole number{}", value, std::is_signed_v<Integer> ? "" : " of 0 or more");
  value = std::to_string(*number);
  return {};
}

std::string accept_percentage(std::string& value) {
  const char* const end = value.data() + value.size() - (value.ends_with('%') ? 1 : 0);
  double number = 0;
  const auto [stop, problem] = std::from_chars(value.data(), end, number);
  if (problem != std::errc() || stop != end) return fmt::format("'{}' is not a percentage", value);
  value.resize(end - value.data());
  return {};
}

// Tab-separated rows, from which packaging/manual/ makes the man page and the shell completions.
void print_help_table(const CLI::App& command) {
  fmt::print("command\t{}\t{}\n", command.get_name(), command.get_description());
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    if (option->get_positional()) {
      fmt::print("operand\t{}\t{}\n", CLI::Formatter().make_option_usage(option), option->get_description());
    } else {
      fmt::print("option\t{}\t{}\t{}\t{}\n", option->get_name(false, true), option->get_option_text(),
                 option->get_description(), option->get_group());
    }
  }
  std::istringstream footer(command.get_footer());
  for (std::string line; std::getline(footer, line);) fmt::print("footer\t{}\n", line);
}

}  // namespace

Arguments::Arguments(const std::string& program, const std::string& description)
    : program_(std::make_shared<CLI::App>(description, program)), command_(program_.get()) {
  program_->set_version_flag("--version", fmt::format("{} {}", program, version()));
  program_->require_subcommand(0, 1);
  program_->get_formatter()->column_width(30);
  program_->get_formatter()->label("SUBCOMMAND", "COMMAND");
}

Arguments Arguments::command(const std::string& name, const std::string& description) const {
  Arguments added = *this;
  added.command_ = command_->add_subcommand(name, description)->group("Commands");
  added.footer("");
  return added;
}

Arguments Arguments::group(std::string heading) const {
  Arguments grouped = *this;
  grouped.group_ = std::move(heading);
  return grouped;
}

void Arguments::footer(const std::string& text) const { command_->footer(text); }

void Arguments::flag(const std::string& names, bool& target, const std::string& help, bool value) const {
  command_->add_flag_callback(names, [&target, value] { target = value; }, help)->group(group_);
}

template <class Value>
void Arguments::option(const std::string& names, Value& target, const std::string& value_name, const std::string& help,
                       Need need) const {
  CLI::Option* added = command_->add_option(names, target, help)->group(group_)->required(need == Need::required);
  added->option_text(value_name.empty() ? " " : value_name);
  if constexpr (std::is_same_v<Value, unsigned>) {
    added->transform(CLI::Validator(accept_integer<unsigned>, ""));
  } else if constexpr (std::is_same_v<Value, std::optional<double>>) {
    added->transform(CLI::Validator(accept_percentage, ""));
  } else if constexpr (!std::is_same_v<Value, std::string>) {
    using Item = typename Value::value_type;
    if constexpr (std::is_integral_v<Item>) added->transform(CLI::Validator(accept_integer<Item>, ""));
  }
  if (need == Need::required || need == Need::not_empty) {
    added->check([](const std::string& value) { return value.empty() ? "must not be empty" : ""; });
  }
  if constexpr (is_vector<Value>) {
    if (names.starts_with('-')) added->allow_extra_args(false);
    if constexpr (std::is_integral_v<typename Value::value_type>) added->delimiter(',');
  }
}

#define PROFLENS_OPTION_OF(Value)                                                                                    \
  template void Arguments::option<Value>(const std::string&, std::add_lvalue_reference_t<Value>, const std::string&, \
                                         const std::string&, Need) const
PROFLENS_OPTION_OF(std::string);
PROFLENS_OPTION_OF(unsigned);
PROFLENS_OPTION_OF(std::optional<double>);
PROFLENS_OPTION_OF(std::optional<std::size_t>);
PROFLENS_OPTION_OF(std::vector<std::string>);
PROFLENS_OPTION_OF(std::vector<std::int32_t>);
PROFLENS_OPTION_OF(std::vector<std::uint32_t>);

void Arguments::list(const std::string& names, std::vector<std::string>& target, const std::string& value_name,
                     const std::string& help) const {
  command_->add_option(names, target, help)->group(group_)->option_text(value_name);
}

void Arguments::choice(const std::string& names, std::string& target, const std::vector<std::string>& choices,
                       const std::string& help) const {
  command_->add_option(names, target, help)
      ->group(group_)
      ->check(CLI::IsMember(choices))
      ->option_text(fmt::format("{}", fmt::join(choices, "|")));
}

void Arguments::custom(const std::string& names, std::function<void(const std::string&)> take,
                       const std::string& value_name, const std::string& help) const {
  const auto checked = [names, take = std::move(take)](const std::string& value) {
    try {
      take(value);
    } catch (const Error& error) {
      throw CLI::ValidationError(names, error.what());
    }
  };
  command_->add_option_function<std::string>(names, checked, help)->group(group_)->option_text(value_name);
}

std::optional<int> Arguments::parse(int argc, const char* const* argv) const {
  if (argc == 2 && std::string_view(argv[1]) == "--help-table") {
    print_help_table(*program_);
    for (const CLI::App* command : program_->get_subcommands({})) print_help_table(*command);
    return exit_success;
  }
  try {
    program_->parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::Success& request) {
    return program_->exit(request);
  } catch (const CLI::ParseError& error) {
    std::string command = program_->get_name();
    for (const CLI::App* chosen : program_->get_subcommands()) command += " " + chosen->get_name();
    fmt::print(stderr, "{0}: {1}\nSee `{0} --help`.\n", command, printable(error.what()));
    return exit_failure;
  }
}

bool Arguments::was_chosen() const { return command_->parsed(); }

std::string Arguments::help() const { return command_->help(); }

}  // namespace proflens::cli
