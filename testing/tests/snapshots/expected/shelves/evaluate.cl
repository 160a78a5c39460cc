// `evaluate`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__kernel void evaluate(
    __global float *values,
    __global const float *restrict points,
    __global const ulong *restrict extents,
    __global const uint *restrict narrow_data,
    __global ulong *faults,
    const ulong first_point,
    const ulong end_point,
    const ulong count,
    const ulong dims
) {
    const ulong v45 = count;
    const ulong v20 = dims;
    const ulong v140 = ((ulong)((uint)get_group_id(0))) * ((ulong)((uint)get_local_size(0)));
    const ulong v23 = first_point + (v140 + ((ulong)((uint)get_local_id(0))));
    if (v23 < end_point) {
        // objective
        const ulong v3 = extents[0ul];
        const uint v6 = ((uint)v3) & 0x7fffffffu;
        const ulong v8 = extents[1ul];
        const uint v11 = ((uint)v8) & 0x3fffffffu;
        const ulong v13 = extents[2ul];
        const uint v15 = ((uint)v13) & 0x7fffffffu;
        const ulong v17 = extents[3ul];
        const uint v19 = ((uint)v17) & 0x3fffffffu;
        const float v24 = (0ul < v20) ? points[v23] : 0;
        const uint v30 = narrow_data[(ulong)((0u < v11) ? v6 : 0u)];
        const float v31 = as_float(v30);
        const uint v35 = narrow_data[(ulong)((0u < v19) ? v15 : 0u)];
        const float v36 = as_float(v35);
        const float v39 = rint(v24) + 0.0f;
        const float v41 = (v31 < v39) ? v39 : v31;
        const float v43 = (v41 < v36) ? v41 : v36;
        const float v47 = (1ul < v20) ? points[v23 + v45] : 0;
        const uint v53 = narrow_data[(ulong)((1u < v11) ? (v6 + 1u) : 0u)];
        const float v54 = as_float(v53);
        const uint v59 = narrow_data[(ulong)((1u < v19) ? (v15 + 1u) : 0u)];
        const float v60 = as_float(v59);
        const float v61 = floor(v47);
        const float v62 = v47 - v61;
        const float v69 = (((0.013552f * v62) + 0.052032f) * v62) + 0.241384f;
        const float v77 = v61 + 8388735.0f;
        const uint v83 = as_uint((8388608.0f < v77) ? v77 : 8388608.0f) << 23u;
        const float v85 = ((((v69 * v62) + 0.693032f) * v62) + 1.0f) * as_float(v83);
        const float v87 = (v54 < v85) ? v85 : v54;
        const float v89 = (v87 < v60) ? v87 : v60;
        const float v93 = (2ul < v20) ? points[v23 + (2ul * v45)] : 0;
        const float v94 = v93 * v93;
        const float v105 = ((2e-8f * (v94 * v94)) / (v89 * (v89 * v89))) - 0.003f;
        const float v107 = ((v43 * v89) * v93) - 0.1f;
        const float v108 = -(v43 * v93);
        const float v114 = (0.0f + ((v105 <= 0.0f) ? 0.0f : v105)) + ((v107 <= 0.0f) ? 0.0f : v107);
        const float v125 = (v114 == 0.0f) ? ((5.1922965e33f < v108) ? 5.1922965e33f : v108) : as_float(0x77800000u + (as_uint(v114) >> 4u));
        const bool v129 = (v108 < as_float(0x7f800000u)) & (v114 < as_float(0x7f800000u));
        values[v23] = v129 ? v125 : as_float(0x7fc00000u);
        // end of objective
        faults[v23] = 0ul;
    }
}
