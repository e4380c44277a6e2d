# Turns a kernel into a C array, with each #include "file" (relative to cl/) pasted in once.
# From the project's root: cmake -DKERNEL=cl/FILE.cl -DOUTPUT=FILE.c -P cmake/embed_kernel.cmake
cmake_minimum_required(VERSION 3.21)

# Appends a file to `source`, and its path to `pasted`. The #line directives keep the compiler's messages true.
function(paste path)
    if(path IN_LIST pasted)
        return()
    endif()
    list(APPEND pasted ${path})
    file(READ ${path} rest)
    set(rest "\n${rest}")
    set(line 0)
    string(APPEND source "#line 1 \"${path}\"")
    while(rest MATCHES "\n#include \"([^\"]+)\"[^\n]*")
        set(header cl/${CMAKE_MATCH_1})
        string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
        string(LENGTH "${CMAKE_MATCH_0}" length)
        math(EXPR end "${start} + ${length}")
        string(SUBSTRING "${rest}" 0 ${start} before)
        string(SUBSTRING "${rest}" ${end} -1 rest)
        string(REGEX MATCHALL "\n" newlines "${before}\n")
        list(LENGTH newlines count)
        math(EXPR line "${line} + ${count}")
        math(EXPR next "${line} + 1")

        string(APPEND source "${before}\n")
        paste(${header})
        string(APPEND source "#line ${next} \"${path}\"")
    endwhile()
    set(source "${source}${rest}" PARENT_SCOPE)
    set(pasted ${pasted} PARENT_SCOPE)
endfunction()

paste(${KERNEL})

# The text goes in as numbers, because MSVC limits the length of a string literal.
string(REGEX REPLACE "\\.cl$" "" name tb_${KERNEL})
string(MAKE_C_IDENTIFIER ${name} name)
string(HEX "${source}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${name}[] = {\n${bytes}0};\n")

list(TRANSFORM pasted PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(rule ${OUTPUT}: ${pasted})
list(TRANSFORM rule REPLACE " " "\\\\ ")
list(JOIN rule " " rule)
file(WRITE ${OUTPUT}.d "${rule}\n")
