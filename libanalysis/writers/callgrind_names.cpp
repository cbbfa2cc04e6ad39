#include "writers/callgrind_names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "readers/callgrind/proxies.h"
#include "support/escape.h"
#include "support/text.h"

namespace proflens {
namespace {

// By Proxy.
constexpr std::array<std::string_view, 5> suffixes{"", callgrind_proxy::reentered, callgrind_proxy::cut,
                                                   callgrind_proxy::uncounted, callgrind_proxy::resumed};

// Such a name is numbered even if it is the first, or it would be read back as a proxy.
bool looks_like_proxy(std::string_view name) {
  const std::size_t mark = name.rfind('\'');
  const std::string_view suffix = mark == std::string_view::npos ? "" : name.substr(mark);
  return name == callgrind_proxy::root || suffix.starts_with(callgrind_proxy::namesake) ||
         (!suffix.empty() && std::ranges::find(suffixes, suffix) != suffixes.end());
}

// A name that is blank or has blanks around it would be read back as another.
std::string line_safe(std::string_view name) { return trim(name).empty() ? "???" : printable(trim(name)); }

}  // namespace

std::vector<std::string> callgrind_event_words(const Profile& profile) {
  std::vector<std::string> words;
  std::set<std::string> taken;
  for (const Metric& metric : profile.metrics) {
    std::string word = metric.name;
    std::ranges::replace_if(word, [](unsigned char letter) { return letter > 127 || !std::isalnum(letter); }, '_');
    if (word.empty() || !std::isalpha(word.front())) word.insert(0, "e");
    while (!taken.insert(word).second) word += std::to_string(words.size() + 1);
    words.push_back(word);
  }
  return words;
}

CallgrindNames::CallgrindNames(const Profile& profile, Output& out)
    : profile_(profile),
      out_(out),
      unknown_file_(profile.files.size()),
      object_numbers_(profile.modules.size() + 1),
      file_numbers_(profile.files.size() + 1 + profile.modules.size()),
      function_numbers_(profile.functions.size() + 1) {
  // KCachegrind tells functions apart by name and base names, and callgrind_annotate by name and file.
  using Text = std::string_view;
  absl::flat_hash_map<std::tuple<Text, Text, Text>, std::uint32_t> seen(profile.functions.size());
  absl::flat_hash_map<Text, std::uint32_t> without_file(profile.modules.size() > 1 ? profile.functions.size() : 0);
  if (profile.modules.size() > 1) {
    for (const Function& function : profile.functions) {
      if (!function.file) ++without_file[function.name];
    }
  }
  for (const Function& function : profile.functions) {
    namesake_numbers_.add(++seen[{function.name, base_name(profile.file_name(function.file)),
                                  base_name(profile.module_path(function.module))}]);
    const bool needs_own_file =
        !function.file && function.module && !without_file.empty() && without_file[function.name] > 1;
    files_.add(function.file ? function.file
                             : FileId(unknown_file_.index() + (needs_own_file ? 1 + function.module.index() : 0)));
  }
}

inline bool CallgrindNames::begin(std::string_view key, std::uint32_t& number, std::uint32_t& last_number) {
  const bool first = number == 0;
  if (first) number = ++last_number;
  out_ << key << "=(" << number << ')' << (first ? ' ' : '\n');
  return first;
}

void CallgrindNames::object(std::string_view key, FunctionId function) {
  const ModuleId module = function ? profile_.functions[function].module : ModuleId();
  if (begin(key, module ? object_numbers_[module.index()] : object_numbers_.back(), last_object_)) {
    out_ << line_safe(profile_.module_path(module)) << '\n';
  }
}

void CallgrindNames::file(std::string_view key, FileId file) {
  if (!begin(key, file_numbers_[file], last_file_)) return;
  out_ << (file < unknown_file_ ? line_safe(profile_.files[file]) : std::string(callgrind_proxy::unknown_file));
  if (file > unknown_file_)
    out_ << " in " << line_safe(base_name(profile_.module_path(ModuleId(file.index() - unknown_file_.index() - 1))));
  out_ << '\n';
}

void CallgrindNames::function(std::string_view key, FunctionId function, Proxy proxy) {
  const auto kind = static_cast<std::size_t>(proxy);
  if (!begin(key, (function ? function_numbers_[function.index()] : function_numbers_.back())[kind], last_function_))
    return;
  if (!function) {
    out_ << callgrind_proxy::root << '\n';
    return;
  }
  out_ << line_safe(profile_.functions[function].name);
  if (namesake_numbers_[function] > 1 || looks_like_proxy(profile_.functions[function].name))
    out_ << callgrind_proxy::namesake << namesake_numbers_[function];
  out_ << suffixes[kind] << '\n';
}

}  // namespace proflens
