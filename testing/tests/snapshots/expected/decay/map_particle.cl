// `map_particle`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double exp_f64(double r2) {
    double r0 = 0.0;
    double r1 = 0.0;
    double r3 = 0.0;
    const double v1 = r2;
    const double v9 = fma(v1, 1.4426950408889634, 6755399441055744.0);
    const double v4 = v9 - 6755399441055744.0;
    const double v39 = fma(v4, (-2.3190468138462996e-17), fma(v4, (-0.6931471805599453), v1));
    const double v40 = v39 * v39;
    const double v43 = fma(v40, 2.5006711676202834e-8, 2.7557560812501286e-6);
    const double v47 = fma(fma(v43, v40, 0.00019841269542555077), v40, 0.008333333333472625);
    const double v52 = fma(v40, 2.763025276355677e-7, 2.48014930251195e-5);
    const double v56 = fma(fma(v52, v40, 0.0013888888943818217), v40, 0.0416666666665285);
    const double v59 = fma(fma(v47, v40, 0.1666666666666646), v39, fma(v56, v40, 0.5000000000000011));
    const double v17 = fma(fma(v59, v39, 1.0), v39, 1.0);
    if (!(fabs(v1) < 708.0)) {
        if (1100.0 < v1) {
            r0 = as_double(0x7ff0000000000000ul);
        }
        else {
            const double v7 = fma(v4, 0.5, 6755399441055744.0);
            const double v16 = as_double(0x3ff0000000000000ul + (as_ulong(v7) << 52ul));
            const ulong v21 = 0x3ff0000000000000ul + (as_ulong(v9 - (v7 - 6755399441055744.0)) << 52ul);
            const double v25 = (v1 < (-1100.0)) ? 0.0 : ((v17 * v16) * as_double(v21));
            r0 = v25;
        }
        const double v28 = r0;
        r1 = v28;
    }
    else {
        const double v33 = as_double(as_ulong(v17) + (as_ulong(v9) << 52ul));
        r1 = v33;
    }
    const double v66 = r1;
    r3 = v66;
    return r3;
}

__attribute__((reqd_work_group_size(32, 1, 1)))
__kernel void map_particle(
    __global ulong *status,
    __global double *position,
    __global double *best,
    __global double *best_value,
    __global const double *restrict frame,
    __global double *leader,
    __global const double *restrict settings,
    __global double *state,
    __global const ulong *restrict seed,
    __global const ulong *restrict extents,
    __global const ulong *restrict wide_data,
    __global double *leader_value,
    const ulong population,
    const ulong iterations,
    const ulong first,
    const ulong budget,
    const double target,
    const ulong stall
) {
    __local double rank_value[32];
    __local uint rank_key[32];
    double r0 = 0.0;
    double r1 = 0.0;
    double r2 = 0.0;
    double r3 = 0.0;
    double r4 = 0.0;
    double r5 = 0.0;
    double r6 = 0.0;
    uint r7 = 0u;
    bool r8 = false;
    double r9 = 0.0;
    bool r10 = false;
    ulong r11 = 0ul;
    double r12 = 0.0;
    uint r13 = 0u;
    ulong r14 = 0ul;
    ulong r15 = 0ul;
    r2 = 0.0;
    r3 = 0.0;
    r0 = 0.0;
    r1 = 0.0;
    r6 = 0.0;
    const ulong v245 = population;
    const ulong v327 = iterations;
    const ulong v239 = first;
    const ulong v249 = budget;
    const double v308 = target;
    const ulong v312 = stall;
    const uint v348 = (uint)((ulong)((uint)get_group_id(0)));
    const ulong v17 = (ulong)v348;
    const ulong v337 = (ulong)(v348 % 1u);
    const ulong v12 = (ulong)((uint)get_local_id(0));
    const ulong v212 = v17 * 4ul;
    const ulong v352 = status[v212 + 3];
    if (!(v352 != 0ul)) {
        const uint v54 = ((uint)(v337 * 32ul)) + ((uint)v12);
        const ulong v247 = (ulong)v54;
        const bool v316 = v247 < v245;
        const ulong v11 = (v17 + v337) * 32ul;
        const ulong v1 = (v11 * 2ul) + v12;
        if (v316) {
            const double v3 = position[v1];
            const double v4 = position[v1 + 32];
            const double v6 = best[v1];
            r0 = v6;
            const double v7 = best[v1 + 32];
            r1 = v7;
            const bool v8 = v3 != v3;
            r2 = v8 ? v6 : v3;
            r3 = v8 ? v7 : v4;
        }
        if (v316) {
            const double v15 = best_value[v11 + v12];
            r4 = v15;
        }
        else {
            r4 = as_double(0x7ff8000000000000ul);
        }
        const double v343 = r4;
        r9 = v343;
        r10 = false;
        r8 = false;
        r11 = 0ul;
        {
            for (ulong v240 = 0; v240 < v327; v240++) {
                if (v316) {
                    const ulong v39 = v239 + v240;
                    const ulong v246 = ((v39 == 0ul) ? 0ul : (1ul + (v39 - 1ul))) * v245;
                    const double v221 = r9;
                    const ulong v233 = r11;
                    if (!((!((v246 + v247) < v249)) | (v233 != 0ul))) {
                        if (0ul < v39) {
                            const ulong v19 = v17 * 11ul;
                            const ulong v21 = v17 * 2ul;
                            const ulong v23 = seed[v17];
                            // map_dimension
                            const ulong v25 = v23 + 0x9e3779b97f4a7c15ul;
                            const ulong v30 = (v25 ^ (v25 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                            const ulong v35 = (v30 ^ (v30 >> 27ul)) * 0x94d049bb133111ebul;
                            const ulong v41 = (v35 ^ (v35 >> 31ul)) + (v39 * 0x9e3779b97f4a7c15ul);
                            const ulong v44 = (v41 ^ (v41 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                            const ulong v47 = (v44 ^ (v44 >> 27ul)) * 0x94d049bb133111ebul;
                            const ulong v49 = v47 ^ (v47 >> 31ul);
                            const uint v57 = (v54 * 0x9e3779b9u) + ((uint)(v49 >> 32ul));
                            const uint v62 = (v57 ^ (v57 >> 17u)) * 0xed5ad4bbu;
                            const uint v68 = ((v62 ^ (v62 >> 11u)) ^ ((uint)v49)) * 0xac4c1b51u;
                            const uint v72 = (v68 ^ (v68 >> 15u)) * 0x31848babu;
                            const double v78 = settings[0ul];
                            const double v80 = settings[1ul];
                            const double v81 = settings[2ul];
                            const uint v82 = (v72 ^ (v72 >> 14u)) + 0x9e3779b9u;
                            const uint v85 = (v82 ^ (v82 >> 17u)) * 0xed5ad4bbu;
                            const uint v89 = ((v85 ^ (v85 >> 11u)) ^ v57) * 0xac4c1b51u;
                            const uint v92 = (v89 ^ (v89 >> 15u)) * 0x31848babu;
                            const uint v94 = v92 ^ (v92 >> 14u);
                            const double v96 = v80 * 1.52587890625e-5;
                            const double v97 = v81 * 1.52587890625e-5;
                            const uint v98 = v82 + 0x9e3779b9u;
                            const uint v101 = (v98 ^ (v98 >> 17u)) * 0xed5ad4bbu;
                            const uint v105 = ((v101 ^ (v101 >> 11u)) ^ v57) * 0xac4c1b51u;
                            const uint v108 = (v105 ^ (v105 >> 15u)) * 0x31848babu;
                            const uint v110 = v108 ^ (v108 >> 14u);
                            const double v111 = r2;
                            const double v112 = r0;
                            const double v114 = leader[v21];
                            const double v116 = frame[v19];
                            const double v117 = frame[v19 + 2];
                            const double v131 = state[v1];
                            const double v133 = fma(((double)((int)(v94 >> 16u))) * v96, v112 - v111, v78 * v131);
                            const double v134 = fma(((double)((int)(v94 & 65535u))) * v97, v114 - v111, v133);
                            const double v135 = v111 + v134;
                            const double v141 = ((v116 <= v135) & (v135 <= v117)) ? v134 : ((-0.5) * v134);
                            state[v1] = v141;
                            const double v143 = (v116 < v135) ? v135 : v116;
                            r2 = (v143 < v117) ? v143 : v117;
                            const double v146 = r3;
                            const double v147 = r1;
                            const double v148 = leader[v21 + 1];
                            const double v149 = frame[v19 + 1];
                            const double v150 = frame[v19 + 3];
                            const double v161 = state[v1 + 32];
                            const double v163 = fma(((double)((int)(v110 >> 16u))) * v96, v147 - v146, v78 * v161);
                            const double v164 = fma(((double)((int)(v110 & 65535u))) * v97, v148 - v146, v163);
                            const double v165 = v146 + v164;
                            const double v170 = ((v149 <= v165) & (v165 <= v150)) ? v164 : ((-0.5) * v164);
                            state[v1 + 32] = v170;
                            const double v172 = (v149 < v165) ? v165 : v149;
                            r3 = (v172 < v150) ? v172 : v150;
                            // end of map_dimension
                        }
                        // objective
                        r7 = 0u;
                        const ulong v178 = extents[v212];
                        const ulong v176 = extents[v212 + 1];
                        const ulong v186 = extents[v212 + 2];
                        const ulong v184 = extents[v212 + 3];
                        r5 = 0.0;
                        const ulong v207 = (v184 < v176) ? v184 : v176;
                        const double v194 = r2;
                        const double v215 = r3;
                        const double v191 = -v215;
                        if (v207 <= 0x1000000000000ul) {
                            for (ulong v175 = 0; v175 < v207; v175++) {
                                const ulong v182 = wide_data[(v175 < v176) ? (v178 + v175) : 0ul];
                                const ulong v189 = wide_data[(v175 < v184) ? (v186 + v175) : 0ul];
                                const double v196 = (v194 * exp_f64(v191 * as_double(v182))) - as_double(v189);
                                const double v197 = fabs(v196);
                                const double v204 = (v197 < 1.0) ? ((0.5 * v197) * v197) : (v197 - 0.5);
                                const double v205 = r5;
                                r5 = v205 + v204;
                            }
                            const double v208 = r5;
                            r6 = v208;
                        }
                        else {
                            r7 = 1u;
                        }
                        const uint v218 = r7;
                        // end of objective
                        const double v219 = r6;
                        const ulong v220 = (ulong)v218;
                        const bool v226 = ((v219 < v221) | (v221 != v221)) | (v220 != 0ul);
                        r8 = v226;
                        const double v229 = (v220 == 0ul) ? v219 : as_double(0xfff0000000000000ul);
                        r9 = v226 ? v229 : v221;
                        const bool v231 = r10;
                        r10 = v226 | v231;
                        r11 = v226 ? v220 : v233;
                        const double v235 = r0;
                        r0 = v226 ? v194 : v235;
                        const double v237 = r1;
                        r1 = v226 ? v215 : v237;
                    }
                }
                const double v298 = r9;
                const ulong v306 = r11;
                const ulong v291 = v239 + v240;
                const uint v320 = v54 | ((v306 == 0ul) ? 0x80000000u : 0u);
                r12 = v298;
                r13 = v320;
                r14 = 16ul;
                {
                    for (;;) {
                        const ulong v260 = r14;
                        if (!(1ul <= v260)) {
                            goto after927;
                        }
                        if ((v260 <= v12) & (v12 < (2ul * v260))) {
                            const double v254 = r12;
                            const uint v255 = r13;
                            rank_value[v12] = v254;
                            rank_key[v12] = v255;
                        }
                        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                        if (v12 < v260) {
                            const double v258 = r12;
                            const uint v259 = r13;
                            const ulong v261 = v12 + v260;
                            const double v262 = rank_value[v261];
                            const uint v263 = rank_key[v261];
                            const bool v265 = v258 != v258;
                            const bool v266 = v262 != v262;
                            const bool v276 = (!((v258 < v262) | (v266 & (!v265)))) & (v263 < v259);
                            const bool v277 = ((v262 < v258) | (v265 & (!v266))) | v276;
                            r12 = v277 ? v262 : v258;
                            r13 = v277 ? v263 : v259;
                        }
                        r14 = v260 / 2ul;
                    }
                }
                after927:;
                if (v12 < 1ul) {
                    const double v288 = r12;
                    const uint v289 = r13;
                    if (v12 == 0ul) {
                        rank_value[0ul] = v288;
                        rank_key[0ul] = v289;
                    }
                }
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                const uint v323 = rank_key[0ul];
                if (v323 == v320) {
                    const ulong v293 = v17 * 2ul;
                    const double v294 = r0;
                    leader[v293] = v294;
                    const double v295 = r1;
                    leader[v293 + 1] = v295;
                    const double v297 = leader_value[v17];
                    const bool v304 = (v298 < v297) | ((v297 != v297) & (!(v298 != v298)));
                    if (v304) {
                        r15 = v291;
                    }
                    else {
                        const ulong v292 = status[v212 + 1];
                        r15 = v292;
                    }
                    const ulong v305 = r15;
                    const bool v314 = ((v306 != 0ul) | (v298 <= v308)) | (v312 <= (v291 - v305));
                    leader_value[v17] = v298;
                    status[v212] = v291;
                    status[v212 + 1] = v305;
                    status[v212 + 2] = v306;
                    status[v212 + 3] = (ulong)v314;
                }
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                const ulong v325 = status[v212 + 3];
                if (v325 != 0ul) {
                    goto after926;
                }
            }
        }
        after926:;
        const double v334 = r9;
        const bool v345 = r10;
        const bool v330 = r8;
        if (v316) {
            const double v329 = r2;
            position[v1] = v330 ? as_double(0x7ff8000000000000ul) : v329;
            if (!v330) {
                const double v328 = r3;
                position[v1 + 32] = v328;
            }
        }
        if (v345) {
            best_value[v11 + v12] = v334;
            const double v335 = r0;
            best[v1] = v335;
            const double v336 = r1;
            best[v1 + 32] = v336;
        }
    }
}
