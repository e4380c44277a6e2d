# Turns a kernel source into a C array, with each #include "file" (relative to cl/) pasted in once.
# Usage: LC_ALL=C awk -v name=SYMBOL -f embed.awk cl/FILE.cl
function emit(text,    i) {
    for (i = 1; i <= length(text); i++)
        printf "%d,", code[substr(text, i, 1)]
    print "10,"
}

function paste(path,    line, number, parts, status) {
    if (path in pasted)
        return
    pasted[path] = 1
    emit("#line 1 \"" path "\"")
    while ((status = (getline line < path)) > 0) {
        number++
        if (line ~ /^#include "/) {
            split(line, parts, "\"")
            paste("cl/" parts[2])
            emit("#line " (number + 1) " \"" path "\"")
        } else {
            emit(line)
        }
    }
    if (status < 0) {
        print "embed.awk: cannot read " path > "/dev/stderr"
        exit 1
    }
}

BEGIN {
    for (i = 1; i < 128; i++)
        code[sprintf("%c", i)] = i
    print "const char " name "[] = {"
    paste(ARGV[1])
    print "0};"
}
