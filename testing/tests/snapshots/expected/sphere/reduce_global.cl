// `reduce_global`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__kernel void reduce_global(
    __global const float *restrict group_value,
    __global const uint *restrict group_key,
    __global const float *restrict best,
    __global const float *restrict group_sum,
    __global float *mean,
    __global float *leader,
    __global ulong *status,
    __global const ulong *restrict group_fault,
    __global float *leader_value,
    const ulong dims,
    const ulong groups,
    const ulong reducers,
    const ulong sum_run,
    const ulong width,
    const ulong leaves,
    const ulong population,
    const ulong first,
    const float target,
    const ulong stall
) {
    __local float rank_value[256];
    __local uint rank_key[256];
    __local float terms[256];
    float array13[24];
    ulong r0 = 0ul;
    float r1 = 0.0f;
    uint r2 = 0u;
    float r3 = 0.0f;
    uint r4 = 0u;
    ulong r5 = 0ul;
    uint r6 = 0u;
    ulong r7 = 0ul;
    float r8 = 0.0f;
    ulong r9 = 0ul;
    ulong r10 = 0ul;
    uint r11 = 0u;
    uint r12 = 0u;
    bool r13 = false;
    ulong r14 = 0ul;
    for (ulong v1 = 0; v1 < 24ul; v1++) {
        array13[v1] = 0.0f;
    }
    const ulong v110 = dims;
    const ulong v5 = groups;
    const ulong v33 = reducers;
    const ulong v290 = sum_run;
    const ulong v307 = width;
    const ulong v104 = leaves;
    const ulong v216 = population;
    const ulong v261 = first;
    const float v278 = target;
    const ulong v282 = stall;
    const uint v341 = (uint)((ulong)((uint)get_group_id(0)));
    const uint v342 = (uint)v110;
    const bool v343 = v342 == 0u;
    const uint v344 = v343 ? 1u : v342;
    const ulong v10 = (ulong)(v343 ? 0u : (v341 / v344));
    const ulong v112 = (ulong)(v341 % v344);
    const ulong v38 = (ulong)((uint)get_local_id(0));
    r1 = as_float(0x7fc00000u);
    r2 = 0xffffffffu;
    r0 = v38;
    {
        for (;;) {
            const ulong v4 = r0;
            if (!(v4 < v5)) {
                goto after543;
            }
            const float v8 = r1;
            const uint v9 = r2;
            const ulong v12 = (v10 * v5) + v4;
            const float v14 = group_value[v12];
            const uint v16 = group_key[v12];
            const bool v18 = v8 != v8;
            const bool v19 = v14 != v14;
            const bool v30 = ((v14 < v8) | (v18 & (!v19))) | ((!((v8 < v14) | (v19 & (!v18)))) & (v16 < v9));
            r1 = v30 ? v14 : v8;
            r2 = v30 ? v16 : v9;
            r0 = v4 + v33;
        }
    }
    after543:;
    const float v351 = r1;
    const uint v352 = r2;
    const ulong v231 = (ulong)((uint)get_local_size(0));
    const ulong v354 = v231 / 2ul;
    r3 = v351;
    r4 = v352;
    r5 = v354;
    {
        for (;;) {
            const ulong v42 = r5;
            if (!(1ul <= v42)) {
                goto after544;
            }
            if ((v42 <= v38) & (v38 < (2ul * v42))) {
                const float v35 = r3;
                const uint v36 = r4;
                rank_value[v38] = v35;
                rank_key[v38] = v36;
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            if (v38 < v42) {
                const float v40 = r3;
                const uint v41 = r4;
                const ulong v43 = v38 + v42;
                const float v44 = rank_value[v43];
                const uint v45 = rank_key[v43];
                const bool v47 = v40 != v40;
                const bool v48 = v44 != v44;
                const bool v59 = ((v44 < v40) | (v47 & (!v48))) | ((!((v40 < v44) | (v48 & (!v47)))) & (v45 < v41));
                r3 = v59 ? v44 : v40;
                r4 = v59 ? v45 : v41;
            }
            r5 = v42 / 2ul;
        }
    }
    after544:;
    if (v38 < 1ul) {
        const float v73 = r3;
        const uint v74 = r4;
        if (v38 == 0ul) {
            rank_value[0ul] = v73;
            rank_key[0ul] = v74;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const float v269 = rank_value[0ul];
    const uint v287 = rank_key[0ul];
    const uint v82 = (uint)v38;
    r6 = 0u;
    for (ulong v76 = 0; v76 < 32ul; v76++) {
        const uint v78 = r6;
        const uint v85 = (v78 << 1u) | ((v82 >> (((uint)v76) & 31u)) & 1u);
        r6 = v85;
    }
    const uint v356 = r6;
    const uint v358 = (uint)v33;
    const uint v365 = 31u - ((uint)popcount((ulong)((~v358) & (v358 - 1u))));
    const ulong v106 = ((ulong)((v356 >> 1u) >> (v365 & 31u))) * v104;
    for (ulong v86 = 0; v86 < 24ul; v86++) {
        array13[v86] = (-0.0f);
    }
    r8 = (-0.0f);
    const ulong v373 = (v104 / 8ul) + ((ulong)(0ul < (v104 % 8ul)));
    for (ulong v91 = 0; v91 < v373; v91++) {
        const ulong v103 = 8ul * v91;
        const bool v109 = (v103 < v104) & ((v106 + v103) < v5);
        const ulong v114 = ((v10 * v110) + v112) * v104;
        const float v119 = v109 ? group_sum[((v114 + v103) * v33) + v38] : 0;
        const ulong v121 = v103 + 1ul;
        const bool v125 = (v121 < v104) & ((v106 + v121) < v5);
        const float v129 = v125 ? group_sum[((v114 + v121) * v33) + v38] : 0;
        const float v131 = (v109 ? v119 : (-0.0f)) + (v125 ? v129 : (-0.0f));
        const ulong v132 = v103 + 2ul;
        const bool v136 = (v132 < v104) & ((v106 + v132) < v5);
        const float v140 = v136 ? group_sum[((v114 + v132) * v33) + v38] : 0;
        const ulong v143 = v103 + 3ul;
        const bool v147 = (v143 < v104) & ((v106 + v143) < v5);
        const float v151 = v147 ? group_sum[((v114 + v143) * v33) + v38] : 0;
        const float v153 = (v136 ? v140 : (-0.0f)) + (v147 ? v151 : (-0.0f));
        const ulong v156 = v103 + 4ul;
        const bool v160 = (v156 < v104) & ((v106 + v156) < v5);
        const float v164 = v160 ? group_sum[((v114 + v156) * v33) + v38] : 0;
        const ulong v167 = v103 + 5ul;
        const bool v171 = (v167 < v104) & ((v106 + v167) < v5);
        const float v175 = v171 ? group_sum[((v114 + v167) * v33) + v38] : 0;
        const float v177 = (v160 ? v164 : (-0.0f)) + (v171 ? v175 : (-0.0f));
        const ulong v179 = v103 + 6ul;
        const bool v183 = (v179 < v104) & ((v106 + v179) < v5);
        const float v187 = v183 ? group_sum[((v114 + v179) * v33) + v38] : 0;
        const ulong v190 = v103 + 7ul;
        const bool v194 = (v190 < v104) & ((v106 + v190) < v5);
        const float v198 = v194 ? group_sum[((v114 + v190) * v33) + v38] : 0;
        const float v200 = (v183 ? v187 : (-0.0f)) + (v194 ? v198 : (-0.0f));
        r8 = (v131 + v153) + (v177 + v200);
        r7 = 0ul;
        {
            for (;;) {
                const ulong v88 = r7;
                if (!(((v91 >> (v88 & 63ul)) & 1ul) == 1ul)) {
                    goto after545;
                }
                const float v98 = (v88 < 24ul) ? array13[v88] : 0;
                const float v99 = r8;
                r8 = v98 + v99;
                r7 = v88 + 1ul;
            }
        }
        after545:;
        const float v203 = r8;
        const ulong v204 = r7;
        if (v204 < 24ul) array13[v204] = v203;
    }
    const float v374 = r8;
    terms[v38] = v374;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    r9 = v354;
    {
        for (;;) {
            const ulong v208 = r9;
            if (!(1ul <= v208)) {
                goto after546;
            }
            if (v38 < v208) {
                const float v207 = terms[v38];
                const float v210 = terms[v38 + v208];
                terms[v38] = v207 + v210;
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            r9 = v208 / 2ul;
        }
    }
    after546:;
    const ulong v233 = v38 % 1ul;
    r10 = v38;
    {
        for (;;) {
            const ulong v228 = r10;
            if (!(v228 < 1ul)) {
                goto after547;
            }
            const float v221 = terms[(v228 * v231) + v233];
            if (v233 == 0ul) {
                const float v222 = v221 + (((v216 % 128ul) == 0ul) ? (-0.0f) : 0.0f);
                mean[(v10 * v110) + v112] = v222 / ((float)v216);
            }
            r10 = v228 + v231;
        }
    }
    after547:;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (v38 == 0ul) {
        const uint v289 = v287 & 0x7fffffffu;
        const uint v291 = (uint)v290;
        const uint v292 = v291 - 1u;
        const uint v242 = v289 & v292;
        r11 = 0u;
        for (ulong v237 = 0; v237 < 32ul; v237++) {
            const uint v239 = r11;
            const uint v245 = (v239 << 1u) | ((v242 >> (((uint)v237) & 31u)) & 1u);
            r11 = v245;
        }
        const uint v296 = r11;
        const uint v304 = (31u - ((uint)popcount((ulong)((~v291) & v292)))) & 31u;
        const uint v306 = (v289 & (~v292)) | ((v296 >> 1u) >> v304);
        const uint v308 = (uint)v307;
        const bool v309 = v308 == 0u;
        const uint v310 = v309 ? 1u : v308;
        const uint v251 = v306 % v310;
        r12 = 0u;
        for (ulong v246 = 0; v246 < 32ul; v246++) {
            const uint v248 = r12;
            const uint v254 = (v248 << 1u) | ((v251 >> (((uint)v246) & 31u)) & 1u);
            r12 = v254;
        }
        const uint v314 = r12;
        const uint v322 = 31u - ((uint)popcount((ulong)((~v308) & (v308 - 1u))));
        const ulong v265 = (v10 * v5) + ((ulong)(v309 ? 0u : (v306 / v310)));
        const ulong v330 = ((v265 * v307) * v110) + ((ulong)((v314 >> 1u) >> (v322 & 31u)));
        const float v334 = best[v330 + (v112 * v307)];
        leader[(v10 * v110) + v112] = v334;
        if (v112 == 0ul) {
            const ulong v257 = status[(v10 * 4ul) + 3];
            r13 = !(v257 != 0ul);
        }
        else {
            r13 = false;
        }
        const bool v338 = r13;
        if (v338) {
            const ulong v266 = group_fault[v265];
            const float v268 = leader_value[v10];
            const bool v275 = (v269 < v268) | ((v268 != v268) & (!(v269 != v269)));
            if (v275) {
                r14 = v261;
            }
            else {
                const ulong v263 = status[(v10 * 4ul) + 1];
                r14 = v263;
            }
            const ulong v276 = r14;
            const bool v284 = ((v266 != 0ul) | (v269 <= v278)) | (v282 <= (v261 - v276));
            leader_value[v10] = v269;
            const ulong v285 = v10 * 4ul;
            status[v285] = v261;
            status[v285 + 1] = v276;
            status[v285 + 2] = v266;
            status[v285 + 3] = (ulong)v284;
        }
    }
}
