#include "tuning/tuner/tuner.h"

int main(int argc, char **argv)
{
    return tb_tuner_main(
        &(tb_tuner){"tuner_im2col",
                    "Finds the fastest im2col kernel for one layer or a list of them, writes the results as "
                    "JSON and\nadds the winners to your store, where the library finds them.",
                    "tuner_im2col -n 32 -c 64 -h 56 -w 56 -r 3 -s 3 -pad_h 1 -pad_w 1 --budget 20",
                    .fixture = &tb_im2col_fixture},
        argc, argv);
}
