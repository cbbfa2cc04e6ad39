// cut_files_test.cpp: a file that is cut anywhere gives an error with its place, or a sound prefix.
#include <random>
#include <set>

#include "builders/locations.h"
#include "builders/scratch.h"
#include "fuzz/sandbox.h"
#include "fuzz/seeds.h"
#include "readers/reading.h"
#include "support/byte_cursor.h"

namespace proflens::test {
namespace {

// Every size of a small file. Of a large perf.data, each record's start and some random places.
std::set<std::size_t> cuts_of(const fuzz::Seed& seed) {
  std::set<std::size_t> sizes;
  constexpr std::size_t small = 3000;
  if (seed.bytes.size() <= small) {
    while (sizes.size() < seed.bytes.size()) sizes.insert(sizes.size());
    return sizes;
  }
  REQUIRE(seed.target == "perf");
  std::mt19937 random(1);
  while (sizes.size() < 50) sizes.insert(random() % seed.bytes.size());
  const ByteCursor file(as_bytes(seed.bytes), std::endian::little, seed.name);
  const std::size_t end = file.at(40).u64() + file.at(48).u64();
  for (std::size_t at = file.at(40).u64(); at < end; at += file.at(at + 6).u16()) sizes.insert(at);
  sizes.insert(end);
  return sizes;
}

// The other formats say neither how long they are nor that they end, so a prefix can be a whole file.
bool shows_its_end(const fuzz::Seed& seed) {
  return seed.target != "folded" && seed.target != "perf-script" && seed.target != "gmon" &&
         !seed.name.starts_with("pipe") && seed.name != "parts";
}

TEST_CASE("every fixture, cut anywhere, gives an error with the place or a sound prefix") {
  const fuzz::Sandbox sandbox;
  LoadOptions options = sandbox.options();
  options.inlines = options.lines = false;
  std::vector<fuzz::Seed> seeds = fuzz::profile_seeds();
  seeds.push_back({"perf", "demo", read_file(testdata("demo/perf.data"))});
  for (const fuzz::Seed& seed : seeds) {
    const Profile whole = read_bytes(seed.bytes, options);
    for (const std::size_t size : cuts_of(seed)) {
      INFO(seed.target << "/" << seed.name << " cut to " << size);
      Profile prefix;
      try {
        prefix = read_bytes(seed.bytes.substr(0, size), options);
      } catch (const Error& error) {
        const std::string_view message = error.what();
        INFO(message);
        CHECK((message.starts_with("/nowhere/input: offset ") || message.starts_with("/nowhere/input: line ")));
        continue;
      }
      // A text's first line or two can be a whole file of another format.
      if (prefix.description.format != whole.description.format) {
        CHECK(std::ranges::count(seed.bytes.substr(0, size), '\n') < 2);
        continue;
      }
      const bool says_so = contains(codes_of(prefix), "unfinished-file");
      for (const Metric& metric : prefix.metrics) {
        const auto same = std::ranges::find(whole.metrics, metric.name, &Metric::name);
        if (same == whole.metrics.end() || seed.name == "fractions") continue;
        CHECK(metric.total <= same->total);
        if (shows_its_end(seed)) CHECK((says_so || metric.total == same->total));
      }
    }
  }
}

}  // namespace
}  // namespace proflens::test
