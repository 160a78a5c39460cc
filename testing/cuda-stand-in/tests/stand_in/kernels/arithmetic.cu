// Each thread turns three 64-bit inputs into a row of results.
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define ROW                                                                                                            \
    u32 thread = blockIdx.x * blockDim.x + threadIdx.x;                                                                \
    u64 x = in[3 * thread], y = in[3 * thread + 1], z = in[3 * thread + 2];                                            \
    out += thread * width;

__device__ u64 bits(float value) { return value != value ? 1 : __float_as_uint(value); }
__device__ u64 bits(double value) { return value != value ? 1 : __double_as_longlong(value); }

extern "C" __global__ void integers(const u64 *__restrict__ in, u64 *out, u32 width) {
    ROW
    u32 a = x, b = y, c = z;
    int i = a, j = b;
    *out++ = a * b + c;
    *out++ = (u64)a * b + z;
    *out++ = (i64)i * j;
    *out++ = __umulhi(a, b);
    *out++ = (u32)__mulhi(i, j);
    *out++ = x * y - z;
    *out++ = __umul64hi(x, y);
    *out++ = __mul64hi(x, y);
    *out++ = b ? a / b : 0;
    *out++ = j > 0 ? i % j : 0;
    *out++ = y >> 20 ? x % (y >> 20) : 0;
    *out++ = (i64)x / 1000;
    *out++ = min(i, j) ^ (i64)max(a, b);
    *out++ = llabs((i64)x >> 1);
    *out++ = x << (c & 63) | (i64)y >> (b & 63);
    *out++ = a << 13 | a >> 19;
    *out++ = __funnelshift_r(a, b, c);
    *out++ = __popcll(x) + 100 * __clz(i) + 10000 * __ffsll(y);
    *out++ = __brevll(x) ^ __brev(b);
    *out++ = __byte_perm(a, b, 0x0527);
    *out++ = (i64)(signed char)a * (short)b;
    *out++ = (unsigned short)((unsigned short)a / (unsigned short)(b | 1));
    *out++ = x >> 11 & 0x3ff;
    *out++ = (i < j) + 2 * (a < b) + 4 * ((i64)x >= (i64)y) + 8 * (a == c != (x > z));
}

template <class F> __device__ void float_row(F a, F b, F c, u64 x, u64 *out) {
    *out++ = bits(a * b + c);
    *out++ = bits(fma(a, b, c));
    *out++ = bits(a / b - c);
    *out++ = bits(1 / a);
    *out++ = bits(sqrt(fabs(a)));
    *out++ = bits(copysign(-a, b));
    *out++ = bits(fmin(a, (F)2.5));
    *out++ = bits(fmax(a, (F)-2.5));
    *out++ = bits(floor(a));
    *out++ = bits(ceil(a));
    *out++ = bits(trunc(a));
    *out++ = bits(rint(a));
    *out++ = bits(round(a));
    *out++ = (a < b) + 2 * !(a >= c) + 4 * (b != c) + 8 * isinf(a) + 16 * isfinite(b);
    *out++ = bits((F)x);
    *out++ = bits((F)(i64)x);
    *out++ = bits((F)(u32)x);
    *out++ = bits((F)(int)x);
    *out++ = bits((float)a);
    *out++ = bits((double)a);
    *out++ = a == a ? (i64)a : 0;
    *out++ = a == a ? (u32)a : 0;
}

extern "C" __global__ void singles(const u64 *in, u64 *out, u32 width) {
    ROW
    float_row(__uint_as_float(x), __uint_as_float(y), __uint_as_float(z), x, out);
}

extern "C" __global__ void doubles(const u64 *in, u64 *out, u32 width) {
    ROW
    float_row(__longlong_as_double(x), __longlong_as_double(y), __longlong_as_double(z), x, out);
}

// NVIDIA's own sin and log: long code that nobody here wrote, with tables, calls and local arrays.
extern "C" __global__ void library(const u64 *in, u64 *out, u32 width) {
    ROW
    out[0] = bits(sinf(__uint_as_float(x)));
    out[1] = bits(logf(__uint_as_float(y)));
}
