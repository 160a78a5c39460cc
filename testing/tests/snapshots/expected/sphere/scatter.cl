// `scatter`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__kernel void scatter(
    __global float *position,
    __global float *leader_value,
    __global ulong *status,
    __global const float *restrict frame,
    __global float *best,
    __global const ulong *restrict seed,
    __global float *best_value,
    const ulong groups,
    const ulong width,
    const ulong dims,
    const ulong sum_run,
    const ulong population
) {
    uint r0 = 0u;
    uint r1 = 0u;
    uint r2 = 0u;
    uint r3 = 0u;
    uint r4 = 0u;
    uint r5 = 0u;
    uint r6 = 0u;
    const ulong v228 = groups;
    const ulong v33 = width;
    const ulong v167 = dims;
    const ulong v45 = sum_run;
    const uint v232 = (uint)((ulong)((uint)get_group_id(0)));
    const uint v233 = (uint)v228;
    const bool v234 = v233 == 0u;
    const uint v235 = v234 ? 1u : v233;
    const ulong v1 = (ulong)(v234 ? 0u : (v232 / v235));
    const ulong v239 = (ulong)(v232 % v235);
    const ulong v225 = (ulong)((uint)get_local_id(0));
    const ulong v224 = ((v1 * v228) + v239) * v33;
    const ulong v159 = (v224 * v167) + v225;
    if ((v239 == 0ul) & (v225 == 0ul)) {
        leader_value[v1] = as_float(0x7fc00000u);
        const ulong v5 = v1 * 4ul;
        status[v5 + 1] = 0ul;
        status[v5 + 3] = 0ul;
    }
    const uint v8 = (uint)(v239 * v33);
    const uint v9 = (uint)v225;
    const bool v178 = v33 == v45;
    if (v178) {
        r0 = v8 + v9;
    }
    else {
        r1 = 0u;
        for (ulong v11 = 0; v11 < 32ul; v11++) {
            const uint v13 = r1;
            r1 = (v13 << 1u) | ((v9 >> (((uint)v11) & 31u)) & 1u);
        }
        const uint v31 = r1;
        const uint v34 = (uint)v33;
        const uint v41 = 31u - ((uint)popcount((ulong)((~v34) & (v34 - 1u))));
        const uint v44 = v8 + ((v31 >> 1u) >> (v41 & 31u));
        const uint v46 = (uint)v45;
        const uint v47 = v46 - 1u;
        const uint v25 = v44 & v47;
        r2 = 0u;
        for (ulong v20 = 0; v20 < 32ul; v20++) {
            const uint v22 = r2;
            const uint v28 = (v22 << 1u) | ((v25 >> (((uint)v20) & 31u)) & 1u);
            r2 = v28;
        }
        const uint v50 = r2;
        const uint v58 = (31u - ((uint)popcount((ulong)((~v46) & v47)))) & 31u;
        r0 = (v44 & (~v47)) | ((v50 >> 1u) >> v58);
    }
    const uint v248 = r0;
    if (((ulong)v248) < population) {
        const ulong v168 = 5ul * v167;
        const ulong v171 = v1 * (v168 + 1ul);
        const ulong v107 = v171 + (2ul * v167);
        const ulong v112 = v171 + (3ul * v167);
        const ulong v115 = v171 + (4ul * v167);
        if (v178) {
            r3 = v8 + v9;
        }
        else {
            r4 = 0u;
            for (ulong v62 = 0; v62 < 32ul; v62++) {
                const uint v64 = r4;
                r4 = (v64 << 1u) | ((v9 >> (((uint)v62) & 31u)) & 1u);
            }
            const uint v79 = r4;
            const uint v81 = (uint)v33;
            const uint v88 = 31u - ((uint)popcount((ulong)((~v81) & (v81 - 1u))));
            const uint v91 = v8 + ((v79 >> 1u) >> (v88 & 31u));
            const uint v92 = (uint)v45;
            const uint v93 = v92 - 1u;
            const uint v75 = v91 & v93;
            r5 = 0u;
            for (ulong v70 = 0; v70 < 32ul; v70++) {
                const uint v72 = r5;
                const uint v78 = (v72 << 1u) | ((v75 >> (((uint)v70) & 31u)) & 1u);
                r5 = v78;
            }
            const uint v96 = r5;
            const uint v104 = (31u - ((uint)popcount((ulong)((~v92) & v93)))) & 31u;
            r3 = (v91 & (~v93)) | ((v96 >> 1u) >> v104);
        }
        const uint v179 = r3;
        const ulong v180 = seed[v1];
        // map_dimension
        const ulong v182 = v180 + 0x9e3779b97f4a7c15ul;
        const ulong v187 = (v182 ^ (v182 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
        const ulong v192 = (v187 ^ (v187 >> 27ul)) * 0x94d049bb133111ebul;
        const ulong v195 = v192 ^ (v192 >> 31ul);
        const ulong v198 = (v195 ^ (v195 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
        const ulong v201 = (v198 ^ (v198 >> 27ul)) * 0x94d049bb133111ebul;
        const ulong v203 = v201 ^ (v201 >> 31ul);
        const uint v129 = (v179 * 0x9e3779b9u) + ((uint)(v203 >> 32ul));
        const uint v210 = (v129 ^ (v129 >> 17u)) * 0xed5ad4bbu;
        const uint v214 = ((v210 ^ (v210 >> 11u)) ^ ((uint)v203)) * 0xac4c1b51u;
        const uint v217 = (v214 ^ (v214 >> 15u)) * 0x31848babu;
        r6 = v217 ^ (v217 >> 14u);
        const float v221 = (0ul < v167) ? frame[v171 + v168] : 0;
        const bool v152 = (v179 == 0u) & (v221 == 1.0f);
        for (ulong v108 = 0; v108 < v167; v108++) {
            const float v111 = frame[v107 + v108];
            const float v114 = frame[v112 + v108];
            const float v117 = frame[v115 + v108];
            const uint v118 = r6;
            const uint v120 = v118 + 0x9e3779b9u;
            r6 = v120;
            const uint v125 = (v120 ^ (v120 >> 17u)) * 0xed5ad4bbu;
            const uint v132 = ((v125 ^ (v125 >> 11u)) ^ v129) * 0xac4c1b51u;
            const uint v137 = (v132 ^ (v132 >> 15u)) * 0x31848babu;
            const float v146 = ((float)((int)((v137 ^ (v137 >> 14u)) >> 8u))) * 5.9604645e-8f;
            const float v153 = v152 ? v117 : ((v111 * (1.0f - v146)) + (v114 * v146));
            const float v155 = (v111 < v153) ? v153 : v111;
            position[v159 + (v108 * v33)] = (v155 < v114) ? v155 : v114;
        }
        // end of map_dimension
        for (ulong v161 = 0; v161 < v167; v161++) {
            const ulong v163 = v159 + (v161 * v33);
            const float v164 = position[v163];
            best[v163] = v164;
        }
        best_value[v224 + v225] = as_float(0x7fc00000u);
    }
}
