# Reads what `proflens --help-table` prints and then, if the viewer was built, the same of proflens-gui.
# Command 0 is the program itself. Each of the other scripts prints one file from these arrays.
BEGIN { FS = "\t"; last = -1 }

$1 == "command" && $2 == "proflens-gui" {
    command = index_of["view"]
    options[command] = 0
    next
}
$1 == "command" {
    command = index_of[$2] = ++last
    name[command] = $2
    description[command] = $3
}
$1 == "operand" {
    operand[command] = $2
    operand_help[command] = $3
}
$1 == "option" {
    option = command SUBSEP (++options[command])
    spellings[option] = $2
    value[option] = $3
    help[option] = $4
    group[option] = $5
}
$1 == "footer" { footer[command, ++footer_lines[command]] = $2 }

# What a shell can offer as the value of an option.
function kind_of(option) {
    if (value[option] == "") return "flag"
    if (value[option] ~ /\|/) return "choice"
    if (value[option] ~ /^DIR/) return "folder"
    if (value[option] ~ /^(FILE|PATH|OUT)/) return "file"
    return "text"
}

# A copy of `text` with each `from` as `to`. Unlike gsub, it treats backslashes alike in every awk.
function replaced(text, from, to,    result, at) {
    while ((at = index(text, from)) > 0) {
        result = result substr(text, 1, at - 1) to
        text = substr(text, at + length(from))
    }
    return result text
}

# For bash, zsh and fish alike.
function quoted(text) { return "'" replaced(text, "'", "'\\''") "'" }
