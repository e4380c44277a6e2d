/* The library's disk cache and the driver's own, for the processes that are started from now on. */
#ifndef TB_BENCH_CACHES_H
#define TB_BENCH_CACHES_H

typedef enum { TB_COLD, TB_WARM, TB_OFF } tb_cache_state;

/* Both are kept in folders under `root`. Of the drivers, it controls PoCL and NVIDIA's. */
void tb_set_caches(const char *root, tb_cache_state ours, tb_cache_state drivers);

#endif
