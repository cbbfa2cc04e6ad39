// unwind_table_test.cpp: the rules of a real library, and the values of DWARF expressions.
#include "unwind/unwind_table.h"

#include <fmt/format.h>

#include <iterator>
#include <sstream>

#include "binary/binary_finder.h"
#include "builders/catch.h"
#include "builders/scratch.h"
#include "support/text.h"
#include "unwind/dwarf_expression.h"

namespace proflens::test {
namespace {

// By DWARF number.
const std::vector<std::string> register_names{"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                              "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "ra"};

std::string as_readelf_prints(const UnwindRule& rule, const std::string& column) {
  using enum Recovery::Kind;
  if (column == "CFA")
    return rule.cfa.kind == expression
               ? "exp"
               : fmt::format("{}{:+}", register_names.at(rule.cfa.source_register), rule.cfa.offset);
  const Recovery& value = rule.registers.at(std::ranges::find(register_names, column) - register_names.begin());
  if (value.kind == at_cfa || value.kind == cfa_plus)
    return fmt::format("{}{:+}", value.kind == at_cfa ? 'c' : 'v', value.offset);
  if (value.kind == register_plus) return fmt::format("r{}", value.source_register);
  return value.kind == at_expression ? "exp" : value.kind == expression ? "vexp" : "u";
}

TEST_CASE_METHOD(Scratch, "every row of the C library's unwind table is the one that readelf gives") {
  write("a.c",
        "#include <setjmp.h>\n#include <stdio.h>\njmp_buf b;\nint main(int n) { printf(\"%d\", n); longjmp(b, 1); }");
  run("gcc -static a.c -o a");
  const auto binary = BinaryFinder({}, path("a")).open(path("a"));
  const UnwindTable table(*binary);
  // A register is printed with its name in brackets, and `s` is an unchanged value, as `u` can be.
  std::istringstream lines(run(R"(readelf --debug-dump=frames-interp a | sed -E 's/ \([a-z0-9]+\)//g; s/ s / u /g')"));
  std::vector<std::string> columns, differences;
  std::size_t rows = 0;
  Address end;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    if (contains(line, " CIE")) end = {};
    if (contains(line, " FDE ")) end = Address(std::stoull(line.substr(line.rfind('.') + 1), nullptr, 16));
    if (contains(line, " LOC ")) columns = words;
    if (words.empty() || words[0].size() != 16) continue;
    const Address address(std::stoull(words[0], nullptr, 16));
    if (address == Address() || address >= end) continue;
    ++rows;
    const std::optional<UnwindRule> rule = table.rule_at(address);
    for (std::size_t column = 1; column < columns.size(); ++column) {
      if (!rule || as_readelf_prints(*rule, columns[column]) != words.at(column))
        differences.push_back(columns[column] + " at " + line);
    }
  }
  CHECK(rows > 5000);
  CAPTURE(differences);
  CHECK(differences.empty());
}

TEST_CASE("DWARF expressions compute, load, and never run for ever") {
  Registers registers;
  registers.set(7, 0x1000);
  registers.set(16, 0x40102b);
  const std::vector<std::uint8_t> stack{1, 0, 0, 0, 0, 0, 0, 0, 42, 0, 0, 0, 0, 0, 0, 0};
  const auto value_of = [&](const std::vector<std::uint8_t>& code) {
    return evaluate(code, std::nullopt, registers, {0x1000, stack});
  };
  // The rule of a PLT: rsp + 8, and 8 more from byte 11 of an entry on.
  CHECK(value_of({0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22}).value == 0x1010U);
  CHECK(value_of({0x77, 8, 0x06}).value == 42U);
  CHECK(value_of({0x77, 16, 0x06}).beyond_dump);
  CHECK(!value_of({0x2f, 0xfd, 0xff}).value);
  CHECK(!value_of({0x22}).value);
  CHECK(!value_of({0x0c, 1}).value);

  // Constants of each size and sign; then -12 and 5 under each operator.
  const std::vector<std::pair<std::vector<std::uint8_t>, std::int64_t>> constants{
      {{0x08, 0xfe}, 254},
      {{0x09, 0xfe}, -2},
      {{0x0a, 0xfe, 0xff}, 65534},
      {{0x0b, 0xfe, 0xff}, -2},
      {{0x0c, 0, 0, 0, 0x80}, 0x80000000LL},
      {{0x0d, 0, 0, 0, 0x80}, -0x80000000LL},
      {{0x0e, 0, 0, 0, 0, 1, 0, 0, 0}, 1LL << 32},
      {{0x10, 0x80, 1}, 128},
      {{0x11, 0x7e}, -2},
      {{0x92, 7, 0x7f}, 0xfff}};
  for (const auto& [code, expected] : constants) CHECK(value_of(code).value == static_cast<std::uint64_t>(expected));
  const std::vector<std::pair<std::vector<std::uint8_t>, std::int64_t>> operators{{{0x1c}, -17},
                                                                                  {{0x1e}, -60},
                                                                                  {{0x21}, -12 | 5},
                                                                                  {{0x27}, -12 ^ 5},
                                                                                  {{0x25}, (1LL << 59) - 1},
                                                                                  {{0x26}, -1},
                                                                                  {{0x29}, 0},
                                                                                  {{0x2e}, 1},
                                                                                  {{0x2d}, 1},
                                                                                  {{0x2c}, 1},
                                                                                  {{0x2b}, 0},
                                                                                  {{0x13}, -12},
                                                                                  {{0x12, 0x22}, 10},
                                                                                  {{0x16, 0x1c}, 17},
                                                                                  {{0x14, 0x1c, 0x22}, 5},
                                                                                  {{0x1f}, -5},
                                                                                  {{0x20}, -6},
                                                                                  {{0x23, 3}, 8},
                                                                                  {{0x28, 1, 0, 0x31}, -12}};
  for (auto [code, expected] : operators) {
    code.insert(code.begin(), {0x09, 0xf4, 0x35});
    CHECK(value_of(code).value == static_cast<std::uint64_t>(expected));
  }
}

}  // namespace
}  // namespace proflens::test
