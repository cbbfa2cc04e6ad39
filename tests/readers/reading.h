// reading.h: what the tests of every reader ask of a profile.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "analysis/function_costs.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "readers/load_profile.h"
#include "support/error.h"
#include "support/text.h"

namespace proflens::test {

inline Profile read_bytes(std::string contents, const LoadOptions& options = {}) {
  return load_profile(Input::from_memory(std::move(contents), "/nowhere/input"), options);
}

// Fails the test if there is no error.
inline std::string error_of(std::string contents) {
  try {
    read_bytes(std::move(contents));
  } catch (const Error& error) {
    return error.what();
  }
  FAIL("the input was accepted");
  return {};
}

using Figures = std::map<std::string, std::int64_t>;

// The figures that are not zero, summed by function name.
template <class Figure>
Figures figures_of(const Profile& profile, Figure FunctionCost::* figure, MetricId metric = MetricId(0)) {
  const FunctionCosts costs = function_costs(profile, metric);
  Figures figures;
  for (const FunctionId id : profile.functions.ids()) {
    if (costs.of[id].*figure != 0) figures[profile.functions[id].name] += costs.of[id].*figure;
  }
  return figures;
}
inline Figures self_of(const Profile& profile) { return figures_of(profile, &FunctionCost::self); }
inline Figures inclusive_of(const Profile& profile) { return figures_of(profile, &FunctionCost::inclusive); }
inline Figures calls_of(const Profile& profile) { return figures_of(profile, &FunctionCost::calls); }

// The calls of each "caller>callee".
inline Figures arcs_of(const Profile& profile) {
  Figures arcs;
  for (const Arc& arc : profile.graph.arcs) {
    const FunctionId caller = profile.locations[arc.site].function;
    arcs[profile.functions[caller].name + ">" + profile.functions[arc.callee].name] += arc.calls;
  }
  return arcs;
}

// The codes of the findings, sorted and joined by spaces.
inline std::string codes_of(const Profile& profile, Severity least = Severity::note, std::string_view ignored = {}) {
  std::vector<std::string> codes;
  for (const Finding& finding : profile.findings) {
    if (finding.severity >= least && finding.code != ignored) codes.push_back(finding.code);
  }
  std::ranges::sort(codes);
  std::string joined;
  for (const std::string& code : codes) joined += (joined.empty() ? "" : " ") + code;
  return joined;
}

inline Finding required_finding(const Profile& profile, std::string_view code) {
  const auto found = std::ranges::find(profile.findings, code, &Finding::code);
  INFO("wanted " << code << ", found: " << codes_of(profile));
  REQUIRE(found != profile.findings.end());
  return *found;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// A text as editors and other systems save it. It must be ASCII, apart from the letter é.
inline std::vector<std::string> saved_forms_of(const std::string& text) {
  std::string wide = "\xff\xfe";
  for (const char letter : replaced(text, "é", "\xe9")) wide += {letter, '\0'};
  return {replaced(text, "\n", "\r\n"), "\xef\xbb\xbf" + text, wide, "\n\n" + replaced(text, "\n", "\n\n"),
          text.substr(0, text.find_last_not_of('\n') + 1)};
}

// Integers of any size and byte order, for binary formats.
struct ByteWriter {
  std::endian order = std::endian::little;
  std::string bytes;

  ByteWriter& put(std::size_t size, std::initializer_list<std::uint64_t> values) {
    for (const std::uint64_t value : values) {
      for (std::size_t at = 0; at < size; ++at) {
        bytes += static_cast<char>(value >> 8 * (order == std::endian::little ? at : size - 1 - at));
      }
    }
    return *this;
  }
};

}  // namespace proflens::test
