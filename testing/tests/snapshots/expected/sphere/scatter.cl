// `scatter`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__kernel void scatter(
    __global ulong *status,
    __global float *leader_value,
    __global const ulong *restrict seed,
    __global float *position,
    __global float *best,
    __global const float *restrict frame,
    __global float *best_value,
    const ulong groups,
    const ulong tiles,
    const ulong tile,
    const ulong slots,
    const ulong dims,
    const ulong sum_run,
    const ulong population
) {
    uint r0 = 0u;
    uint r1 = 0u;
    uint r2 = 0u;
    const ulong v227 = groups;
    const ulong v228 = tiles;
    const ulong v10 = tile;
    const ulong v213 = dims;
    const ulong v16 = sum_run;
    const ulong v251 = population;
    const ulong v258 = v227 * (v228 * v10);
    const ulong v263 = ((ulong)((uint)get_group_id(0))) * ((ulong)((uint)get_local_size(0)));
    const ulong v266 = v263 + ((ulong)((uint)get_local_id(0)));
    const bool v267 = v258 == 0ul;
    const ulong v268 = v267 ? 1ul : v258;
    const ulong v0 = v267 ? 0ul : (v266 / v268);
    const uint v224 = (uint)(v266 % v268);
    const uint v247 = (uint)v10;
    const bool v271 = v247 == 0u;
    const uint v272 = v271 ? 1u : v247;
    const uint v231 = v271 ? 0u : (v224 / v272);
    const ulong v236 = (ulong)(v224 % v272);
    if (!(slots <= v266)) {
        if (v224 == 0u) {
            const ulong v2 = v0 * 4ul;
            status[v2] = 0xfffffffffffffffful;
            status[v2 + 1] = 0ul;
            status[v2 + 2] = 0ul;
            status[v2 + 3] = 0ul;
            leader_value[v0] = as_float(0x7fc00000u);
        }
        const ulong v171 = seed[v0];
        const ulong v233 = (v0 * (v227 * v228)) + ((ulong)v231);
        const ulong v12 = (v233 * (v10 * v213)) + v236;
        const ulong v238 = 5ul * v213;
        const ulong v241 = v0 * (v238 + 1ul);
        const ulong v120 = v241 + (2ul * v213);
        const ulong v125 = v241 + (3ul * v213);
        const ulong v128 = v241 + (4ul * v213);
        const ulong v215 = v241 + v238;
        for (ulong v9 = 0; v9 < v213; v9++) {
            position[v12 + (v9 * v10)] = (-0.0f);
        }
        const uint v49 = v231 * v247;
        const uint v19 = (uint)v236;
        const bool v248 = v16 <= v10;
        if (v248) {
            const uint v17 = (uint)v16;
            const uint v18 = v17 - 1u;
            const uint v20 = v19 & v18;
            const uint v29 = ((v20 * 2050u) & 0x22110u) | ((v20 * 32800u) & 0x88440u);
            const uint v46 = (8u - ((uint)popcount((ulong)((~v17) & v18)))) & 31u;
            const uint v48 = (v19 & (~v18)) | ((((v29 * 0x10101u) >> 16u) & 255u) >> v46);
            r0 = v49 + v48;
        }
        else {
            const uint v51 = v49 + v19;
            const uint v52 = (uint)v16;
            const uint v53 = v52 - 1u;
            const uint v54 = v51 & v53;
            const uint v59 = ((v54 * 2050u) & 0x22110u) | ((v54 * 32800u) & 0x88440u);
            const uint v71 = (8u - ((uint)popcount((ulong)((~v52) & v53)))) & 31u;
            const uint v73 = (v51 & (~v53)) | ((((v59 * 0x10101u) >> 16u) & 255u) >> v71);
            r0 = v73;
        }
        const uint v249 = r0;
        if (v248) {
            const uint v74 = (uint)v16;
            const uint v75 = v74 - 1u;
            const uint v76 = v19 & v75;
            const uint v81 = ((v76 * 2050u) & 0x22110u) | ((v76 * 32800u) & 0x88440u);
            const uint v93 = (8u - ((uint)popcount((ulong)((~v74) & v75)))) & 31u;
            const uint v95 = (v19 & (~v75)) | ((((v81 * 0x10101u) >> 16u) & 255u) >> v93);
            r1 = v49 + v95;
        }
        else {
            const uint v97 = v49 + v19;
            const uint v98 = (uint)v16;
            const uint v99 = v98 - 1u;
            const uint v100 = v97 & v99;
            const uint v105 = ((v100 * 2050u) & 0x22110u) | ((v100 * 32800u) & 0x88440u);
            const uint v117 = (8u - ((uint)popcount((ulong)((~v98) & v99)))) & 31u;
            const uint v119 = (v97 & (~v99)) | ((((v105 * 0x10101u) >> 16u) & 255u) >> v117);
            r1 = v119;
        }
        const uint v199 = r1;
        // map_dimension
        r2 = 0u;
        if (((ulong)v249) < v251) {
            const ulong v173 = v171 + 0x9e3779b97f4a7c15ul;
            const ulong v178 = (v173 ^ (v173 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
            const ulong v183 = (v178 ^ (v178 >> 27ul)) * 0x94d049bb133111ebul;
            const ulong v186 = v183 ^ (v183 >> 31ul);
            const ulong v189 = (v186 ^ (v186 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
            const ulong v192 = (v189 ^ (v189 >> 27ul)) * 0x94d049bb133111ebul;
            const ulong v194 = v192 ^ (v192 >> 31ul);
            const uint v141 = (v199 * 0x9e3779b9u) + ((uint)(v194 >> 32ul));
            const uint v203 = (v141 ^ (v141 >> 17u)) * 0xed5ad4bbu;
            const uint v207 = ((v203 ^ (v203 >> 11u)) ^ ((uint)v194)) * 0xac4c1b51u;
            const uint v210 = (v207 ^ (v207 >> 15u)) * 0x31848babu;
            r2 = v210 ^ (v210 >> 14u);
            const float v216 = (0ul < v213) ? frame[v215] : 0;
            const bool v163 = (v199 == 0u) & (v216 == 1.0f);
            for (ulong v121 = 0; v121 < v213; v121++) {
                const float v124 = frame[v120 + v121];
                const float v127 = frame[v125 + v121];
                const float v130 = frame[v128 + v121];
                const uint v131 = r2;
                const uint v133 = v131 + 0x9e3779b9u;
                r2 = v133;
                const uint v138 = (v133 ^ (v133 >> 17u)) * 0xed5ad4bbu;
                const uint v144 = ((v138 ^ (v138 >> 11u)) ^ v141) * 0xac4c1b51u;
                const uint v149 = (v144 ^ (v144 >> 15u)) * 0x31848babu;
                const float v157 = ((float)((int)((v149 ^ (v149 >> 14u)) >> 8u))) * 5.9604645e-8f;
                const float v164 = v163 ? v130 : ((v124 * (1.0f - v157)) + (v127 * v157));
                const float v166 = (v124 < v164) ? v164 : v124;
                position[v12 + (v121 * v10)] = (v166 < v127) ? v166 : v127;
            }
        }
        // end of map_dimension
        for (ulong v219 = 0; v219 < v213; v219++) {
            const ulong v221 = v12 + (v219 * v10);
            const float v222 = position[v221];
            best[v221] = v222;
        }
        best_value[(v233 * v10) + v236] = as_float(0x7fc00000u);
    }
}
