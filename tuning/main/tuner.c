/* Every tuner_NAME command. The build sets TUNED_OP from core/operations.def. */
#include "tuning/tuner/tuner.h"

#include "platform/commands/this_process.h"

#ifndef TUNED_OP
#define TUNED_OP tb_gemm_op
#endif

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    return tb_tuner_main(&TUNED_OP, argc, argv);
}
