// `map_particle`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__attribute__((reqd_work_group_size(256, 1, 1)))
__kernel void map_particle(
    __global const ulong *restrict seed,
    __global const ulong *restrict status,
    __global const ulong *restrict pause,
    __global const float *restrict settings,
    __global const float *restrict frame,
    __global const float *restrict leader,
    __global const float *restrict mean,
    __global float *position,
    __global float *best,
    __global float *best_value,
    __global ulong *member_fault,
    __global float *posted_sum,
    __global float *posted_value,
    __global uint *posted_key,
    __global float *posted_position,
    const uint first_group,
    const ulong groups,
    const ulong population,
    const ulong budget,
    const float horizon,
    const ulong leaves
) {
    __local float vectors[8];
    __local float group_best[528];
    __local float subtotals[18];
    __local float rank_value[288];
    __local uint rank_key[288];
    float r0 = 0.0f;
    float r1 = 0.0f;
    bool r2 = false;
    float r3 = 0.0f;
    float r4 = 0.0f;
    uint r5 = 0u;
    float r6 = 0.0f;
    uint r7 = 0u;
    uint r8 = 0u;
    ulong r9 = 0ul;
    ulong r10 = 0ul;
    ulong r11 = 0ul;
    float r12 = 0.0f;
    ulong r13 = 0ul;
    ulong r14 = 0ul;
    uint r15 = 0u;
    ulong r16 = 0ul;
    ulong r17 = 0ul;
    bool r18 = false;
    float r19 = 0.0f;
    float r20 = 0.0f;
    uint r21 = 0u;
    ulong r22 = 0ul;
    bool r23 = false;
    bool r24 = false;
    uint r25 = 0u;
    ulong r26 = 0ul;
    float r27 = 0.0f;
    uint r28 = 0u;
    r8 = ((uint)get_local_id(0)) >> 16u;
    const uint v554 = r8;
    if (v554 == 0u) {
        r0 = 0.0f;
        r1 = 0.0f;
        const ulong v544 = groups;
        r9 = v544;
        r10 = population;
        r11 = budget;
        r12 = horizon;
        r13 = leaves;
        const uint v528 = first_group + ((uint)((ulong)((uint)get_group_id(0))));
        const uint v529 = (uint)v544;
        const bool v530 = v529 == 0u;
        const uint v531 = v530 ? 1u : v529;
        const ulong v549 = (ulong)(v530 ? 0u : (v528 / v531));
        r14 = v549;
        r15 = v528 % v531;
        const ulong v551 = seed[v549];
        r16 = v551;
        const ulong v534 = v549 * 4ul;
        const ulong v535 = status[v534];
        const ulong v536 = status[v534 + 3];
        const ulong v552 = v535 + 1ul;
        r17 = v552;
        const ulong v538 = pause[0ul];
        r18 = (v536 != 0ul) | (v538 <= v552);
    }
    const ulong v424 = r9;
    const ulong v445 = r10;
    const ulong v472 = r11;
    const float v211 = r12;
    const ulong v321 = r13;
    const ulong v0 = r14;
    const uint v331 = r15;
    const ulong v26 = r16;
    const ulong v42 = r17;
    const bool v540 = r18;
    const uint v559 = r8;
    const uint v563 = r8;
    r8 = ((v559 == 0u) & (v540 == true)) ? 7253u : v563;
    const uint v572 = r8;
    if (v572 == 0u) {
        const float v566 = settings[0ul];
        r19 = v566;
        const float v567 = settings[1ul];
        r20 = v567;
        const uint v568 = (uint)get_local_id(0);
        r21 = v568;
        const ulong v569 = (ulong)v568;
        r22 = v569;
        const bool v570 = v568 < 2u;
        r23 = v570;
        if (v570) {
            const ulong v2 = v0 * 11ul;
            const float v7 = frame[v2 + v569];
            const ulong v11 = (ulong)(v568 * 4u);
            vectors[v11] = v7;
            const float v16 = frame[(v2 + 2ul) + v569];
            vectors[v11 + 1] = v16;
        }
        const bool v571 = 0ul < v42;
        r24 = v571;
        if (v571) {
            if (v570) {
                const ulong v18 = (v0 * 2ul) + v569;
                const float v20 = leader[v18];
                const ulong v22 = (ulong)(v568 * 4u);
                vectors[v22 + 2] = v20;
                const float v24 = mean[v18];
                vectors[v22 + 3] = v24;
            }
        }
    }
    const float v94 = r19;
    const float v93 = r20;
    const uint v8 = r21;
    const ulong v3 = r22;
    const bool v25 = r23;
    const bool v420 = r24;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v579 = r8;
    if (v579 == 0u) {
        const uint v575 = v8 & 255u;
        r25 = v575;
        const ulong v423 = (ulong)v575;
        const ulong v576 = (v0 * v424) + ((ulong)v331);
        r26 = v576;
        const ulong v226 = (v576 * 512ul) + v423;
        const ulong v142 = (ulong)(v575 + (v575 >> 5u));
        const float v431 = position[v226];
        const bool v432 = v431 != v431;
        const float v433 = position[v226];
        const float v434 = best[v226];
        const float v156 = v432 ? v434 : v433;
        r0 = v156;
        group_best[v142] = v434;
        const float v435 = position[v226 + 256];
        const float v436 = best[v226 + 256];
        const float v198 = v432 ? v436 : v435;
        r1 = v198;
        group_best[v142 + 264] = v436;
        const ulong v219 = (v576 * 256ul) + v423;
        const float v438 = best_value[v219];
        const ulong v439 = false ? member_fault[v219] : 0;
        const bool v440 = v439 != 0ul;
        r3 = v438;
        r2 = v440;
        const ulong v446 = ((v42 == 0ul) ? 0ul : (1ul + (v42 - 1ul))) * v445;
        const uint v449 = (uint)v423;
        const uint v451 = v449 & 127u;
        const uint v460 = ((v451 * 2050u) & 0x22110u) | ((v451 * 32800u) & 0x88440u);
        const uint v468 = (v449 & 0xffffff80u) | ((((v460 * 0x10101u) >> 16u) & 255u) >> 1u);
        const uint v57 = (v331 * 256u) + v468;
        const ulong v469 = (ulong)v57;
        const bool v471 = v469 < v445;
        const bool v217 = (v471 & ((v446 + v469) < v472)) & (!v440);
        if (v420) {
            const float v212 = ((float)v42) / v211;
            const float v96 = ((1.0f < v212) | (v212 != v212)) ? 1.0f : v212;
            // map_dimension
            if (v217) {
                const ulong v28 = v26 + 0x9e3779b97f4a7c15ul;
                const ulong v33 = (v28 ^ (v28 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                const ulong v38 = (v33 ^ (v33 >> 27ul)) * 0x94d049bb133111ebul;
                const ulong v44 = (v38 ^ (v38 >> 31ul)) + (v42 * 0x9e3779b97f4a7c15ul);
                const ulong v47 = (v44 ^ (v44 >> 30ul)) * 0xbf58476d1ce4e5b9ul;
                const ulong v50 = (v47 ^ (v47 >> 27ul)) * 0x94d049bb133111ebul;
                const ulong v52 = v50 ^ (v50 >> 31ul);
                const uint v60 = (v57 * 0x9e3779b9u) + ((uint)(v52 >> 32ul));
                const uint v65 = (v60 ^ (v60 >> 17u)) * 0xed5ad4bbu;
                const uint v71 = ((v65 ^ (v65 >> 11u)) ^ ((uint)v52)) * 0xac4c1b51u;
                const uint v76 = (v71 ^ (v71 >> 15u)) * 0x31848babu;
                const uint v80 = (v76 ^ (v76 >> 14u)) + 0x9e3779b9u;
                const uint v83 = (v80 ^ (v80 >> 17u)) * 0xed5ad4bbu;
                const uint v87 = ((v83 ^ (v83 >> 11u)) ^ v60) * 0xac4c1b51u;
                const uint v90 = (v87 ^ (v87 >> 15u)) * 0x31848babu;
                const uint v92 = v90 ^ (v90 >> 14u);
                const float v98 = v94 + ((v93 - v94) * v96);
                const uint v99 = v80 + 0x9e3779b9u;
                const uint v102 = (v99 ^ (v99 >> 17u)) * 0xed5ad4bbu;
                const uint v106 = ((v102 ^ (v102 >> 11u)) ^ v60) * 0xac4c1b51u;
                const uint v109 = (v106 ^ (v106 >> 15u)) * 0x31848babu;
                const uint v111 = v109 ^ (v109 >> 14u);
                const uint v116 = as_uint((float)((int)(v92 | 1u)));
                const float v125 = as_float((v116 & 0x7fffffu) | 0x3f800000u);
                const float v130 = fma(fma(v125, 0.05657085f, (-0.44717956f)), v125, 1.4699568f);
                const float v135 = fma((float)((int)(v116 & 0x7f800000u)), (-8.262958e-8f), 111.25905f);
                const uint v137 = as_uint(fma(fma(v130, v125, (-2.8212025f)), v125, v135));
                const float v143 = group_best[v142];
                const float v144 = vectors[2ul];
                const float v146 = vectors[3ul];
                const float v153 = fma((float)((int)(v92 & 65535u)), 1.5258789e-5f, 7.6293945e-6f);
                const float v159 = fma(as_float(v137 ^ (v116 & 0x80000000u)), v98 * (v146 - v156), fma(v153, v143 - v144, v144));
                const float v161 = vectors[0ul];
                const float v163 = (v161 < v159) ? v159 : v161;
                const float v165 = vectors[1ul];
                r0 = (v163 < v165) ? v163 : v165;
                const uint v171 = as_uint((float)((int)(v111 | 1u)));
                const float v177 = as_float((v171 & 0x7fffffu) | 0x3f800000u);
                const float v179 = fma(fma(v177, 0.05657085f, (-0.44717956f)), v177, 1.4699568f);
                const float v181 = fma((float)((int)(v171 & 0x7f800000u)), (-8.262958e-8f), 111.25905f);
                const uint v183 = as_uint(fma(fma(v179, v177, (-2.8212025f)), v177, v181));
                const float v187 = group_best[v142 + 264];
                const float v189 = vectors[6ul];
                const float v191 = vectors[7ul];
                const float v195 = fma((float)((int)(v111 & 65535u)), 1.5258789e-5f, 7.6293945e-6f);
                const float v201 = fma(as_float(v183 ^ (v171 & 0x80000000u)), v98 * (v191 - v198), fma(v195, v187 - v189, v189));
                const float v203 = vectors[4ul];
                const float v205 = (v203 < v201) ? v201 : v203;
                const float v207 = vectors[5ul];
                r1 = (v205 < v207) ? v205 : v207;
            }
            // end of map_dimension
        }
        // objective
        const float v224 = r0;
        const float v225 = r1;
        const float v221 = v217 ? ((v224 * v224) + (v225 * v225)) : 0.0f;
        // end of objective
        const bool v483 = v217 & ((v221 < v438) | (v438 != v438));
        if (v483) {
            r2 = false;
            r3 = v221;
            if (v221 == as_float(0xff800000u)) {
                member_fault[v219] = 0ul;
            }
        }
        if (v483) {
            group_best[v142] = v224;
            group_best[v142 + 264] = v225;
        }
        const float v229 = r3;
        const bool v484 = r2;
        if (!v483) {
            position[v226] = v224;
            position[v226 + 256] = v225;
        }
        else {
            position[v226] = as_float(0x7fc00000u);
        }
        if (v483) {
            best_value[v219] = v229;
            best[v226] = v224;
            best[v226 + 256] = v225;
        }
        const uint v490 = v471 ? (v57 | (v484 ? 0u : 0x80000000u)) : 0xffffffffu;
        const bool v494 = (v229 < as_float(0x7fc00000u)) | (!(v229 != v229));
        const bool v498 = (!(as_float(0x7fc00000u) < v229)) & (v490 < 0xffffffffu);
        const bool v499 = v494 | v498;
        r27 = v499 ? v229 : as_float(0x7fc00000u);
        r28 = v499 ? v490 : 0xffffffffu;
    }
    const uint v422 = r25;
    const ulong v401 = r26;
    const float v500 = r27;
    const uint v501 = r28;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v582 = r8;
    if (v582 == 0u) {
        if (v8 < 16u) {
            const ulong v236 = (ulong)(v8 * 33u);
            const float v237 = group_best[v236];
            const float v238 = group_best[v236 + 1];
            const float v240 = group_best[v236 + 2];
            const float v241 = group_best[v236 + 3];
            const float v244 = group_best[v236 + 4];
            const float v245 = group_best[v236 + 5];
            const float v247 = group_best[v236 + 6];
            const float v248 = group_best[v236 + 7];
            const float v251 = ((v237 + v238) + (v240 + v241)) + ((v244 + v245) + (v247 + v248));
            const float v252 = group_best[v236 + 8];
            const float v253 = group_best[v236 + 9];
            const float v255 = group_best[v236 + 10];
            const float v256 = group_best[v236 + 11];
            const float v259 = group_best[v236 + 12];
            const float v260 = group_best[v236 + 13];
            const float v262 = group_best[v236 + 14];
            const float v263 = group_best[v236 + 15];
            const float v266 = ((v252 + v253) + (v255 + v256)) + ((v259 + v260) + (v262 + v263));
            const float v268 = group_best[v236 + 16];
            const float v269 = group_best[v236 + 17];
            const float v271 = group_best[v236 + 18];
            const float v272 = group_best[v236 + 19];
            const float v275 = group_best[v236 + 20];
            const float v276 = group_best[v236 + 21];
            const float v278 = group_best[v236 + 22];
            const float v279 = group_best[v236 + 23];
            const float v282 = ((v268 + v269) + (v271 + v272)) + ((v275 + v276) + (v278 + v279));
            const float v283 = group_best[v236 + 24];
            const float v284 = group_best[v236 + 25];
            const float v286 = group_best[v236 + 26];
            const float v287 = group_best[v236 + 27];
            const float v290 = group_best[v236 + 28];
            const float v291 = group_best[v236 + 29];
            const float v293 = group_best[v236 + 30];
            const float v294 = group_best[v236 + 31];
            const float v297 = ((v283 + v284) + (v286 + v287)) + ((v290 + v291) + (v293 + v294));
            subtotals[(ulong)(((v8 >> 3u) * 9u) + (v8 & 7u))] = (v251 + v266) + (v282 + v297);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v585 = r8;
    if (v585 == 0u) {
        if (v25) {
            const ulong v305 = (ulong)(v8 * 9u);
            const float v306 = subtotals[v305];
            const float v307 = subtotals[v305 + 1];
            const float v309 = subtotals[v305 + 2];
            const float v310 = subtotals[v305 + 3];
            const float v313 = subtotals[v305 + 4];
            const float v314 = subtotals[v305 + 5];
            const float v316 = subtotals[v305 + 6];
            const float v317 = subtotals[v305 + 7];
            const float v320 = ((v306 + v307) + (v309 + v310)) + ((v313 + v314) + (v316 + v317));
            const uint v322 = (uint)v321;
            const uint v324 = v322 - 1u;
            const uint v332 = v331 >> (((uint)popcount((ulong)((~v322) & v324))) & 31u);
            const ulong v340 = (((v0 * v321) + ((ulong)(v331 & v324))) * 256ul) + ((ulong)v332);
            posted_sum[(v340 * 2ul) + v3] = v320;
        }
        rank_value[v3 + 32] = v500;
        rank_key[v3 + 32] = v501;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v588 = r8;
    if (v588 == 0u) {
        if (v8 < 8u) {
            const uint v373 = 32u * v8;
            const ulong v374 = (ulong)v373;
            const uint v349 = 32u + v373;
            const float v375 = rank_value[v374 + 32];
            const uint v376 = rank_key[v374 + 32];
            r4 = v375;
            r5 = v376;
            for (ulong v344 = 0; v344 < 31ul; v344++) {
                const float v347 = r4;
                const uint v348 = r5;
                const ulong v351 = (ulong)(v349 + (1u + ((uint)v344)));
                const float v353 = rank_value[v351];
                const uint v355 = rank_key[v351];
                const bool v357 = v347 != v347;
                const bool v358 = v353 != v353;
                const bool v368 = (!((v347 < v353) | (v358 & (!v357)))) & (v355 < v348);
                const bool v369 = ((v353 < v347) | (v357 & (!v358))) | v368;
                r4 = v369 ? v353 : v347;
                r5 = v369 ? v355 : v348;
            }
            const float v377 = r4;
            const uint v378 = r5;
            rank_value[v3] = v377;
            rank_key[v3] = v378;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v591 = r8;
    if (v591 == 0u) {
        const float v504 = rank_value[0ul];
        const uint v505 = rank_key[0ul];
        r6 = v504;
        r7 = v505;
        for (ulong v381 = 0; v381 < 7ul; v381++) {
            const float v379 = r6;
            const uint v380 = r7;
            const float v382 = rank_value[v381 + 1];
            const uint v383 = rank_key[v381 + 1];
            const bool v385 = v379 != v379;
            const bool v386 = v382 != v382;
            const bool v396 = (!((v379 < v382) | (v386 & (!v385)))) & (v383 < v380);
            const bool v397 = ((v382 < v379) | (v385 & (!v386))) | v396;
            r6 = v397 ? v382 : v379;
            r7 = v397 ? v383 : v380;
        }
        const float v402 = r6;
        const uint v404 = r7;
        const uint v507 = v404 & 0x7fffffffu;
        const uint v508 = v507 & 127u;
        const uint v513 = ((v508 * 2050u) & 0x22110u) | ((v508 * 32800u) & 0x88440u);
        const uint v519 = (v507 & 0xffffff80u) | ((((v513 * 0x10101u) >> 16u) & 255u) >> 1u);
        const uint v416 = v519 & 255u;
        if (v8 == 0u) {
            posted_value[v401] = v402;
            posted_key[v401] = v404;
        }
        if ((v404 != 0xffffffffu) & (v416 == v422)) {
            const uint v409 = v416 + (v416 >> 5u);
            const ulong v413 = v401 * 2ul;
            for (ulong v405 = 0; v405 < 2ul; v405++) {
                const float v412 = group_best[(ulong)(v409 + (((uint)v405) * 264u))];
                posted_position[v413 + v405] = v412;
            }
        }
    }
    const uint v595 = r8;
    const uint v599 = r8;
    r8 = ((v595 == 7253u) & true) ? 0u : v599;
}
