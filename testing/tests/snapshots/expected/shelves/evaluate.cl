// `evaluate`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

uint f32_as_u32(float x) {
    return x != x ? 0 : x <= 0.0f ? 0u : x >= 4294967300.0f ? 0xffffffffu : (uint)x;
}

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
    const ulong v119 = ((ulong)((uint)get_group_id(0))) * ((ulong)((uint)get_local_size(0)));
    const ulong v13 = v119 + ((ulong)((uint)get_local_id(0)));
    if (v13 < v32) {
        // objective
        const ulong v3 = extents[0ul];
        const ulong v5 = extents[1ul];
        const ulong v7 = extents[2ul];
        const ulong v9 = extents[3ul];
        const float v14 = (0ul < v10) ? points[v13] : 0;
        const float v17 = rint(v14) + 0.0f;
        const uint v21 = narrow_data[(0ul < v5) ? v3 : 0ul];
        const float v22 = as_float(v21);
        const float v24 = (v22 < v17) ? v17 : v22;
        const uint v27 = narrow_data[(0ul < v9) ? v7 : 0ul];
        const float v28 = as_float(v27);
        const float v30 = (v24 < v28) ? v24 : v28;
        const float v34 = (1ul < v10) ? points[v13 + v32] : 0;
        const uint v38 = narrow_data[(1ul < v5) ? (v3 + 1ul) : 0ul];
        const float v39 = as_float(v38);
        const uint v43 = narrow_data[(1ul < v9) ? (v7 + 1ul) : 0ul];
        const float v44 = as_float(v43);
        const float v45 = floor(v34);
        const float v46 = v34 - v45;
        const float v53 = (((0.013552f * v46) + 0.052032f) * v46) + 0.241384f;
        const float v66 = ((((v53 * v46) + 0.693032f) * v46) + 1.0f) * as_float(f32_as_u32(v45 + 127.0f) << 23u);
        const float v68 = (v39 < v66) ? v66 : v39;
        const float v70 = (v68 < v44) ? v68 : v44;
        const float v74 = (2ul < v10) ? points[v13 + (2ul * v32)] : 0;
        const float v75 = v74 * v74;
        const float v86 = ((2e-8f * (v75 * v75)) / (v70 * (v70 * v70))) - 0.003f;
        const float v88 = ((v30 * v70) * v74) - 0.1f;
        const float v89 = -(v30 * v74);
        const float v95 = (0.0f + ((v86 <= 0.0f) ? 0.0f : v86)) + ((v88 <= 0.0f) ? 0.0f : v88);
        const float v108 = (v95 == 0.0f) ? ((5.1922965e33f < v89) ? 5.1922965e33f : v89) : as_float(0x77800000u + (as_uint(v95) >> 4u));
        const bool v110 = (v89 < as_float(0x7f800000u)) & (v95 < as_float(0x7f800000u));
        // end of objective
        values[v13] = v110 ? v108 : as_float(0x7fc00000u);
        faults[v13] = 0ul;
    }
}
