#include "support/short_name.h"

#include <cctype>

namespace proflens {
namespace {

constexpr std::size_t longest_whole_name = 32;
constexpr std::string_view abi_tag = "[abi:cxx11]";
constexpr std::string_view anonymous = "(anonymous namespace)::";

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// The length of "operator<<" or the like at `at`, whose brackets open and close nothing; otherwise 0.
std::size_t operator_length(std::string_view name, std::size_t at) {
  constexpr std::string_view word = "operator";
  if (!name.substr(at).starts_with(word) || (at > 0 && is_word_character(name[at - 1]))) return 0;
  for (const std::string_view sign : {"()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"}) {
    const std::string_view rest = name.substr(at + word.size());
    if (!rest.starts_with(sign)) continue;
    // LLVM writes operator< with its template arguments as "operator<<char>".
    const bool opens_arguments = sign == "<<" && rest.size() > 2 && is_word_character(rest[2]);
    return word.size() + (opens_arguments ? 1 : sign.size());
  }
  return 0;
}

// Where the bracket at `open` closes, or npos.
std::size_t closing_bracket(std::string_view name, std::size_t open) {
  int parentheses = 0;
  int angles = 0;
  for (std::size_t at = open; at < name.size(); ++at) {
    if (const std::size_t length = operator_length(name, at)) {
      at += length - 1;
      continue;
    }
    parentheses += (name[at] == '(') - (name[at] == ')');
    // Within parentheses these may be comparisons, and "->" is Rust's arrow.
    if (parentheses == 0) angles += (name[at] == '<') - (name[at] == '>' && name[at - 1] != '-');
    if (parentheses == 0 && angles == 0) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string short_name(std::string_view name) {
  if (name.size() <= longest_whole_name) return std::string(name);
  std::string result;
  // Only a function template has a return type: it ends at the last blank before "<…>(".
  std::size_t after_blank = 0;
  bool has_parameters = name.starts_with('<');
  for (std::size_t at = 0; at < name.size();) {
    if (name.substr(at).starts_with(anonymous)) {
      at += anonymous.size();
    } else if (name.substr(at).starts_with(abi_tag)) {
      at += abi_tag.size();
    } else if (const std::size_t length = operator_length(name, at)) {
      result += name.substr(at, length);
      at += length;
      if (name.substr(at).starts_with(" <")) ++at;
    } else if ((name[at] == '<' || name[at] == '(') && !result.empty() && result.back() != ' ' &&
               result.back() != '.') {
      const std::size_t close = closing_bracket(name, at);
      if (close == std::string_view::npos) return std::string(name);
      if (name[at] == '(' && !has_parameters && result.ends_with("…>")) result.erase(0, after_blank);
      has_parameters = has_parameters || name[at] == '(';
      result.append(1, name[at]).append(close == at + 1 ? "" : "…").append(1, name[close]);
      at = close + 1;
    } else {
      if (name[at] == ' ' && !result.ends_with("operator")) after_blank = result.size() + 1;
      result += name[at++];
    }
  }
  return result;
}

std::string cut_to(std::string_view text, std::size_t limit) {
  std::size_t characters = 0;
  std::size_t last_start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xc0) == 0x80) continue;
    if (++characters > limit) return limit == 0 ? "" : std::string(text.substr(0, last_start)) + "…";
    last_start = at;
  }
  return std::string(text);
}

}  // namespace proflens
