#include "tuning/tuner/tuner.h"

int main(int argc, char **argv)
{
    static const tb_tuner tuner = {
        .name = "tuner_xgemm",
        .summary = "Finds the fastest GEMM kernel for one problem or a list of them, writes the results as "
                   "JSON and\n"
                   "adds the winners to your store, where the library finds them. Problems are column-major.",
        .example = "tuner_xgemm -precision 32 -m 4096 -n 4096 -k 4096 --budget 60",
        .fixture = &tb_gemm_fixture,
        .has_scalars = true,
    };
    return tb_tuner_main(&tuner, argc, argv);
}
