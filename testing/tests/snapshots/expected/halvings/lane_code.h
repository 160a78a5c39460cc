// What one lane computes, printed by FASI from the Rust.

#ifndef FASI_LANE_CODE_H
#define FASI_LANE_CODE_H

#include "kernel.h"

#include <cmath>

// Loops have labels so that Vitis's reports can name them.
#pragma GCC diagnostic ignored "-Wunused-label"

using std::copysign;

template <typename To, typename From> inline To bit_cast(From value) {
#pragma HLS inline
    union { From from; To to; } both;
    both.from = value;
    return both.to;
}

// The chip's operators give zero for a subnormal result. This makes a processor do the same.
template <typename Float> inline Float flush(Float x) {
#pragma HLS inline
#ifdef __SYNTHESIS__
    return x;
#else
    return std::fpclassify(x) == FP_SUBNORMAL ? copysign((Float)0, x) : x;
#endif
}

template <typename Integer> inline Integer count_ones(Integer x) {
#pragma HLS inline
    Integer count = 0;
    each_bit: for (int bit = 0; bit < 8 * (int)sizeof(Integer); bit++) {
#pragma HLS unroll
        count += (x >> bit) & 1;
    }
    return count;
}

template <typename Integer> inline Integer leading_zeros(Integer x) {
#pragma HLS inline
    const uint64_t aligned = (uint64_t)x << (64 - 8 * (int)sizeof(Integer));
    return x == 0 ? 8 * (int)sizeof(Integer) : __builtin_clzll(aligned);
}

// What all members share.
struct Frame {
    uint64_t seed;
    // With the trial in its high bits.
    uint64_t iteration;
    uint64_t step_cap;
    uint32_t first_member;
    // How many members take part.
    uint32_t count;
};

// The first evaluation that failed. Its site is 0 while none has.
struct Fault {
    uint32_t site;
    uint32_t member;
};

inline void note(Fault &fault, uint32_t site, uint32_t member) {
#pragma HLS inline
    if (fault.site == 0) {
        fault.site = site;
        fault.member = member;
    }
}

static void map_particle(const Frame &in, int first, const real position[LANES][DIMS][GROUPS], real value[LANES][OUTPUTS][SLOTS], Fault &fault) {
#pragma HLS inline
    static uint64_t r0[LANES][SLOTS];
#pragma HLS array_partition variable=r0 type=complete dim=1
    static float r1[LANES][SLOTS];
#pragma HLS array_partition variable=r1 type=complete dim=1
    static float r2[LANES][SLOTS];
#pragma HLS array_partition variable=r2 type=complete dim=1
    static bool r3[LANES][SLOTS];
#pragma HLS array_partition variable=r3 type=complete dim=1
    static bool r4[LANES][SLOTS];
#pragma HLS array_partition variable=r4 type=complete dim=1
    static float saved_v1[LANES][SLOTS];
#pragma HLS array_partition variable=saved_v1 type=complete dim=1
    static float saved_v2[LANES][SLOTS];
#pragma HLS array_partition variable=saved_v2 type=complete dim=1
    static float saved_v3[LANES][SLOTS];
#pragma HLS array_partition variable=saved_v3 type=complete dim=1
    static bool saved_v4[LANES][SLOTS];
#pragma HLS array_partition variable=saved_v4 type=complete dim=1
    const uint64_t v5 = in.step_cap;
    map_particle_pass1: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
        map_particle_pass1_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
            const uint32_t place = (first + slot) * LANES + lane;
            const bool takes_part = place < in.count;
            r0[lane][slot] = 0ull;
            const float v1 = position[lane][0][first + slot];
            r1[lane][slot] = v1;
            r2[lane][slot] = 0.0f;
            r3[lane][slot] = takes_part;
            saved_v1[lane][slot] = v1;
        }
    }
    {
        map_particle_pass2: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
            map_particle_pass2_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
                const float v2 = position[lane][1][first + slot];
                saved_v2[lane][slot] = v2;
            }
        }
        map_particle_loop3: for (;;) {
#pragma HLS pipeline off
#pragma HLS loop_flatten off
            bool v6 = false;
            map_particle_pass4: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                Fault in_group = {0, 0};
                map_particle_pass4_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
                    const uint32_t place = (first + slot) * LANES + lane;
                    const float v2 = saved_v2[lane][slot];
                    const uint64_t v7 = r0[lane][slot];
                    const bool v8 = v7 < v5;
                    const uint64_t v9 = v7 + 1ull;
                    const bool v10 = r3[lane][slot];
                    const bool v11 = !v10;
                    const bool v12 = v8 | v11;
                    note(in_group, v12 ? 0u : 1u, place);
                    const bool v13 = v10;
                    const uint64_t v14 = v7;
                    const uint64_t v15 = v13 ? v9 : v14;
                    r0[lane][slot] = v15;
                    const float v3 = r1[lane][slot];
                    const bool v16 = v2 < v3;
                    const bool v17 = !v16;
                    const bool v18 = v10;
                    const bool v4 = v18 & v17;
                    v6 |= v4;
                    saved_v3[lane][slot] = v3;
                    saved_v4[lane][slot] = v4;
                }
                note(fault, in_group.site, in_group.member);
            }
            if (fault.site != 0) return;
            if (v6) {
                map_particle_pass5: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                    map_particle_pass5_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
                        const bool v4 = saved_v4[lane][slot];
                        r4[lane][slot] = v4;
                    }
                }
                {
                    map_particle_pass6: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                        map_particle_pass6_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
                            const bool v19 = r4[lane][slot];
                            const bool v20 = !v19;
                            const bool v21 = r3[lane][slot];
                            const bool v22 = v21 & v20;
                            r3[lane][slot] = v22;
                        }
                    }
                    goto after26;
                }
                after26:;
            }
            bool v23 = false;
            map_particle_pass7: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                map_particle_pass7_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
                    const bool v24 = r3[lane][slot];
                    v23 |= v24;
                }
            }
            if (!v23) {
                goto after24;
            }
            map_particle_pass8: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=1
#pragma HLS loop_flatten off
                map_particle_pass8_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
                    const float v3 = saved_v3[lane][slot];
                    const float v25 = flush(v3 * 0.5f);
                    const bool v26 = r3[lane][slot];
                    const float v27 = r1[lane][slot];
                    const float v28 = v26 ? v25 : v27;
                    r1[lane][slot] = v28;
                    const float v29 = r2[lane][slot];
                    const float v30 = flush(v29 + 1.0f);
                    const bool v31 = v26;
                    const float v32 = v29;
                    const float v33 = v31 ? v30 : v32;
                    r2[lane][slot] = v33;
                }
            }
        }
    }
    after24:;
    map_particle_pass9: for (int slot = 0; slot < SLOTS; slot++) {
#pragma HLS pipeline II=2
#pragma HLS loop_flatten off
        map_particle_pass9_lanes: for (int lane = 0; lane < LANES; lane++) {
#pragma HLS unroll
            const float v1 = saved_v1[lane][slot];
            const float v34 = r2[lane][slot];
            const float v35 = r1[lane][slot];
            const float v36 = position[lane][1][first + slot];
            const float v37 = flush(v36 - v1);
            value[lane][0][slot] = v34;
            value[lane][1][slot] = v35;
            value[lane][2][slot] = v37;
        }
    }
}

#endif
