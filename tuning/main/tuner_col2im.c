#include "tuning/tuner/tuner.h"

int main(int argc, char **argv)
{
    return tb_tuner_main(
        &(tb_tuner){"tuner_col2im",
                    "Does for col2im what tuner_im2col does for im2col, with the same flags and lists.",
                    "tuner_col2im --shapes layers.csv -channels_last 1 -precision 16",
                    .fixture = &tb_col2im_fixture},
        argc, argv);
}
