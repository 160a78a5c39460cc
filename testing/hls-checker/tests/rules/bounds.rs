use crate::Sample;
use fasi_hls_checker::Rule::VariableBound;

#[test]
fn loops_beneath_a_pipeline_need_constant_bounds() {
    let kernel =
        Sample::pipelined("", "int ones = 0; bits: for (int bit = 0; bit < N / 8; bit++) ones += n >> bit & 1;");
    kernel.is_sound();
    kernel.with("ones += n >> bit & 1;", "{ if (n >> bit & 1) break; ones++; }").is_sound();
    for (old, new) in [("N / 8", "n"), ("N / 8", "i"), ("bit = 0", "bit = n"), ("bit++", "bit += n"), ("bit++", "")] {
        kernel.with(old, new).breaks(&[VariableBound]);
    }
    kernel.with("bit < N / 8", "").breaks(&[VariableBound]);
}

#[test]
fn a_callees_bound_may_be_a_constant_argument() {
    let helper = "int halve(int x, int times) { halves: while (times-- > 0) x /= 2; return x; }";
    let kernel = Sample::pipelined("", "out[i] = halve(i, 3);").with_helpers(helper);
    kernel.is_sound().with("i, 3", "3, i").breaks(&[VariableBound]);
}

#[test]
fn a_bound_that_another_loop_changes_is_not_constant() {
    let kernel =
        Sample::new("", "int last = 4; each: for (int i = 0; i < last; i++) {\n#pragma HLS unroll\ndata[i] = 0; }");
    kernel.is_sound();
    kernel.with("= 4", "= n").breaks(&[VariableBound]);
    kernel.with("each:", "grow: while (last < n) last++; each:").breaks(&[VariableBound]);
}
