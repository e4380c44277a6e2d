/* The tuner command, for any operation that has a fixture. docs/tuning.md describes it. */
#ifndef TB_TUNER_H
#define TB_TUNER_H

#include "tuning/fixtures/fixture.h"

typedef struct {
    const char *name, *summary, *example;
    const tb_fixture *fixture;
    bool has_scalars; /* -alpha and -beta */
} tb_tuner;

int tb_tuner_main(const tb_tuner *tuner, int argc, char **argv);

#endif
