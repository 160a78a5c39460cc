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
    __global const ulong *restrict seed,
    __global double *leader_value,
    __global ulong *status,
    __global const double *restrict settings,
    __global const double *restrict frame,
    __global double *leader,
    __global double *position,
    __global double *best,
    __global double *state,
    __global double *best_value,
    __global ulong *member_fault,
    __global const ulong *restrict extents,
    __global const ulong *restrict wide_data,
    const uint first_group,
    const ulong iterations,
    const ulong population,
    const ulong budget,
    const double target,
    const ulong stall
) {
    __local double vectors[8];
    __local double group_best[66];
    __local double rank_value[64];
    __local uint rank_key[64];
    double r0 = 0.0;
    double r1 = 0.0;
    double r2 = 0.0;
    double r3 = 0.0;
    double r4 = 0.0;
    double r5 = 0.0;
    uint r6 = 0u;
    bool r7 = false;
    double r8 = 0.0;
    double r9 = 0.0;
    uint r10 = 0u;
    ulong r11 = 0ul;
    ulong r12 = 0ul;
    ulong r13 = 0ul;
    double r14 = 0.0;
    bool r15 = false;
    bool r16 = false;
    ulong r17 = 0ul;
    bool r18 = false;
    uint r19 = 0u;
    ulong r20 = 0ul;
    ulong r21 = 0ul;
    ulong r22 = 0ul;
    double r23 = 0.0;
    ulong r24 = 0ul;
    ulong r25 = 0ul;
    ulong r26 = 0ul;
    double r27 = 0.0;
    ulong r28 = 0ul;
    ulong r29 = 0ul;
    ulong r30 = 0ul;
    ulong r31 = 0ul;
    bool r32 = false;
    double r33 = 0.0;
    double r34 = 0.0;
    double r35 = 0.0;
    uint r36 = 0u;
    ulong r37 = 0ul;
    bool r38 = false;
    uint r39 = 0u;
    ulong r40 = 0ul;
    ulong r41 = 0ul;
    uint r42 = 0u;
    ulong r43 = 0ul;
    ulong r44 = 0ul;
    ulong r45 = 0ul;
    ulong r46 = 0ul;
    ulong r47 = 0ul;
    double r48 = 0.0;
    ulong r49 = 0ul;
    double r50 = 0.0;
    uint r51 = 0u;
    uint r52 = 0u;
    ulong r53 = 0ul;
    r19 = ((uint)get_local_id(0)) >> 16u;
    const uint v450 = r19;
    if (v450 == 0u) {
        r0 = 0.0;
        r2 = 0.0;
        r1 = 0.0;
        r3 = 0.0;
        r5 = 0.0;
        r20 = iterations;
        r21 = population;
        r22 = budget;
        r23 = target;
        r24 = stall;
        const uint v432 = first_group + ((uint)((ulong)((uint)get_group_id(0))));
        const ulong v442 = (ulong)v432;
        r25 = v442;
        const ulong v443 = seed[v442];
        r26 = v443;
        const double v444 = leader_value[v442];
        r27 = v444;
        const ulong v445 = v442 * 4ul;
        r28 = v445;
        const ulong v446 = status[v445];
        r29 = v446;
        const ulong v447 = status[v445 + 1];
        r30 = v447;
        const ulong v448 = status[v445 + 2];
        r31 = v448;
        const ulong v433 = status[v445 + 3];
        r32 = v433 != 0ul;
    }
    const ulong v366 = r20;
    const ulong v298 = r21;
    const ulong v304 = r22;
    const double v350 = r23;
    const ulong v354 = r24;
    const ulong v0 = r25;
    const ulong v357 = r26;
    const double v402 = r27;
    const ulong v209 = r28;
    const ulong v396 = r29;
    const ulong v399 = r30;
    const ulong v400 = r31;
    const bool v401 = r32;
    const uint v455 = r19;
    const uint v459 = r19;
    r19 = ((v455 == 0u) & (v401 == true)) ? 7258u : v459;
    const uint v468 = r19;
    if (v468 == 0u) {
        const double v462 = settings[0ul];
        r33 = v462;
        const double v463 = settings[1ul];
        r34 = v463;
        const double v464 = settings[2ul];
        r35 = v464;
        const uint v465 = (uint)get_local_id(0);
        r36 = v465;
        const ulong v466 = (ulong)v465;
        r37 = v466;
        const bool v467 = v465 < 2u;
        r38 = v467;
        if (v467) {
            const ulong v2 = v0 * 11ul;
            const double v7 = frame[v2 + v466];
            const ulong v11 = (ulong)(v465 * 4u);
            vectors[v11] = v7;
            const double v16 = frame[(v2 + 2ul) + v466];
            vectors[v11 + 1] = v16;
        }
        if (0ul < (v396 + 1ul)) {
            if (v467) {
                const double v20 = leader[(v0 * 2ul) + v466];
                vectors[((ulong)(v465 * 4u)) + 2] = v20;
            }
        }
    }
    const double v121 = r33;
    const double v82 = r34;
    const double v85 = r35;
    const uint v8 = r36;
    const ulong v3 = r37;
    const bool v23 = r38;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v477 = r19;
    if (v477 == 0u) {
        r12 = v396;
        r13 = v399;
        r17 = v400;
        r18 = v401;
        r14 = v402;
        const uint v471 = v8 & 31u;
        r39 = v471;
        const ulong v472 = (ulong)v471;
        r40 = v472;
        const ulong v473 = (v0 * 64ul) + v472;
        r41 = v473;
        const uint v474 = v471 + (v471 >> 5u);
        r42 = v474;
        const ulong v475 = (ulong)v474;
        r43 = v475;
        const double v406 = position[v473];
        const bool v407 = v406 != v406;
        const double v408 = position[v473];
        const double v409 = best[v473];
        r0 = v407 ? v409 : v408;
        group_best[v475] = v409;
        const double v412 = state[v473];
        r1 = v412;
        const double v413 = position[v473 + 32];
        const double v414 = best[v473 + 32];
        r2 = v407 ? v414 : v413;
        group_best[v475 + 33] = v414;
        const double v416 = state[v473 + 32];
        r3 = v416;
        const ulong v476 = (v0 * 32ul) + v472;
        r44 = v476;
        const double v418 = best_value[v476];
        const ulong v420 = false ? member_fault[v476] : 0;
        r8 = v418;
        r7 = v420 != 0ul;
        r15 = false;
        r16 = false;
    }
    const uint v336 = r39;
    const ulong v300 = r40;
    const ulong v369 = r41;
    const uint v375 = r42;
    const ulong v101 = r43;
    const ulong v227 = r44;
    const uint v481 = r19;
    if (v481 == 0u) {
        const ulong v358 = v357 + 0x9e3779b97f4a7c15ul;
        const ulong v361 = (v358 ^ (v358 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
        const ulong v364 = (v361 ^ (v361 >> 27ul)) * 0x94d049bb133111ebul;
        r45 = v364 ^ (v364 >> 31ul);
    }
    const ulong v27 = r45;
    r46 = 0ul;
    const uint v487 = r19;
    const uint v491 = r19;
    r19 = ((v487 == 0u) & (v366 == 0ul)) ? 7262u : v491;
    {
        for (;;) {
            const ulong v367 = r46;
            const uint v497 = r19;
            if (v497 == 0u) {
                const ulong v291 = r12;
                const ulong v494 = r13;
                r47 = v494;
                const double v495 = r14;
                r48 = v495;
                const ulong v496 = v291 + 1ul;
                r49 = v496;
                const ulong v299 = ((v496 == 0ul) ? 0ul : (1ul + (v496 - 1ul))) * v298;
                const uint v46 = (uint)v300;
                const ulong v301 = (ulong)v46;
                const bool v303 = v301 < v298;
                const double v307 = r8;
                const bool v308 = r7;
                const bool v309 = r15;
                const bool v310 = r16;
                const bool v168 = (v303 & ((v299 + v301) < v304)) & (!v308);
                if (0ul < v496) {
                    // map_dimension
                    if (v168) {
                        const ulong v28 = v27 + (v496 * 0x9e3779b97f4a7c15ul);
                        const ulong v33 = (v28 ^ (v28 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                        const ulong v38 = (v33 ^ (v33 >> 27ul)) * 0x94d049bb133111ebul;
                        const ulong v41 = v38 ^ (v38 >> 31ul);
                        const uint v49 = (v46 * 0x9e3779b9u) + ((uint)(v41 >> 32ul));
                        const uint v54 = (v49 ^ (v49 >> 17u)) * 0xed5ad4bbu;
                        const uint v60 = ((v54 ^ (v54 >> 11u)) ^ ((uint)v41)) * 0xac4c1b51u;
                        const uint v65 = (v60 ^ (v60 >> 15u)) * 0x31848babu;
                        const uint v69 = (v65 ^ (v65 >> 14u)) + 0x9e3779b9u;
                        const uint v72 = (v69 ^ (v69 >> 17u)) * 0xed5ad4bbu;
                        const uint v76 = ((v72 ^ (v72 >> 11u)) ^ v49) * 0xac4c1b51u;
                        const uint v79 = (v76 ^ (v76 >> 15u)) * 0x31848babu;
                        const uint v81 = v79 ^ (v79 >> 14u);
                        const double v84 = v82 * 1.52587890625e-5;
                        const double v86 = v85 * 1.52587890625e-5;
                        const uint v87 = v69 + 0x9e3779b9u;
                        const uint v90 = (v87 ^ (v87 >> 17u)) * 0xed5ad4bbu;
                        const uint v94 = ((v90 ^ (v90 >> 11u)) ^ v49) * 0xac4c1b51u;
                        const uint v97 = (v94 ^ (v94 >> 15u)) * 0x31848babu;
                        const uint v99 = v97 ^ (v97 >> 14u);
                        const double v100 = r0;
                        const double v102 = group_best[v101];
                        const double v103 = vectors[2ul];
                        const double v105 = vectors[0ul];
                        const double v107 = vectors[1ul];
                        const double v120 = r1;
                        const double v123 = fma(((double)((int)(v81 >> 16u))) * v84, v102 - v100, v121 * v120);
                        const double v124 = fma(((double)((int)(v81 & 65535u))) * v86, v103 - v100, v123);
                        const double v125 = v100 + v124;
                        const double v131 = ((v105 <= v125) & (v125 <= v107)) ? v124 : ((-0.5) * v124);
                        r1 = v131;
                        const double v133 = (v105 < v125) ? v125 : v105;
                        r0 = (v133 < v107) ? v133 : v107;
                        const double v136 = r2;
                        const double v137 = group_best[v101 + 33];
                        const double v139 = vectors[6ul];
                        const double v141 = vectors[4ul];
                        const double v143 = vectors[5ul];
                        const double v154 = r3;
                        const double v156 = fma(((double)((int)(v99 >> 16u))) * v84, v137 - v136, v121 * v154);
                        const double v157 = fma(((double)((int)(v99 & 65535u))) * v86, v139 - v136, v156);
                        const double v158 = v136 + v157;
                        const double v163 = ((v141 <= v158) & (v158 <= v143)) ? v157 : ((-0.5) * v157);
                        r3 = v163;
                        const double v165 = (v141 < v158) ? v158 : v141;
                        r2 = (v165 < v143) ? v165 : v143;
                    }
                    // end of map_dimension
                }
                // objective
                r4 = 0.0;
                r6 = 0u;
                if (v168) {
                    const ulong v210 = extents[v209];
                    const uint v173 = ((uint)v210) & 0x7fffffffu;
                    const ulong v213 = extents[v209 + 1];
                    const uint v171 = ((uint)v213) & 0x3fffffffu;
                    const ulong v216 = extents[v209 + 2];
                    const uint v183 = ((uint)v216) & 0x7fffffffu;
                    const ulong v218 = extents[v209 + 3];
                    const uint v181 = ((uint)v218) & 0x3fffffffu;
                    r4 = 0.0;
                    const ulong v205 = (ulong)((v181 < v171) ? v181 : v171);
                    const double v192 = r0;
                    const double v223 = r2;
                    const double v189 = -v223;
                    if (v205 <= 0x1000000000000ul) {
                        for (ulong v169 = 0; v169 < v205; v169++) {
                            const uint v170 = (uint)v169;
                            const ulong v179 = wide_data[(ulong)((v170 < v171) ? (v173 + v170) : 0u)];
                            const ulong v187 = wide_data[(ulong)((v170 < v181) ? (v183 + v170) : 0u)];
                            const double v194 = (v192 * exp_f64(v189 * as_double(v179))) - as_double(v187);
                            const double v195 = fabs(v194);
                            const double v202 = (v195 < 1.0) ? ((0.5 * v195) * v195) : (v195 - 0.5);
                            const double v203 = r4;
                            r4 = v203 + v202;
                        }
                        const double v206 = r4;
                        r5 = v206;
                    }
                    else {
                        r6 = 1u;
                    }
                }
                const uint v313 = r6;
                // end of objective
                const ulong v228 = (ulong)v313;
                const double v231 = r5;
                const bool v229 = v313 != 0u;
                const bool v318 = v168 & (((v231 < v307) | (v307 != v307)) | v229);
                if (v318) {
                    r7 = v229;
                    const double v232 = v229 ? as_double(0xfff0000000000000ul) : v231;
                    r8 = v232;
                    if (v232 == as_double(0xfff0000000000000ul)) {
                        member_fault[v227] = v228;
                    }
                }
                r16 = v318 | (v310 & (!v168));
                r15 = v309 | v318;
                if (v318) {
                    const double v234 = r0;
                    group_best[v101] = v234;
                    const double v235 = r2;
                    group_best[v101 + 33] = v235;
                }
                const double v323 = r8;
                const bool v324 = r7;
                const uint v329 = v303 ? (v46 | (v324 ? 0u : 0x80000000u)) : 0xffffffffu;
                rank_value[v3 + 32] = v323;
                rank_key[v3 + 32] = v329;
            }
            const ulong v292 = r47;
            const double v293 = r48;
            const ulong v24 = r49;
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            const uint v500 = r19;
            if (v500 == 0u) {
                if (v8 < 1u) {
                    const uint v265 = 32u * v8;
                    const ulong v266 = (ulong)v265;
                    const uint v241 = 32u + v265;
                    const double v267 = rank_value[v266 + 32];
                    const uint v268 = rank_key[v266 + 32];
                    r9 = v267;
                    r10 = v268;
                    for (ulong v236 = 0; v236 < 31ul; v236++) {
                        const double v239 = r9;
                        const uint v240 = r10;
                        const ulong v243 = (ulong)(v241 + (1u + ((uint)v236)));
                        const double v245 = rank_value[v243];
                        const uint v247 = rank_key[v243];
                        const bool v249 = v239 != v239;
                        const bool v250 = v245 != v245;
                        const bool v260 = (!((v239 < v245) | (v250 & (!v249)))) & (v247 < v240);
                        const bool v261 = ((v245 < v239) | (v249 & (!v250))) | v260;
                        r9 = v261 ? v245 : v239;
                        r10 = v261 ? v247 : v240;
                    }
                    const double v269 = r9;
                    const uint v270 = r10;
                    rank_value[v3] = v269;
                    rank_key[v3] = v270;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            const uint v507 = r19;
            if (v507 == 0u) {
                const double v503 = rank_value[0ul];
                r50 = v503;
                const uint v504 = rank_key[0ul];
                r51 = v504;
                const uint v333 = v504 & 0x7fffffffu;
                r52 = v333 >> 5u;
                const uint v281 = v333 & 31u;
                r53 = (ulong)v281;
                if ((v504 != 0xffffffffu) & (v281 == v336)) {
                    const uint v275 = v281 + (v281 >> 5u);
                    for (ulong v271 = 0; v271 < 2ul; v271++) {
                        const uint v272 = (uint)v271;
                        const double v278 = group_best[(ulong)(v275 + (v272 * 33u))];
                        vectors[((ulong)(v272 * 4u)) + 2] = v278;
                    }
                }
            }
            const double v331 = r50;
            const uint v332 = r51;
            const uint v284 = r52;
            const ulong v288 = r53;
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            const uint v511 = r19;
            if (v511 == 0u) {
                {
                    const bool v344 = (v331 < v293) | ((v293 != v293) & (!(v331 != v331)));
                    const ulong v345 = v344 ? v24 : v292;
                    if ((v332 & 0x80000000u) == 0u) {
                        const ulong v290 = member_fault[((v0 + ((ulong)v284)) * 32ul) + v288];
                        r11 = v290;
                    }
                    else {
                        r11 = 0ul;
                    }
                    const ulong v348 = r11;
                    const bool v356 = ((v348 != 0ul) | (v331 <= v350)) | (v354 <= (v24 - v345));
                    r12 = v24;
                    r13 = v345;
                    r17 = v348;
                    r18 = v356;
                    r14 = v331;
                    if (v356) {
                        r19 = 7256u;
                        goto after7266;
                    }
                }
                after7266:;
            }
            const ulong v514 = v367 + 1ul;
            r46 = v514;
            const uint v516 = r19;
            const uint v520 = r19;
            r19 = ((v516 == 0u) & (v514 == v366)) ? 7262u : v520;
            const uint v523 = r19;
            if (!(v523 == 0u)) {
                goto after7262;
            }
        }
    }
    after7262:;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v527 = r19;
    const uint v531 = r19;
    r19 = ((v527 == 7262u) & true) ? 0u : v531;
    const uint v535 = r19;
    const uint v539 = r19;
    r19 = ((v535 == 7256u) & true) ? 0u : v539;
    const uint v542 = r19;
    if (v542 == 0u) {
        const double v383 = r8;
        const bool v422 = r15;
        const bool v423 = r16;
        if (!v423) {
            const double v368 = r0;
            position[v369] = v368;
            const double v370 = r2;
            position[v369 + 32] = v370;
        }
        else {
            position[v369] = as_double(0x7ff8000000000000ul);
        }
        const double v425 = r1;
        state[v369] = v425;
        const double v426 = r3;
        state[v369 + 32] = v426;
        if (v422) {
            best_value[v227] = v383;
            for (ulong v372 = 0; v372 < 2ul; v372++) {
                const uint v373 = (uint)v372;
                const double v378 = group_best[(ulong)(v375 + (v373 * 33u))];
                best[v369 + ((ulong)(v373 * 32u))] = v378;
            }
        }
        if (v23) {
            const double v387 = vectors[((ulong)(v8 * 4u)) + 2];
            leader[(v0 * 2ul) + v3] = v387;
        }
        if (v8 == 0u) {
            const ulong v389 = r12;
            const ulong v390 = r13;
            const ulong v391 = r17;
            const bool v392 = r18;
            const double v393 = r14;
            status[v209] = v389;
            status[v209 + 1] = v390;
            status[v209 + 2] = v391;
            status[v209 + 3] = (ulong)v392;
            leader_value[v0] = v393;
        }
    }
    const uint v546 = r19;
    const uint v550 = r19;
    r19 = ((v546 == 7258u) & true) ? 0u : v550;
}
