# Writes tb_builtin_tables, the list of all tables in some generated files.
# cmake "-DTABLES=A.c;B.c" -DOUTPUT=FILE.c -P cmake/list_tables.cmake
cmake_minimum_required(VERSION 3.21)

set(definition "^const tb_builtin_table ([a-z0-9_]+) = {$")
foreach(file IN LISTS TABLES)
    file(STRINGS ${file} names REGEX ${definition})
    list(TRANSFORM names REPLACE ${definition} "\\1")
    foreach(name IN LISTS names)
        string(APPEND declarations "extern const tb_builtin_table ${name};\n")
        string(APPEND entries "    &${name},\n")
    endforeach()
endforeach()

file(WRITE ${OUTPUT} "#include \"select/builtin.h\"\n${declarations}"
    "const tb_builtin_table *const tb_builtin_tables[] = {\n${entries}    NULL};\n")
