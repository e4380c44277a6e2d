/* The OpenCL built-ins that the kernels use, for clang's NVPTX target, which comes with none. */
#define BUILTIN static inline __attribute__((overloadable, always_inline))

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define get_local_id(dimension) ((size_t)(uint)__nvvm_read_ptx_sreg_tid_x())
#define get_group_id(dimension) ((size_t)(uint)__nvvm_read_ptx_sreg_ctaid_x())
#define get_num_groups(dimension) ((size_t)(uint)__nvvm_read_ptx_sreg_nctaid_x())
#define get_local_size(dimension) ((size_t)(uint)__nvvm_read_ptx_sreg_ntid_x())
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clz __builtin_clz
#define barrier(fences) __syncthreads()
#define mul_hi(a, b) __nvvm_mulhi_ui(a, b)
#define mul24(a, b) ((a) * (b))
#define upsample(high, low) ((ulong)(high) << 32 | (uint)(low))
#define fmin __builtin_fminf
#define fmax __builtin_fmaxf
#define fabs __builtin_fabsf

BUILTIN uint min(uint a, uint b)
{
    return a < b ? a : b;
}

BUILTIN int min(int a, int b)
{
    return a < b ? a : b;
}

BUILTIN ulong min(ulong a, ulong b)
{
    return a < b ? a : b;
}

BUILTIN float fma(float a, float b, float c)
{
    return __builtin_fmaf(a, b, c);
}

BUILTIN double fma(double a, double b, double c)
{
    return __builtin_fma(a, b, c);
}

BUILTIN int any(int8 x)
{
    return (x.s0 | x.s1 | x.s2 | x.s3 | x.s4 | x.s5 | x.s6 | x.s7) < 0;
}
