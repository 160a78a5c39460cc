// `reduce_global`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__attribute__((reqd_work_group_size(256, 1, 1)))
__kernel void reduce_global(
    __global const float *restrict posted_sum,
    __global const float *restrict posted_value,
    __global const uint *restrict posted_key,
    __global float *leader,
    __global const float *restrict posted_position,
    __global float *mean,
    __global float *leader_value,
    __global ulong *status,
    __global const ulong *restrict pause,
    __global const ulong *restrict member_fault,
    const ulong dims,
    const ulong leaves,
    const ulong groups,
    const ulong sum_run,
    const ulong tile,
    const ulong tiles,
    const ulong population,
    const float target,
    const ulong stall
) {
    __local float merged_terms[264];
    __local float rank_value[288];
    __local uint rank_key[288];
    __local float merged_subtotals[9];
    float array17[24];
    float r0 = 0.0f;
    float r1 = 0.0f;
    float r2 = 0.0f;
    float r3 = 0.0f;
    float r4 = 0.0f;
    float r5 = 0.0f;
    float r6 = 0.0f;
    float r7 = 0.0f;
    float r8 = 0.0f;
    ulong r9 = 0ul;
    float r10 = 0.0f;
    float r11 = 0.0f;
    uint r12 = 0u;
    float r13 = 0.0f;
    uint r14 = 0u;
    float r15 = 0.0f;
    uint r16 = 0u;
    ulong r17 = 0ul;
    uint r18 = 0u;
    ulong r19 = 0ul;
    ulong r20 = 0ul;
    ulong r21 = 0ul;
    ulong r22 = 0ul;
    ulong r23 = 0ul;
    ulong r24 = 0ul;
    float r25 = 0.0f;
    ulong r26 = 0ul;
    ulong r27 = 0ul;
    uint r28 = 0u;
    ulong r29 = 0ul;
    uint r30 = 0u;
    uint r31 = 0u;
    ulong r32 = 0ul;
    bool r33 = false;
    float r34 = 0.0f;
    uint r35 = 0u;
    ulong r36 = 0ul;
    uint r37 = 0u;
    ulong r38 = 0ul;
    bool r39 = false;
    r18 = ((uint)get_local_id(0)) >> 16u;
    const uint v615 = r18;
    if (v615 == 0u) {
        for (ulong v1 = 0; v1 < 24ul; v1++) {
            array17[v1] = 0.0f;
        }
        const ulong v601 = dims;
        r19 = v601;
        const ulong v8 = leaves;
        const ulong v602 = groups;
        r20 = v602;
        r21 = sum_run;
        r22 = tile;
        r23 = tiles;
        r24 = population;
        r25 = target;
        r26 = stall;
        const uint v520 = (uint)v601;
        const uint v523 = (uint)((ulong)((uint)get_group_id(0)));
        const bool v524 = v520 == 0u;
        const uint v525 = v524 ? 1u : v520;
        const ulong v609 = (ulong)(v524 ? 0u : (v523 / v525));
        r27 = v609;
        const uint v610 = v523 % v525;
        r28 = v610;
        const ulong v611 = (ulong)v610;
        r29 = v611;
        const ulong v529 = v601 - v611;
        const uint v612 = (v529 < 1ul) ? ((uint)v529) : 1u;
        r30 = v612;
        const uint v613 = (uint)get_local_id(0);
        r31 = v613;
        const ulong v614 = (ulong)v613;
        r32 = v614;
        if (v8 <= 8ul) {
            if (0ul < v8) {
                const bool v12 = (0u < v612) & ((v614 * v8) < v602);
                const float v22 = v12 ? posted_sum[((((v609 * v8) * 256ul) + v614) * v601) + v611] : 0;
                r0 = v12 ? v22 : (-0.0f);
            }
            else {
                r0 = (-0.0f);
            }
            const float v125 = r0;
            if (1ul < v8) {
                const bool v30 = (0u < v612) & (((v614 * v8) + 1ul) < v602);
                const ulong v36 = (((((v609 * v8) + 1ul) * 256ul) + v614) * v601) + v611;
                const float v37 = v30 ? posted_sum[v36] : 0;
                r1 = v30 ? v37 : (-0.0f);
            }
            else {
                r1 = (-0.0f);
            }
            const float v127 = r1;
            if (2ul < v8) {
                const bool v44 = (0u < v612) & (((v614 * v8) + 2ul) < v602);
                const ulong v50 = (((((v609 * v8) + 2ul) * 256ul) + v614) * v601) + v611;
                const float v51 = v44 ? posted_sum[v50] : 0;
                r2 = v44 ? v51 : (-0.0f);
            }
            else {
                r2 = (-0.0f);
            }
            const float v130 = r2;
            if (3ul < v8) {
                const bool v58 = (0u < v612) & (((v614 * v8) + 3ul) < v602);
                const ulong v64 = (((((v609 * v8) + 3ul) * 256ul) + v614) * v601) + v611;
                const float v65 = v58 ? posted_sum[v64] : 0;
                r3 = v58 ? v65 : (-0.0f);
            }
            else {
                r3 = (-0.0f);
            }
            const float v132 = r3;
            if (4ul < v8) {
                const bool v72 = (0u < v612) & (((v614 * v8) + 4ul) < v602);
                const ulong v78 = (((((v609 * v8) + 4ul) * 256ul) + v614) * v601) + v611;
                const float v79 = v72 ? posted_sum[v78] : 0;
                r4 = v72 ? v79 : (-0.0f);
            }
            else {
                r4 = (-0.0f);
            }
            const float v136 = r4;
            if (5ul < v8) {
                const bool v86 = (0u < v612) & (((v614 * v8) + 5ul) < v602);
                const ulong v92 = (((((v609 * v8) + 5ul) * 256ul) + v614) * v601) + v611;
                const float v93 = v86 ? posted_sum[v92] : 0;
                r5 = v86 ? v93 : (-0.0f);
            }
            else {
                r5 = (-0.0f);
            }
            const float v138 = r5;
            if (6ul < v8) {
                const bool v100 = (0u < v612) & (((v614 * v8) + 6ul) < v602);
                const ulong v106 = (((((v609 * v8) + 6ul) * 256ul) + v614) * v601) + v611;
                const float v107 = v100 ? posted_sum[v106] : 0;
                r6 = v100 ? v107 : (-0.0f);
            }
            else {
                r6 = (-0.0f);
            }
            const float v141 = r6;
            if (7ul < v8) {
                const bool v114 = (0u < v612) & (((v614 * v8) + 7ul) < v602);
                const ulong v120 = (((((v609 * v8) + 7ul) * 256ul) + v614) * v601) + v611;
                const float v121 = v114 ? posted_sum[v120] : 0;
                r7 = v114 ? v121 : (-0.0f);
            }
            else {
                r7 = (-0.0f);
            }
            const float v143 = r7;
            const float v146 = ((v125 + v127) + (v130 + v132)) + ((v136 + v138) + (v141 + v143));
            r8 = v146;
        }
        else {
            for (ulong v147 = 0; v147 < 24ul; v147++) {
                array17[v147] = (-0.0f);
            }
            r10 = (-0.0f);
            const ulong v268 = v8 >> 3ul;
            for (ulong v153 = 0; v153 < v268; v153++) {
                const ulong v167 = 8ul * v153;
                const bool v168 = 0u < v612;
                const ulong v169 = v614 * v8;
                const bool v172 = v168 & ((v169 + v167) < v602);
                const ulong v173 = v609 * v8;
                const float v179 = v172 ? posted_sum[((((v173 + v167) * 256ul) + v614) * v601) + v611] : 0;
                const ulong v181 = v167 + 1ul;
                const bool v184 = v168 & ((v169 + v181) < v602);
                const float v190 = v184 ? posted_sum[((((v173 + v181) * 256ul) + v614) * v601) + v611] : 0;
                const float v192 = (v172 ? v179 : (-0.0f)) + (v184 ? v190 : (-0.0f));
                const ulong v193 = v167 + 2ul;
                const bool v196 = v168 & ((v169 + v193) < v602);
                const float v202 = v196 ? posted_sum[((((v173 + v193) * 256ul) + v614) * v601) + v611] : 0;
                const ulong v204 = v167 + 3ul;
                const bool v207 = v168 & ((v169 + v204) < v602);
                const float v213 = v207 ? posted_sum[((((v173 + v204) * 256ul) + v614) * v601) + v611] : 0;
                const float v215 = (v196 ? v202 : (-0.0f)) + (v207 ? v213 : (-0.0f));
                const ulong v217 = v167 + 4ul;
                const bool v220 = v168 & ((v169 + v217) < v602);
                const float v226 = v220 ? posted_sum[((((v173 + v217) * 256ul) + v614) * v601) + v611] : 0;
                const ulong v228 = v167 + 5ul;
                const bool v231 = v168 & ((v169 + v228) < v602);
                const float v237 = v231 ? posted_sum[((((v173 + v228) * 256ul) + v614) * v601) + v611] : 0;
                const float v239 = (v220 ? v226 : (-0.0f)) + (v231 ? v237 : (-0.0f));
                const ulong v240 = v167 + 6ul;
                const bool v243 = v168 & ((v169 + v240) < v602);
                const float v249 = v243 ? posted_sum[((((v173 + v240) * 256ul) + v614) * v601) + v611] : 0;
                const ulong v251 = v167 + 7ul;
                const bool v254 = v168 & ((v169 + v251) < v602);
                const float v260 = v254 ? posted_sum[((((v173 + v251) * 256ul) + v614) * v601) + v611] : 0;
                const float v262 = (v243 ? v249 : (-0.0f)) + (v254 ? v260 : (-0.0f));
                r10 = (v192 + v215) + (v239 + v262);
                r9 = 0ul;
                {
                    for (;;) {
                        const ulong v148 = r9;
                        const uint v157 = ((uint)(v153 >> ((ulong)(((uint)v148) & 63u)))) & 1u;
                        if (!(v157 == 1u)) {
                            goto after1732;
                        }
                        const float v162 = (v148 < 24ul) ? array17[v148] : 0;
                        const float v163 = r10;
                        r10 = v162 + v163;
                        r9 = v148 + 1ul;
                    }
                }
                after1732:;
                const float v265 = r10;
                const ulong v266 = r9;
                if (v266 < 24ul) array17[v266] = v265;
            }
            const float v269 = r10;
            r8 = v269;
        }
        const float v533 = r8;
        merged_terms[(ulong)(v613 + (v613 >> 5u))] = v533;
        r11 = as_float(0x7fc00000u);
        r12 = 0xffffffffu;
        const ulong v545 = (v602 >> 8ul) + ((ulong)(0u < (((uint)v602) & 255u)));
        for (ulong v270 = 0; v270 < v545; v270++) {
            const ulong v272 = (v270 * 256ul) + v614;
            const ulong v273 = v602 - 1ul;
            const ulong v277 = (v609 * v602) + ((v273 < v272) ? v273 : v272);
            const float v278 = r11;
            const uint v279 = r12;
            const float v281 = posted_value[v277];
            const uint v283 = posted_key[v277];
            const bool v285 = v278 != v278;
            const bool v286 = v281 != v281;
            const bool v296 = (!((v278 < v281) | (v286 & (!v285)))) & (v283 < v279);
            const bool v297 = ((v281 < v278) | (v285 & (!v286))) | v296;
            r11 = v297 ? v281 : v278;
            r12 = v297 ? v283 : v279;
        }
        const float v546 = r11;
        const uint v547 = r12;
        rank_value[v614 + 32] = v546;
        rank_key[v614 + 32] = v547;
    }
    const ulong v18 = r19;
    const ulong v10 = r20;
    const ulong v519 = r21;
    const ulong v476 = r22;
    const ulong v470 = r23;
    const ulong v442 = r24;
    const float v499 = r25;
    const ulong v503 = r26;
    const ulong v13 = r27;
    const uint v528 = r28;
    const ulong v20 = r29;
    const uint v5 = r30;
    const uint v329 = r31;
    const ulong v7 = r32;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v619 = r18;
    if (v619 == 0u) {
        const bool v618 = v329 < 8u;
        r33 = v618;
        if (v618) {
            const uint v330 = 32u * v329;
            const ulong v331 = (ulong)v330;
            const uint v305 = 32u + v330;
            const float v332 = rank_value[v331 + 32];
            const uint v333 = rank_key[v331 + 32];
            r13 = v332;
            r14 = v333;
            for (ulong v300 = 0; v300 < 31ul; v300++) {
                const float v303 = r13;
                const uint v304 = r14;
                const ulong v307 = (ulong)(v305 + (1u + ((uint)v300)));
                const float v309 = rank_value[v307];
                const uint v311 = rank_key[v307];
                const bool v313 = v303 != v303;
                const bool v314 = v309 != v309;
                const bool v324 = (!((v303 < v309) | (v314 & (!v313)))) & (v311 < v304);
                const bool v325 = ((v309 < v303) | (v313 & (!v314))) | v324;
                r13 = v325 ? v309 : v303;
                r14 = v325 ? v311 : v304;
            }
            const float v335 = r13;
            const uint v336 = r14;
            rank_value[v7] = v335;
            rank_key[v7] = v336;
        }
    }
    const bool v548 = r33;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v628 = r18;
    if (v628 == 0u) {
        const float v549 = rank_value[0ul];
        const uint v550 = rank_key[0ul];
        r15 = v549;
        r16 = v550;
        for (ulong v339 = 0; v339 < 7ul; v339++) {
            const float v337 = r15;
            const uint v338 = r16;
            const float v340 = rank_value[v339 + 1];
            const uint v341 = rank_key[v339 + 1];
            const bool v343 = v337 != v337;
            const bool v344 = v340 != v340;
            const bool v354 = (!((v337 < v340) | (v344 & (!v343)))) & (v341 < v338);
            const bool v355 = ((v340 < v337) | (v343 & (!v344))) | v354;
            r15 = v355 ? v340 : v337;
            r16 = v355 ? v341 : v338;
        }
        const float v622 = r15;
        r34 = v622;
        const uint v623 = r16;
        r35 = v623;
        const ulong v624 = v13 * v18;
        r36 = v624;
        const uint v552 = v623 & 0x7fffffffu;
        const uint v553 = (uint)v519;
        const uint v554 = v553 - 1u;
        const uint v555 = v552 & v554;
        const uint v564 = ((v555 * 2050u) & 0x22110u) | ((v555 * 32800u) & 0x88440u);
        const uint v578 = (8u - ((uint)popcount((ulong)((~v553) & v554)))) & 31u;
        const uint v580 = (v552 & (~v554)) | ((((v564 * 0x10101u) >> 16u) & 255u) >> v578);
        const uint v581 = (uint)v476;
        const bool v582 = v581 == 0u;
        const uint v583 = v582 ? 1u : v581;
        const uint v625 = v582 ? 0u : (v580 / v583);
        r37 = v625;
        r38 = (ulong)(v580 % v583);
        const uint v586 = (uint)v470;
        const bool v587 = v586 == 0u;
        const ulong v593 = (v13 * v10) + ((ulong)(v587 ? 0u : (v625 / (v587 ? 1u : v586))));
        const ulong v359 = v593 * v18;
        const bool v627 = v329 < 1u;
        r39 = v627;
        if (v627) {
            if (v329 < v5) {
                const ulong v358 = v20 + v7;
                const float v362 = posted_position[v359 + v358];
                leader[v624 + v358] = v362;
            }
        }
        if (v548) {
            const ulong v372 = (ulong)(v329 * 33u);
            const float v373 = merged_terms[v372];
            const float v374 = merged_terms[v372 + 1];
            const float v376 = merged_terms[v372 + 2];
            const float v377 = merged_terms[v372 + 3];
            const float v380 = merged_terms[v372 + 4];
            const float v381 = merged_terms[v372 + 5];
            const float v383 = merged_terms[v372 + 6];
            const float v384 = merged_terms[v372 + 7];
            const float v387 = ((v373 + v374) + (v376 + v377)) + ((v380 + v381) + (v383 + v384));
            const float v388 = merged_terms[v372 + 8];
            const float v389 = merged_terms[v372 + 9];
            const float v391 = merged_terms[v372 + 10];
            const float v392 = merged_terms[v372 + 11];
            const float v395 = merged_terms[v372 + 12];
            const float v396 = merged_terms[v372 + 13];
            const float v398 = merged_terms[v372 + 14];
            const float v399 = merged_terms[v372 + 15];
            const float v402 = ((v388 + v389) + (v391 + v392)) + ((v395 + v396) + (v398 + v399));
            const float v404 = merged_terms[v372 + 16];
            const float v405 = merged_terms[v372 + 17];
            const float v407 = merged_terms[v372 + 18];
            const float v408 = merged_terms[v372 + 19];
            const float v411 = merged_terms[v372 + 20];
            const float v412 = merged_terms[v372 + 21];
            const float v414 = merged_terms[v372 + 22];
            const float v415 = merged_terms[v372 + 23];
            const float v418 = ((v404 + v405) + (v407 + v408)) + ((v411 + v412) + (v414 + v415));
            const float v419 = merged_terms[v372 + 24];
            const float v420 = merged_terms[v372 + 25];
            const float v422 = merged_terms[v372 + 26];
            const float v423 = merged_terms[v372 + 27];
            const float v426 = merged_terms[v372 + 28];
            const float v427 = merged_terms[v372 + 29];
            const float v429 = merged_terms[v372 + 30];
            const float v430 = merged_terms[v372 + 31];
            const float v433 = ((v419 + v420) + (v422 + v423)) + ((v426 + v427) + (v429 + v430));
            merged_subtotals[(ulong)(((v329 >> 3u) * 9u) + (v329 & 7u))] = (v387 + v402) + (v418 + v433);
        }
    }
    const float v482 = r34;
    const uint v493 = r35;
    const ulong v363 = r36;
    const uint v473 = r37;
    const ulong v478 = r38;
    const bool v594 = r39;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint v631 = r18;
    if (v631 == 0u) {
        if (v594) {
            const ulong v454 = (ulong)(v329 * 9u);
            const float v455 = merged_subtotals[v454];
            const float v456 = merged_subtotals[v454 + 1];
            const float v458 = merged_subtotals[v454 + 2];
            const float v459 = merged_subtotals[v454 + 3];
            const float v462 = merged_subtotals[v454 + 4];
            const float v463 = merged_subtotals[v454 + 5];
            const float v465 = merged_subtotals[v454 + 6];
            const float v466 = merged_subtotals[v454 + 7];
            const float v448 = ((v455 + v456) + (v458 + v459)) + ((v462 + v463) + (v465 + v466));
            if (v329 < v5) {
                const float v449 = v448 + (((((uint)v442) & 127u) == 0u) ? (-0.0f) : 0.0f);
                mean[v363 + (v20 + v7)] = v449 / ((float)v442);
            }
        }
        if ((v528 == 0u) & (v329 == 0u)) {
            const float v483 = leader_value[v13];
            const ulong v507 = v13 * 4ul;
            const ulong v510 = status[v507];
            const ulong v491 = status[v507 + 1];
            const ulong v511 = status[v507 + 3];
            const ulong v490 = v510 + 1ul;
            const ulong v515 = pause[0ul];
            if ((!(v511 != 0ul)) & (!(v515 <= v490))) {
                const bool v489 = (v482 < v483) | ((v483 != v483) & (!(v482 != v482)));
                const ulong v492 = v489 ? v490 : v491;
                if ((v493 & 0x80000000u) == 0u) {
                    const ulong v479 = (((v13 * (v10 * v470)) + ((ulong)v473)) * v476) + v478;
                    const ulong v481 = member_fault[v479];
                    r17 = v481;
                }
                else {
                    r17 = 0ul;
                }
                const ulong v497 = r17;
                const bool v505 = ((v497 != 0ul) | (v482 <= v499)) | (v503 <= (v490 - v492));
                status[v507] = v490;
                status[v507 + 1] = v492;
                status[v507 + 2] = v497;
                status[v507 + 3] = (ulong)v505;
                leader_value[v13] = v482;
            }
        }
    }
}
