# The commands: tuneblas, and a tuner for each operation.
tuneblas_find(sources *.c)
tuneblas_find(programs main/*.c)
list(REMOVE_ITEM sources ${programs})
add_library(tuneblas_tuning STATIC ${sources} ${command_sources})
tuneblas_embed_kernels(tuneblas_tuning ${command_kernels})
target_link_libraries(tuneblas_tuning PUBLIC tuneblas_code tuneblas_csv ${CMAKE_DL_LIBS})

# A command holds its own copy of the library, since it uses the internal functions.
add_library(tuneblas_command INTERFACE)
target_sources(tuneblas_command INTERFACE $<TARGET_OBJECTS:tuneblas_tables>)
target_link_libraries(tuneblas_command INTERFACE tuneblas_tuning)

tuneblas_program(bin/tuneblas SOURCES main/tuneblas.c LIBRARIES tuneblas_command)
set(commands bin-tuneblas)

set(operation_list ${PROJECT_SOURCE_DIR}/src/core/operations.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${operation_list})
file(STRINGS ${operation_list} lines REGEX "^OPERATION")
foreach(line IN LISTS lines)
    string(REGEX MATCH "^OPERATION\\((.+), (.+)\\)" line "${line}")
    set(operation ${CMAKE_MATCH_1})
    set(tuner tuner_${CMAKE_MATCH_2})
    tuneblas_program(bin/${tuner} SOURCES main/tuner.c LIBRARIES tuneblas_command)
    target_compile_definitions(bin-${tuner} PRIVATE TUNED_OP=tb_${operation}_op)
    list(APPEND commands bin-${tuner})
endforeach()
set(commands ${commands} PARENT_SCOPE)
