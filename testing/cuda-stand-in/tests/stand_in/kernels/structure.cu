// Control flow, calls, every state space, and cooperation between threads.
typedef unsigned u32;
typedef unsigned long long u64;

struct Settings {
    u64 offset;
    u32 weights[4];
};

struct Walk {
    u32 steps;
    u64 peak;
};

__constant__ u32 primes[5] = {2, 3, 5, 7, 11};
__device__ short signs[3] = {-1, 0, 1};

__device__ __noinline__ Walk collatz(u64 value) {
    Walk walk = {0, value};
    for (; value > 1; walk.steps++) {
        if (walk.steps == 60) return walk;
        value = value & 1 ? 3 * value + 1 : value / 2;
        walk.peak = max(walk.peak, value);
    }
    return walk;
}

// Called with local and with shared memory, so its pointer stays generic.
__device__ __noinline__ void sort(u32 *items, int count) {
    for (int sorted = 1; sorted < count; sorted++)
        for (int at = sorted; at > 0 && items[at - 1] > items[at]; at--) {
            u32 larger = items[at - 1];
            items[at - 1] = items[at];
            items[at] = larger;
        }
}

extern "C" __global__ void __launch_bounds__(96, 2) walks(const uint4 *in, u64 *out, Settings settings) {
    __shared__ u32 rows[96][4];
    u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 four = in[thread];
    u32 own[4];
    u32 *items = four.x & 1 ? own : rows[threadIdx.x];
    items[0] = four.x, items[1] = four.y, items[2] = four.z, items[3] = four.w;
    sort(items, 4);
    Walk walk = collatz(items[1] & 0xffff);
    u64 scaled = walk.peak * primes[walk.steps % 5] * settings.weights[items[2] & 3];
    out[thread] = scaled + signs[items[3] % 3] + settings.offset;
}

extern "C" __global__ void reduce(const u64 *in, u32 count, u64 *sums, u64 *totals) {
    extern __shared__ u64 of_warp[];
    __shared__ u32 odd;
    u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) odd = 0;
    __syncthreads();

    u64 own = thread < count ? in[thread] : 0, sum = own;
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    u32 odd_lanes = __ballot_sync(~0u, own & 1);
    if (threadIdx.x % 32 == 0) {
        of_warp[threadIdx.x / 32] = sum;
        atomicAdd(&odd, __popc(odd_lanes));
    }
    __syncthreads();

    if (threadIdx.x < 32) {
        for (u32 half = blockDim.x / 64; half > 0; half /= 2) {
            if (threadIdx.x < half) of_warp[threadIdx.x] += of_warp[threadIdx.x + half];
            __syncwarp();
        }
    }
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = of_warp[0];
        __threadfence();
        atomicAdd(&totals[0], odd);
    }
    atomicMax((long long *)&totals[1], (long long)own);
    u64 seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(&totals[2], expected, expected ^ own);
    } while (seen != expected);
}
