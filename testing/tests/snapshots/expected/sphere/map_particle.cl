// `map_particle`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__attribute__((reqd_work_group_size(128, 1, 1)))
__kernel void map_particle(
    __global const ulong *restrict status,
    __global float *position,
    __global float *best,
    __global float *best_value,
    __global const float *restrict frame,
    __global const float *restrict leader,
    __global const float *restrict settings,
    __global const float *restrict mean,
    __global const ulong *restrict seed,
    __global float *group_value,
    __global uint *group_key,
    __global ulong *group_fault,
    __global float *group_sum,
    const ulong groups,
    const ulong population,
    const ulong first,
    const ulong budget,
    const float horizon,
    const ulong leaves,
    const ulong reducers
) {
    __local float rank_value[128];
    __local uint rank_key[128];
    __local float terms[1024];
    float r0 = 0.0f;
    float r1 = 0.0f;
    float r2 = 0.0f;
    float r3 = 0.0f;
    float r4 = 0.0f;
    bool r5 = false;
    float r6 = 0.0f;
    bool r7 = false;
    ulong r8 = 0ul;
    float r9 = 0.0f;
    uint r10 = 0u;
    ulong r11 = 0ul;
    ulong r12 = 0ul;
    uint r13 = 0u;
    ulong r14 = 0ul;
    r2 = 0.0f;
    r3 = 0.0f;
    r0 = 0.0f;
    r1 = 0.0f;
    const ulong v361 = groups;
    const ulong v230 = population;
    const ulong v22 = first;
    const ulong v234 = budget;
    const float v24 = horizon;
    const ulong v307 = leaves;
    const ulong v320 = reducers;
    const uint v378 = (uint)((ulong)((uint)get_group_id(0)));
    const uint v379 = (uint)v361;
    const bool v380 = v379 == 0u;
    const uint v381 = v380 ? 1u : v379;
    const ulong v17 = (ulong)(v380 ? 0u : (v378 / v381));
    const ulong v305 = (ulong)(v378 % v381);
    const ulong v12 = (ulong)((uint)get_local_id(0));
    const ulong v388 = status[(v17 * 4ul) + 3];
    if (!(v388 != 0ul)) {
        const uint v62 = ((uint)(v305 * 128ul)) + ((uint)v12);
        const ulong v232 = (ulong)v62;
        const bool v360 = v232 < v230;
        const ulong v275 = (v17 * v361) + v305;
        const ulong v11 = v275 * 128ul;
        const ulong v1 = (v11 * 2ul) + v12;
        if (v360) {
            const float v3 = position[v1];
            const float v4 = position[v1 + 128];
            const float v6 = best[v1];
            r0 = v6;
            const float v7 = best[v1 + 128];
            r1 = v7;
            const bool v8 = v3 != v3;
            r2 = v8 ? v6 : v3;
            r3 = v8 ? v7 : v4;
        }
        if (v360) {
            const float v15 = best_value[v11 + v12];
            r4 = v15;
        }
        else {
            r4 = as_float(0x7fc00000u);
        }
        const float v217 = r4;
        r6 = v217;
        r7 = false;
        r5 = false;
        r8 = 0ul;
        if (v360) {
            const ulong v231 = ((v22 == 0ul) ? 0ul : (1ul + (v22 - 1ul))) * v230;
            if (!(!((v231 + v232) < v234))) {
                if (0ul < v22) {
                    const ulong v19 = v17 * 11ul;
                    const ulong v21 = v17 * 2ul;
                    const float v25 = ((float)v22) / v24;
                    const ulong v32 = seed[v17];
                    // map_dimension
                    const ulong v34 = v32 + 0x9e3779b97f4a7c15ul;
                    const ulong v39 = (v34 ^ (v34 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                    const ulong v44 = (v39 ^ (v39 >> 27ul)) * 0x94d049bb133111ebul;
                    const ulong v49 = (v44 ^ (v44 >> 31ul)) + (v22 * 0x9e3779b97f4a7c15ul);
                    const ulong v52 = (v49 ^ (v49 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                    const ulong v55 = (v52 ^ (v52 >> 27ul)) * 0x94d049bb133111ebul;
                    const ulong v57 = v55 ^ (v55 >> 31ul);
                    const uint v65 = (v62 * 0x9e3779b9u) + ((uint)(v57 >> 32ul));
                    const uint v70 = (v65 ^ (v65 >> 17u)) * 0xed5ad4bbu;
                    const uint v76 = ((v70 ^ (v70 >> 11u)) ^ ((uint)v57)) * 0xac4c1b51u;
                    const uint v80 = (v76 ^ (v76 >> 15u)) * 0x31848babu;
                    const float v86 = settings[0ul];
                    const float v88 = settings[1ul];
                    const uint v89 = (v80 ^ (v80 >> 14u)) + 0x9e3779b9u;
                    const uint v92 = (v89 ^ (v89 >> 17u)) * 0xed5ad4bbu;
                    const uint v96 = ((v92 ^ (v92 >> 11u)) ^ v65) * 0xac4c1b51u;
                    const uint v99 = (v96 ^ (v96 >> 15u)) * 0x31848babu;
                    const uint v101 = v99 ^ (v99 >> 14u);
                    const float v103 = (v88 - v86) * (((1.0f < v25) | (v25 != v25)) ? 1.0f : v25);
                    const float v104 = v86 + v103;
                    const uint v105 = v89 + 0x9e3779b9u;
                    const uint v108 = (v105 ^ (v105 >> 17u)) * 0xed5ad4bbu;
                    const uint v112 = ((v108 ^ (v108 >> 11u)) ^ v65) * 0xac4c1b51u;
                    const uint v115 = (v112 ^ (v112 >> 15u)) * 0x31848babu;
                    const uint v117 = v115 ^ (v115 >> 14u);
                    const uint v122 = as_uint((float)((int)(v101 | 1u)));
                    const float v131 = as_float((v122 & 0x7fffffu) | 0x3f800000u);
                    const float v136 = fma(fma(v131, 0.05657085f, (-0.44717956f)), v131, 1.4699568f);
                    const float v141 = fma((float)((int)(v122 & 0x7f800000u)), (-8.262958e-8f), 111.25905f);
                    const uint v143 = as_uint(fma(fma(v136, v131, (-2.8212025f)), v131, v141));
                    const float v148 = r2;
                    const float v149 = r0;
                    const float v151 = leader[v21];
                    const float v153 = mean[v21];
                    const float v160 = fma((float)((int)(v101 & 65535u)), 1.5258789e-5f, 7.6293945e-6f);
                    const float v165 = fma(as_float(v143 ^ (v122 & 0x80000000u)), v104 * (v153 - v148), fma(v160, v149 - v151, v151));
                    const float v167 = frame[v19];
                    const float v169 = (v167 < v165) ? v165 : v167;
                    const float v170 = frame[v19 + 2];
                    r2 = (v169 < v170) ? v169 : v170;
                    const uint v176 = as_uint((float)((int)(v117 | 1u)));
                    const float v182 = as_float((v176 & 0x7fffffu) | 0x3f800000u);
                    const float v184 = fma(fma(v182, 0.05657085f, (-0.44717956f)), v182, 1.4699568f);
                    const float v186 = fma((float)((int)(v176 & 0x7f800000u)), (-8.262958e-8f), 111.25905f);
                    const uint v188 = as_uint(fma(fma(v184, v182, (-2.8212025f)), v182, v186));
                    const float v192 = r3;
                    const float v193 = r1;
                    const float v194 = leader[v21 + 1];
                    const float v195 = mean[v21 + 1];
                    const float v199 = fma((float)((int)(v117 & 65535u)), 1.5258789e-5f, 7.6293945e-6f);
                    const float v204 = fma(as_float(v188 ^ (v176 & 0x80000000u)), v104 * (v195 - v192), fma(v199, v193 - v194, v194));
                    const float v205 = frame[v19 + 1];
                    const float v207 = (v205 < v204) ? v204 : v205;
                    const float v208 = frame[v19 + 3];
                    r3 = (v207 < v208) ? v207 : v208;
                    // end of map_dimension
                }
                // objective
                const float v212 = r2;
                const float v214 = r3;
                const float v216 = (v212 * v212) + (v214 * v214);
                // end of objective
                const bool v220 = (v216 < v217) | (v217 != v217);
                r5 = v220;
                r6 = v220 ? v216 : v217;
                r7 = v220;
                r8 = 0ul;
                const float v222 = r0;
                r0 = v220 ? v212 : v222;
                const float v224 = r1;
                r1 = v220 ? v214 : v224;
            }
        }
        const float v276 = r6;
        const ulong v280 = r8;
        const uint v278 = v62 | ((v280 == 0ul) ? 0x80000000u : 0u);
        r9 = v276;
        r10 = v278;
        r11 = 64ul;
        {
            for (;;) {
                const ulong v243 = r11;
                if (!(1ul <= v243)) {
                    goto after940;
                }
                if ((v243 <= v12) & (v12 < (2ul * v243))) {
                    const float v237 = r9;
                    const uint v238 = r10;
                    rank_value[v12] = v237;
                    rank_key[v12] = v238;
                }
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                if (v12 < v243) {
                    const float v241 = r9;
                    const uint v242 = r10;
                    const ulong v244 = v12 + v243;
                    const float v245 = rank_value[v244];
                    const uint v246 = rank_key[v244];
                    const bool v248 = v241 != v241;
                    const bool v249 = v245 != v245;
                    const bool v259 = (!((v241 < v245) | (v249 & (!v248)))) & (v246 < v242);
                    const bool v260 = ((v245 < v241) | (v248 & (!v249))) | v259;
                    r9 = v260 ? v245 : v241;
                    r10 = v260 ? v246 : v242;
                }
                r11 = v243 / 2ul;
            }
        }
        after940:;
        if (v12 < 1ul) {
            const float v271 = r9;
            const uint v272 = r10;
            if (v12 == 0ul) {
                rank_value[0ul] = v271;
                rank_key[0ul] = v272;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const uint v369 = rank_key[0ul];
        if (v369 == v278) {
            group_value[v275] = v276;
            group_key[v275] = v278;
            group_fault[v275] = v280;
        }
        const float v355 = r0;
        terms[v12] = v360 ? v355 : (-0.0f);
        const float v356 = r1;
        terms[v12 + 128] = v360 ? v356 : (-0.0f);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        r12 = 64ul;
        {
            for (;;) {
                const ulong v287 = r12;
                if (!(1ul <= v287)) {
                    goto after941;
                }
                if (v12 < v287) {
                    for (ulong v281 = 0; v281 < 2ul; v281++) {
                        const ulong v284 = (v281 * 128ul) + v12;
                        const float v286 = terms[v284];
                        const float v289 = terms[v284 + v287];
                        terms[v284] = v286 + v289;
                    }
                }
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                r12 = v287 / 2ul;
            }
        }
        after941:;
        const ulong v345 = v12 % 1ul;
        r14 = v12;
        {
            for (;;) {
                const ulong v334 = r14;
                if (!(v334 < 2ul)) {
                    goto after942;
                }
                const float v341 = terms[(v334 * 128ul) + v345];
                if (v345 == 0ul) {
                    const uint v306 = (uint)v305;
                    const uint v308 = (uint)v307;
                    const uint v310 = v308 - 1u;
                    const uint v301 = v306 >> (((uint)popcount((ulong)((~v308) & v310))) & 31u);
                    r13 = 0u;
                    for (ulong v295 = 0; v295 < 32ul; v295++) {
                        const uint v297 = r13;
                        const uint v304 = (v297 << 1u) | ((v301 >> (((uint)v295) & 31u)) & 1u);
                        r13 = v304;
                    }
                    const uint v318 = r13;
                    const uint v321 = (uint)v320;
                    const uint v328 = 31u - ((uint)popcount((ulong)((~v321) & (v321 - 1u))));
                    const ulong v337 = (((v17 * 2ul) + v334) * v307) + ((ulong)(v306 & v310));
                    const ulong v339 = (v337 * v320) + ((ulong)((v318 >> 1u) >> (v328 & 31u)));
                    group_sum[v339] = v341;
                }
                r14 = v334 + 128ul;
            }
        }
        after942:;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        const bool v374 = r7;
        const bool v351 = r5;
        if (v360) {
            const float v350 = r2;
            position[v1] = v351 ? as_float(0x7fc00000u) : v350;
            if (!v351) {
                const float v349 = r3;
                position[v1 + 128] = v349;
            }
        }
        if (v374) {
            best_value[v11 + v12] = v276;
            best[v1] = v355;
            best[v1 + 128] = v356;
        }
    }
}
