# Prints the completion for fish.
function offer(option,    kind) {
    kind = kind_of(option)
    if (kind == "choice") return " -x -a " quoted(replaced(value[option], "|", " "))
    if (kind == "folder") return " -x -a '(__fish_complete_directories)'"
    return kind == "file" ? " -r -F" : kind == "text" ? " -x" : ""
}

END {
    print "# Completion of proflens for fish. Generated from its options."
    print "function __proflens_command_is"
    print "    set -l words (commandline -opc)"
    print "    test \"$words[2]\" = \"$argv[1]\""
    print "end"
    for (command = 0; command <= last; command++) {
        if (command > 0) print "complete -c proflens -n __proflens_command_is -f -a " name[command] " -d " quoted(description[command])
        condition = quoted("__proflens_command_is " (command > 0 ? name[command] : ""))
        for (number = 1; number <= options[command]; number++) {
            option = command SUBSEP number
            names = ""
            count = split(spellings[option], each, ",")
            for (at = 1; at <= count; at++) names = names (each[at] ~ /^--/ ? " -l " substr(each[at], 3) : " -s " substr(each[at], 2))
            print "complete -c proflens -n " condition names offer(option) " -d " quoted(help[option])
        }
    }
}
