# Prints the man page. A group of options that several commands have is listed once.
function plain(text) {
    return "\\&" replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
}

# `code` is set in bold.
function roff(text,    count, parts, at, result) {
    count = split(plain(text), parts, "`")
    for (at = 1; at <= count; at++) result = result (at % 2 ? parts[at] : "\\fB" parts[at] "\\fR")
    return result
}

function entry(option,    tag) {
    tag = "\\fB" replaced(plain(spellings[option]), ",", ", ") "\\fR"
    if (value[option] != "") tag = tag " \\fI" replaced(plain(value[option]), "|", "|\\:") "\\fR"
    return ".TP\n" tag "\n" roff(help[option]) "\n"
}

# Fills headings[command, 1...] and entries[command, HEADING], and counts the commands that have the same entries.
function gather(command,    number, option, heading) {
    for (number = 1; number <= options[command]; number++) {
        option = command SUBSEP number
        if (command > 0 && spellings[option] ~ /--(help|version)$/) continue
        heading = group[option]
        if (!((command, heading) in entries)) headings[command, ++heading_count[command]] = heading
        entries[command, heading] = entries[command, heading] entry(option)
    }
    for (number = 1; number <= heading_count[command]; number++) users[entries[command, headings[command, number]]]++
}

# An indented line is an example.
function print_footer(command,    number, line) {
    for (number = 1; number <= footer_lines[command]; number++) {
        line = footer[command, number]
        if (number == 1 || line == "") print ".PP"
        if (line != "") print (line ~ /^ / ? ".nf\n" plain(line) "\n.fi" : roff(line))
    }
}

function print_command(command,    number, heading, text, shared) {
    print ".SS " plain(name[0] " " name[command] " [OPTIONS] " operand[command])
    print roff(description[command]) "."
    if (operand[command] != "") print ".TP\n\\fI" plain(operand[command]) "\\fR\n" roff(operand_help[command])
    for (number = 1; number <= heading_count[command]; number++) {
        heading = headings[command, number]
        text = entries[command, heading]
        if (heading == "Options" || users[text] == 1) {
            printf "%s", text
            continue
        }
        shared = shared (shared == "" ? "" : ", ") "\\fB" plain(heading) "\\fR"
        if (!(text in is_listed)) shared_groups = shared_groups ".SS " plain(heading) "\n" text
        is_listed[text] = 1
    }
    if (shared != "") print ".PP\nIt also takes the options under " shared "."
    print_footer(command)
}

END {
    for (command = 0; command <= last; command++) gather(command)
    print ".TH PROFLENS 1 \"\" \"proflens " version "\" \"User Commands\"\n.ad l\n.nh"
    print ".SH NAME\nproflens \\- " tolower(summary)
    print ".SH SYNOPSIS\n\\fBproflens\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR] \\fIFILE\\fR..."
    print ".SH DESCRIPTION\n" roff(description[0])
    print_footer(0)
    printf ".SH OPTIONS\n%s", entries[0, "Options"]
    print ".SH COMMANDS"
    for (command = 1; command <= last; command++) print_command(command)
    printf ".SH SHARED OPTIONS\n%s", shared_groups
    print ".SH EXIT STATUS"
    print ".TP\n0\nSuccess."
    print ".TP\n1\n" roff("`check` found a problem, or `diff --fail-above` found a regression.")
    print ".TP\n2\nBad usage, or a file could not be read or written."
    print ".SH SEE ALSO\n.BR perf\\-record (1),\n.BR gprof (1),\n.BR valgrind (1),\n.BR kcachegrind (1)"
    print ".PP\nThe manual is in \\fIshare/doc/proflens\\fR under the installation prefix."
}
