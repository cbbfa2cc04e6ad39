#include "readers/gmon/program_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "binary/binary_finder.h"
#include "support/escape.h"
#include "support/mapped_file.h"
#include "support/text.h"

namespace proflens::gmon {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  std::string path;
  Program program;
  Fit fit;

  [[nodiscard]] bool fits() const { return fit.mismatch.empty(); }
};

struct Listing {
  std::vector<fs::path> files;
  std::vector<fs::path> folders;
};

// In the order of their names. An empty path is the working folder.
Listing list(const fs::path& folder) {
  constexpr std::size_t most_entries = 20'000;
  Listing listing;
  std::error_code problem;
  fs::directory_iterator entry(folder.empty() ? "." : folder, problem);
  for (std::size_t seen = 0; !problem && entry != fs::directory_iterator() && seen < most_entries;
       entry.increment(problem), ++seen) {
    std::error_code ignored;
    const fs::path name = entry->path().filename();
    if (entry->is_regular_file(ignored)) listing.files.push_back(folder / name);
    if (entry->is_directory(ignored) && !name.native().starts_with('.')) listing.folders.push_back(folder / name);
  }
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.folders);
  return listing;
}

bool is_executable(const fs::path& file) {
  std::error_code ignored;
  return (fs::status(file, ignored).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

bool is_newer(const std::string& file, const std::string& than) {
  std::error_code first;
  std::error_code second;
  return fs::last_write_time(file, first) > fs::last_write_time(than, second) && !first && !second;
}

class Search {
 public:
  Search(const Data& data, const std::string& profile_path, const SearchPaths& search)
      : data_(data),
        profile_path_(profile_path),
        folder_(fs::path(profile_path).parent_path()),
        finder_(search, profile_path) {}

  FoundProgram among(const std::vector<std::string>& paths) const {
    std::vector<Candidate> given;
    for (const std::string& path : paths) {
      given.push_back(test(path, Program(finder_.open(path))));
      if (given.back().fits()) return accept(given.back());
    }
    const auto program =
        std::ranges::find_if(given, [](const Candidate& one) { return one.program.image().is_program(); });
    const Candidate& wrong = program == given.end() ? given.front() : *program;
    std::vector<Candidate> nearby = candidates_in(list(folder_).files);
    for (const fs::path& folder : {fs::path(wrong.path).parent_path(), fs::path()}) {
      if (folder != folder_) std::ranges::move(candidates_in(list(folder).files), std::back_inserter(nearby));
    }
    if (!best_of(nearby)) nearby = candidates_below();
    return refuse(wrong, best_of(nearby));
  }

  FoundProgram beside_profile() const {
    const std::vector<Candidate> beside = candidates_in(list(folder_).files);
    if (const Candidate* best = best_of(beside)) return accept_one_of(beside, *best);
    const std::vector<Candidate> below = candidates_below();
    if (const Candidate* best = best_of(below)) return accept_one_of(below, *best);

    const auto usual =
        std::ranges::find_if(beside, [](const Candidate& one) { return base_name(one.path) == "a.out"; });
    if (usual != beside.end() || beside.size() == 1) {
      const Candidate& only = usual != beside.end() ? *usual : beside.front();
      return only.fits() ? accept(only) : refuse(only, nullptr);
    }
    return {.finding =
                Finding{.code = "missing-binary",
                        .severity = Severity::warning,
                        .share = 1,
                        .message = fmt::format("{}, so no function has a name.",
                                               beside.empty() ? "The program that wrote this file is not beside it"
                                                              : "None of the -pg programs beside this file fits it"),
                        .fix = "Name the program with --binary PATH."}};
  }

 private:
  [[nodiscard]] Candidate test(const std::string& path, Program program) const {
    Fit fit = test_fit(data_, program);
    return {path, std::move(program), std::move(fit)};
  }

  // The programs that were linked with -pg, and a.out.
  [[nodiscard]] std::vector<Candidate> candidates_in(const std::vector<fs::path>& files) const {
    std::vector<Candidate> candidates;
    for (const fs::path& file : files) {
      try {
        if (file.extension() == ".o" || !as_text(MappedFile::open(file)->bytes()).starts_with("\177ELF")) continue;
        const std::shared_ptr<const ElfFile> image = ElfFile::open(file);
        if (!image->is_program() || !image->has_code_bytes()) continue;
        const Program bare(std::make_shared<const Binary>(image, nullptr));
        // Nothing shows how a static program was linked once it is stripped.
        const bool may_fit = bare.is_static() && !bare.binary()->has_full_symbols();
        if (!bare.is_linked_for_profiling() && file.filename() != "a.out" && !may_fit) continue;
        Candidate candidate = test(file, Program(finder_.open(file)));
        if (!may_fit || file.filename() == "a.out" || (candidate.fits() && candidate.fit.is_confirmed)) {
          candidates.push_back(std::move(candidate));
        }
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a file that cannot be read is no candidate
      }
    }
    return candidates;
  }

  // A program is often run from above its build folder.
  [[nodiscard]] std::vector<Candidate> candidates_below() const {
    constexpr std::size_t most_folders = 64;
    constexpr std::size_t most_files = 256;
    std::vector<fs::path> folders = list(folder_).folders;
    if (folders.size() > most_folders) folders = {folder_ / "bin", folder_ / "build"};
    folders.push_back(folder_ / "build" / "bin");
    std::vector<fs::path> files;
    for (const fs::path& folder : folders) {
      if (files.size() < most_files) std::ranges::copy_if(list(folder).files, std::back_inserter(files), is_executable);
    }
    files.resize(std::min(files.size(), most_files));
    return candidates_in(files);
  }

  // One with symbols, and then one that was there when the profile was written.
  [[nodiscard]] const Candidate* best_of(const std::vector<Candidate>& candidates) const {
    const auto rank = [&](const Candidate& one) {
      return std::tuple(one.fits() && one.fit.is_confirmed, one.program.binary()->has_full_symbols(),
                        !is_newer(one.path, profile_path_));
    };
    const auto best = std::ranges::max_element(candidates, {}, rank);
    return best != candidates.end() && std::get<0>(rank(*best)) ? &*best : nullptr;
  }

  static Module module_of(const Candidate& candidate, BinaryStatus status) {
    std::error_code ignored;
    const ElfFile* const debug_file = candidate.program.binary()->debug_file();
    return {.path = fs::absolute(candidate.path, ignored).lexically_normal(),
            .build_id = status == BinaryStatus::mismatched ? "" : candidate.program.image().build_id(),
            .status = status,
            .found_at = candidate.path,
            .debug_file = debug_file && status != BinaryStatus::mismatched ? debug_file->path() : "",
            .is_main = true};
  }

  static FoundProgram accept(const Candidate& candidate) {
    const bool has_symbols = candidate.program.binary()->has_full_symbols();
    return {candidate.program, candidate.fit.load_address,
            module_of(candidate, has_symbols ? BinaryStatus::found : BinaryStatus::stripped)};
  }

  static FoundProgram accept_one_of(const std::vector<Candidate>& candidates, const Candidate& best) {
    FoundProgram found = accept(best);
    const auto names_differ = [&](const Candidate& other) {
      return &other != &best && other.fits() && other.fit.is_confirmed && other.program.binary()->has_full_symbols() &&
             !std::ranges::equal(other.program.symbols().symbols(), best.program.symbols().symbols(), {}, &Symbol::name,
                                 &Symbol::name);
    };
    if (const auto other = std::ranges::find_if(candidates, names_differ); other != candidates.end()) {
      found.finding = {
          .code = "ambiguous-binary",
          .severity = Severity::warning,
          .share = 1,
          .message = fmt::format("The names are those of {}, but {} fits this file as well.", best.path, other->path),
          .fix = "Name the program with --binary PATH."};
    }
    return found;
  }

  [[nodiscard]] FoundProgram refuse(const Candidate& wrong, const Candidate* right) const {
    Finding finding{.code = "wrong-binary", .severity = Severity::error, .share = 1, .modules = {wrong.path}};
    finding.message = fmt::format("This profile was not written by {}: {}.", wrong.path, wrong.fit.mismatch);
    if (right) {
      finding.message += fmt::format(" It fits {}.", right->path);
    } else if (is_newer(wrong.path, profile_path_)) {
      finding.message += " The program is newer than the profile, so it was likely rebuilt.";
    }
    finding.fix = fmt::format(
        "{}. To profile {}, {}run it to a normal exit: a program that is killed, calls _exit() or never ends writes no "
        "gmon.out, and an older one stays in place.",
        right ? fmt::format("To read this file, use --binary {}", shell_word(right->path))
              : "To read this file, name the very build that wrote it with --binary PATH",
        wrong.path,
        wrong.program.is_linked_for_profiling() || wrong.program.is_static() ? "" : "build it with -pg and ");
    return {.module = module_of(wrong, BinaryStatus::mismatched), .finding = std::move(finding)};
  }

  const Data& data_;
  const std::string& profile_path_;
  fs::path folder_;
  BinaryFinder finder_;
};

}  // namespace

FoundProgram find_program(const Data& data, const std::string& profile_path, const SearchPaths& search) {
  const Search finder(data, profile_path, search);
  return search.binaries.empty() ? finder.beside_profile() : finder.among(search.binaries);
}

}  // namespace proflens::gmon
