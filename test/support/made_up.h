/* Made-up devices, configs and times, for testing the code that reads and ranks results. */
#ifndef TB_MADE_UP_H
#define TB_MADE_UP_H

#include "results/results.h"

/* A large GPU of no known architecture. */
tb_device made_up_gpu(const char *name);

/* The same under NVIDIA's driver of that major version. `capability` is times 10. */
tb_device made_up_nvidia(const char *name, uint64_t capability, unsigned driver);

tb_problem made_up_gemm(clblas_type type, uint64_t m, uint64_t n, uint64_t k);

/* A completed convolution, from settings of its fields such as "n=32 c=3 pass=1". */
tb_problem made_up_layer(clblas_type type, const char *settings);

/* Different configs of the portable family, the same on every call, that are legal for fp32 on that GPU. The
 * first MADE_UP_PLAIN need no scratch; the others need some at 256 x 256 x 4096. */
enum { MADE_UP_PLAIN = 12, MADE_UP_CONFIGS = 16 };
const tb_config *made_up_config(size_t index);

/* A section whose one result is that config, at 1 ms, from a run on that day of January 2020. */
tb_section *made_up_section(tb_results *results, const tb_device *device, tb_problem problem, size_t config,
                            int day);

/* Sections for seeded random shapes, with a time for each config from a toy GPU: waves of tiles, a memory
 * bound, a launch floor and 1% of noise. */
void made_up_survey(tb_results *results, const tb_device *device, clblas_type type, size_t shapes,
                    uint64_t seed);

/* A model that gives config 0 the time of 1 ms and config 1 more, until m passes 1024 and they trade places.
 * Its one measurement, at 64 cubed, has config 1 ahead of 0, and 2, which is not in the pool, ahead of both.
 */
void made_up_model(tb_results *results, const tb_device *device, clblas_type type);

/* These texts are malloc'd. The first is the results' file with the first `old` replaced. The second is a
 * CLBlast file for "Test GPU" in the oldest layout, plus `keys`, whose best result has these parameters. */
char *made_up_edit(const tb_results *results, const char *old, const char *new_text);
char *made_up_clblast(const char *family, const char *keys, const char *parameters);

#define MADE_UP_XGEMM                                                                                        \
    "\"KWG\": 16, \"KWI\": 2, \"MDIMC\": 16, \"MWG\": 128, \"NDIMC\": 8, \"NWG\": 64, \"SA\": 1, \"SB\": "   \
    "1, \"VWM\": 4, \"VWN\": 2"

void assert_contains(const char *text, const char *part);

/* "$TMPDIR/name", until the next call. */
const char *made_up_path(const char *name);

#endif
