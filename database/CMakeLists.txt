# The program behind database/regenerate. It is linked without the tables that it writes.
tuneblas_find(sources generator/*.c)
tuneblas_program(database/generate SOURCES ${sources} LIBRARIES tuneblas_tuning)
