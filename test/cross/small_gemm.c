/* One small GEMM, checked exactly. An emulated compiler takes a long time over each kernel. */
#include "examples/example.h"

enum { M = 9, N = 7, K = 5 };

int main(void)
{
    float a[M * K], b[K * N], c[M * N] = {0};
    for (int i = 0; i < M * K; i++)
        a[i] = (float)(i % 7 - 3);
    for (int i = 0; i < K * N; i++)
        b[i] = (float)(i % 5 - 2);
    session s = open_session();
    cl_mem buffers[] = {upload(s, a, sizeof a), upload(s, b, sizeof b), upload(s, c, sizeof c)};
    check(clblas_gemm(CLBLAS_F32, CLBLAS_COL_MAJOR, CLBLAS_NO_TRANS, CLBLAS_NO_TRANS, M, N, K, 1.0,
                      buffers[0], 0, M, buffers[1], 0, K, 0.0, buffers[2], 0, M, s.queue, 0, NULL, NULL),
          "clblas_gemm");
    download(s, buffers[2], c, sizeof c);
    int wrong = 0;
    for (int i = 0; i < M * N; i++) {
        float sum = 0;
        for (int l = 0; l < K; l++)
            sum += a[l * M + i % M] * b[i / M * K + l];
        wrong += c[i] != sum;
    }
    printf("%d of %d elements are wrong\n", wrong, M * N);
    close_session(s);
    return wrong != 0;
}
