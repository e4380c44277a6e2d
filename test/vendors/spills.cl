/* Keeps SUMS values alive through a loop, which is more than any GPU's work-item has registers for. */
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void spills(global float *x, int rounds)
{
    float sums[SUMS];
    x += get_local_id(0);
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        sums[i] = x[256 * i];
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < SUMS; i++)
            sums[i] = fma(sums[i], x[round], sums[(i + 1) % SUMS]);
#pragma unroll
    for (int i = 0; i < SUMS; i++)
        x[256 * i] = sums[i];
}
