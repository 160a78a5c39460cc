// `evaluate`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__kernel void evaluate(
    __global const float *restrict points,
    __global const ulong *restrict extents,
    __global const uint *restrict narrow_data,
    __global float *values,
    __global ulong *faults,
    const ulong count,
    const ulong dims
) {
    const ulong v32 = count;
    const ulong v10 = dims;
    const ulong v122 = ((ulong)((uint)get_group_id(0))) * ((ulong)((uint)get_local_size(0)));
    const ulong v13 = v122 + ((ulong)((uint)get_local_id(0)));
    if (v13 < v32) {
        // objective
        const ulong v3 = extents[0ul];
        const ulong v5 = extents[1ul];
        const ulong v7 = extents[2ul];
        const ulong v9 = extents[3ul];
        const float v14 = (0ul < v10) ? points[v13] : 0;
        const uint v18 = narrow_data[(0ul < v5) ? v3 : 0ul];
        const float v19 = as_float(v18);
        const uint v22 = narrow_data[(0ul < v9) ? v7 : 0ul];
        const float v23 = as_float(v22);
        const float v26 = rint(v14) + 0.0f;
        const float v28 = (v19 < v26) ? v26 : v19;
        const float v30 = (v28 < v23) ? v28 : v23;
        const float v34 = (1ul < v10) ? points[v13 + v32] : 0;
        const uint v38 = narrow_data[(1ul < v5) ? (v3 + 1ul) : 0ul];
        const float v39 = as_float(v38);
        const uint v43 = narrow_data[(1ul < v9) ? (v7 + 1ul) : 0ul];
        const float v44 = as_float(v43);
        const float v45 = floor(v34);
        const float v46 = v34 - v45;
        const float v53 = (((0.013552f * v46) + 0.052032f) * v46) + 0.241384f;
        const float v61 = v45 + 8388735.0f;
        const uint v67 = as_uint((8388608.0f < v61) ? v61 : 8388608.0f) << 23u;
        const float v69 = ((((v53 * v46) + 0.693032f) * v46) + 1.0f) * as_float(v67);
        const float v71 = (v39 < v69) ? v69 : v39;
        const float v73 = (v71 < v44) ? v71 : v44;
        const float v77 = (2ul < v10) ? points[v13 + (2ul * v32)] : 0;
        const float v78 = v77 * v77;
        const float v89 = ((2e-8f * (v78 * v78)) / (v73 * (v73 * v73))) - 0.003f;
        const float v91 = ((v30 * v73) * v77) - 0.1f;
        const float v92 = -(v30 * v77);
        const float v98 = (0.0f + ((v89 <= 0.0f) ? 0.0f : v89)) + ((v91 <= 0.0f) ? 0.0f : v91);
        const float v109 = (v98 == 0.0f) ? ((5.1922965e33f < v92) ? 5.1922965e33f : v92) : as_float(0x77800000u + (as_uint(v98) >> 4u));
        const bool v113 = (v92 < as_float(0x7f800000u)) & (v98 < as_float(0x7f800000u));
        // end of objective
        values[v13] = v113 ? v109 : as_float(0x7fc00000u);
        faults[v13] = 0ul;
    }
}
