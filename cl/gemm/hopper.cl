/* GEMM on the tensor cores of compute capability 9.0: a persistent, warp-specialised kernel in
 * which TMA feeds wgmma. src/ops/gemm/hopper.c has the parameters.
 *
 *                                  full[s]
 *       one warp --TMA--> a ring of -------> WARPGROUPS x 128 threads --wgmma--> sums --> C
 *     (producer)         STAGES steps <-------      (consumers)
 *                                  empty[s]
 *
 * Each work-group loops over work units, so the next unit's loads overlap this one's epilogue. Each
 * warpgroup computes TILE_M rows by 64 columns. wgmma's operands are swapped, C' = B' A', so that a
 * thread's adjacent sums are adjacent in a column of C.
 *
 * In hopper/, parameters.h checks the parameters, pipeline.h has the ring, loads.h the producer, multiply.h
 * the consumers' main loop, epilogue.h the stores, and kernel.h the kernel that joins them. blocks.h has the
 * main loop for block weights. */
#include "gemm/hopper/parameters.h"

#include "gemm/hopper/blocks.h"
#include "gemm/hopper/loads.h"

#include "gemm/hopper/kernel.h"
