# Prints the completion for zsh.
function action(option,    kind) {
    kind = kind_of(option)
    if (kind == "choice") return "(" replaced(value[option], "|", " ") ")"
    return kind == "folder" ? "_files -/" : kind == "file" ? "_files" : " "
}

function print_options(command,    number, option, count, each, at, text) {
    for (number = 1; number <= options[command]; number++) {
        option = command SUBSEP number
        text = "[" replaced(replaced(help[option], "[", "\\["), "]", "\\]") "]"
        count = split(spellings[option], each, ",")
        for (at = 1; at <= count; at++) {
            if (kind_of(option) == "flag") print "      " quoted(each[at] text) " \\"
            else print "      " quoted("*" each[at] (each[at] ~ /^--/ ? "=" : "+") text ":" value[option] ":" action(option)) " \\"
        }
    }
}

END {
    print "#compdef proflens"
    print "# Generated from the options of proflens."
    print "local -a commands=("
    for (command = 1; command <= last; command++) print "  " quoted(name[command] ":" description[command])
    print ")"
    print "if ((CURRENT == 2)); then"
    print "  _arguments \\"
    print_options(0)
    print "      '1:command:{_describe command commands}'"
    print "  return"
    print "fi"
    print "shift words"
    print "((CURRENT--))"
    print "case $words[1] in"
    for (command = 1; command <= last; command++) {
        print "  " name[command] ")"
        print "    _arguments \\"
        print_options(command)
        print "      '*:file:_files' ;;"
    }
    print "esac"
}
