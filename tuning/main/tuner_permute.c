#include "tuning/tuner/tuner.h"

int main(int argc, char **argv)
{
    return tb_tuner_main(&(tb_tuner){"tuner_permute",
                                     "Finds the fastest permute kernel for one problem or a list of them, "
                                     "writes the results as JSON and\nadds the winners to your store, where "
                                     "the library finds them. Axes are listed fastest first.",
                                     "tuner_permute --sizes 384,59,2320 --perm 2,1,0 --budget 20",
                                     .fixture = &tb_permute_fixture},
                         argc, argv);
}
