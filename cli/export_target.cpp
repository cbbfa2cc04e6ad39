#include "cli/export_target.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "support/escape.h"
#include "support/text.h"

namespace proflens::cli {

void ExportTarget::declare(const Arguments& arguments) {
  arguments.option("-o,--output", path_, "OUT", "The file to write, or - for standard output",
                   Arguments::Need::required);
  std::vector<std::string> names;
  std::string footer = "Formats, and the extensions that pick them:";
  for (const ExportFormat& each : export_formats()) {
    names.emplace_back(each.name);
    footer += fmt::format("\n  {:12}{:28}{}", each.name, each.description, fmt::join(each.extensions, " "));
  }
  arguments.choice("--to", named_format_, names,
                   fmt::format("The format (default: by the extension of OUT, else {})", usual_));
  arguments.footer(footer);
}

const ExportFormat& ExportTarget::format() const {
  return named_format_.empty() ? export_format_for(path_, usual_) : export_format_named(named_format_);
}

// As graph.png does, but neither callgrind.out.7 nor a name with no extension.
bool ExportTarget::name_may_mislead() const {
  const std::string_view name = base_name(path_);
  const auto ends_name = [&](std::string_view extension) { return name.ends_with(extension); };
  return named_format_.empty() && contains(name, ".") && !contains(name, usual_) &&
         std::ranges::none_of(format().extensions, ends_name);
}

void ExportTarget::write(const Profile& profile, WriteOptions options) const {
  options.metric = find_metric(profile, {});
  export_profile(profile, format(), options, path_);
  if (name_may_mislead()) {
    print_messages([&](Output& out) {
      out.print("note: {} is in the {} format, since its extension picks none. --to names another.\n", printable(path_),
                usual_);
    });
  }
  print_findings_in_brief(findings_of_all_events(profile));
}

}  // namespace proflens::cli
