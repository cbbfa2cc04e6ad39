#include "cli/command.h"

#include <filesystem>

#include "cli/progress_bar.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "writers/findings_writer.h"

namespace proflens::cli {

void declare_files(const Arguments& arguments, std::vector<std::string>& files) {
  arguments.option("FILE", files, "",
                   "The profile, or - for standard input; several are summed. An executable counts as --binary",
                   Arguments::Need::required);
}

void declare_format(const Arguments& arguments, ReportFormat& format) {
  const auto take = [&format](const std::string& name) {
    if (name != "text" && name != "json" && name != "csv") throw Error("'" + name + "' is not text, json or csv");
    format = name == "json" ? ReportFormat::json : name == "csv" ? ReportFormat::csv : ReportFormat::text;
  };
  arguments.custom("--format", take, "text|json|csv", "How to print (default: text)");
}

Profile& read_with_progress(ProfileOptions options, std::span<const std::string> files) {
  static auto* const kept = new std::vector<std::unique_ptr<Profile>>;
  {
    ProgressBar bar;
    options.load.progress = &bar.progress();
    kept->push_back(std::make_unique<Profile>(options.read(files)));
  }
  note_if_nothing_is_selected(options.selection, *kept->back());
  return *kept->back();
}

void print_findings_in_brief(std::span<const Finding> findings) {
  print_messages([&](Output& out) { write_findings_in_brief(findings, out); });
}

void note_if_nothing_is_selected(Selection selection, const Profile& profile) {
  // Hiding drops no sample.
  selection.hide.clear();
  if (selection == Selection{} || !profile.samples.empty()) return;
  std::fputs(
      "note: No sample matches the selection. Without it, `proflens info` lists the threads and the duration, "
      "and `proflens report` the functions.\n",
      stderr);
}

void print(const std::function<void(Output&)>& write) {
  Output out = Output::to_file("-");
  write(out);
  out.commit();
}

void print_messages(const std::function<void(Output&)>& write) {
  std::string text;
  Output out = Output::to_string(text);
  write(out);
  out.commit();
  std::fputs(text.c_str(), stderr);
}

void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs, const SearchPaths& search,
                         const Profile& profile) {
  if (output == "-" || !is_regular_file(output)) return;
  const auto refuse = [&](const std::string& input) {
    std::error_code absent;
    if (std::filesystem::equivalent(output, input == "-" ? "/dev/stdin" : input, absent) ||
        (std::filesystem::is_directory(input, absent) &&
         std::filesystem::path(output).filename().string().starts_with("data") &&
         std::filesystem::equivalent(std::filesystem::canonical(output).parent_path(), input, absent))) {
      throw file_error(output, "this is an input, so it is not overwritten");
    }
  };
  for (const std::string& input : inputs) refuse(input);
  for (const std::string& binary : search.binaries) refuse(binary);
  refuse(search.kallsyms);
  refuse(profile.description.source);
  for (const Module& module : profile.modules) {
    for (const std::string* path : {&module.path, &module.found_at, &module.debug_file}) refuse(*path);
  }
}

}  // namespace proflens::cli
