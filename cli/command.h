// command.h: what every command is, and the steps that most of them share.
#pragma once

#include <memory>

#include "cli/profile_options.h"
#include "writers/table.h"

namespace proflens::cli {

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(const Arguments& arguments) = 0;
  // Returns the exit status, or throws an Error.
  virtual int run() = 0;
};

std::unique_ptr<Command> report_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> cycles_command();
std::unique_ptr<Command> diff_command();
std::unique_ptr<Command> merge_command();
std::unique_ptr<Command> annotate_command();
std::unique_ptr<Command> info_command();

// Replaces this process with the viewer, or throws an Error.
[[noreturn]] void start_viewer(char** arguments);

void declare_files(const Arguments& arguments, std::vector<std::string>& files);
void declare_format(const Arguments& arguments, ReportFormat& format);

// ProfileOptions::read, with a progress bar. The profile is never freed: the program is about to end, and that would
// only take time.
[[nodiscard]] Profile& read_with_progress(ProfileOptions options, std::span<const std::string> files);

// To standard error.
void print_findings_in_brief(std::span<const Finding> findings);
void note_if_nothing_is_selected(Selection selection, const Profile& profile);

// Run `write` on standard output, or on standard error.
void print(const std::function<void(Output&)>& write);
void print_messages(const std::function<void(Output&)>& write);

// Throws an Error if `output` is one of the files that were named or read.
void refuse_to_overwrite(const std::string& output, std::span<const std::string> inputs, const SearchPaths& search,
                         const Profile& profile);

}  // namespace proflens::cli
