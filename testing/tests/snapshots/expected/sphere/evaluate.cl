// `evaluate`, printed by FASI. Build it with -cl-fp32-correctly-rounded-divide-sqrt.
#pragma OPENCL FP_CONTRACT OFF

__kernel void evaluate(
    __global float *values,
    __global const float *restrict points,
    __global ulong *faults,
    const ulong first_point,
    const ulong end_point,
    const ulong count,
    const ulong dims
) {
    float r0 = 0.0f;
    const ulong v1 = count;
    const ulong v12 = dims;
    const ulong v23 = ((ulong)((uint)get_group_id(0))) * ((ulong)((uint)get_local_size(0)));
    const ulong v3 = first_point + (v23 + ((ulong)((uint)get_local_id(0))));
    if (v3 < end_point) {
        // objective
        r0 = (-0.0f);
        for (ulong v0 = 0; v0 < v12; v0++) {
            const float v7 = points[v3 + (v0 * v1)];
            const float v9 = r0;
            r0 = v9 + (v7 * v7);
        }
        const float v13 = r0;
        values[v3] = v13;
        // end of objective
        faults[v3] = 0ul;
    }
}
