# Prints the completion for bash.
function offer(option,    kind) {
    kind = kind_of(option)
    if (kind == "choice") return "offered=" quoted(replaced(value[option], "|", " "))
    return kind == "folder" ? "_filedir -d; return" : kind == "file" ? "_filedir; return" : "return"
}

END {
    print "# Completion of proflens for bash, with the bash-completion package. Generated from its options."
    print "_proflens() {"
    print "    local cur prev words cword split offered options"
    print "    _init_completion -s || return"
    print "    local command=${words[1]}"
    print "    ((cword > 1)) || command=" name[0]
    print "    case $command in"
    for (command = 0; command <= last; command++) {
        print "    " name[command] ")"
        all = ""
        print "        case $prev in"
        for (number = 1; number <= options[command]; number++) {
            option = command SUBSEP number
            all = all " " replaced(spellings[option], ",", " ")
            if (kind_of(option) != "flag") print "        " replaced(spellings[option], ",", " | ") ") " offer(option) " ;;"
        }
        print "        esac"
        print "        options=" quoted(all)
        if (command == 0) {
            for (other = 1; other <= last; other++) commands = commands " " name[other]
            print "        offered=" quoted(commands)
        }
        print "        ;;"
    }
    print "    esac"
    print "    [[ $cur != -* ]] || offered=$options"
    print "    if [[ $offered ]]; then mapfile -t COMPREPLY < <(compgen -W \"$offered\" -- \"$cur\"); else _filedir; fi"
    print "}"
    print "complete -F _proflens proflens"
}
