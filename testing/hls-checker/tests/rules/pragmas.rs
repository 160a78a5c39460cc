use crate::Sample;
use fasi_hls_checker::Rule::{Interface, LoopLabel, PragmaPlacement, PragmaSpelling, PragmaTarget, TooManyBanks};

const DECLARATIONS: &str = "static float grid[32][N];\n// before";

fn in_loop(pragma: &str) -> Sample {
    Sample::pipelined(
        DECLARATIONS,
        &format!("const float y = data[i] * 2.0f;\n#pragma HLS {pragma}\nconst float z = y;"),
    )
}

fn plain() -> Sample {
    Sample::pipelined(DECLARATIONS, "n += i;")
}

#[test]
fn misspellings_are_found() {
    plain().with("pipeline II=1", "PIPELINE ii=1 style=FLP rewind // any case will do").is_sound();
    for wrong in
        ["pipelin II=1", "pipeline I=1", "pipeline II=0", "pipeline II", "pipeline II=1 II=2", "pipeline off II=1"]
    {
        plain().with("pipeline II=1", wrong).breaks(&[PragmaSpelling]);
    }
    plain().with("HLS pipeline", "HSL pipeline").breaks(&[PragmaSpelling]);
}

#[test]
fn options_and_values_are_checked() {
    let twins = [
        ("array_partition variable=grid type=complete dim=1", "complete", "compete"),
        ("array_partition variable=grid type=cyclic factor=2", " factor=2", ""),
        ("bind_storage variable=grid type=ram_s2p impl=lutram", "s2p", "t2p"),
        ("bind_storage variable=grid type=ram_s2p", "bind_storage", "resource"),
        ("bind_op variable=y op=fmul impl=maxdsp latency=3", "maxdsp", "dsp"),
        ("loop_tripcount min=1 max=9", " max=9", ""),
        ("loop_tripcount min=1 max=9", "min=1", "min=10"),
        ("dependence variable=grid type=inter direction=RAW distance=2 dependent=true", "RAW", "RAR"),
    ];
    for (pragma, right, wrong) in twins {
        in_loop(pragma).is_sound().with(right, wrong).breaks(&[PragmaSpelling]);
    }
    plain().with("pipeline II=1", "unroll").is_sound().with("unroll", "unroll complete").breaks(&[PragmaSpelling]);
}

#[test]
fn loop_pragmas_go_inside_the_loop() {
    for pragma in ["pipeline II=1", "unroll", "loop_flatten off", "loop_tripcount max=9"] {
        let inside = plain().with("pipeline II=1", pragma);
        inside.is_sound();
        let line = format!("#pragma HLS {pragma}");
        let outside = plain().with("#pragma HLS pipeline II=1", "");
        outside.with("// before", &line).breaks(&[PragmaPlacement]);
        outside.with("// helpers", &line).breaks(&[PragmaPlacement]);
        outside.with("i++) {", &format!("i++)\n{line}\n{{")).breaks(&[PragmaPlacement]);
        outside.with("n += i;", &format!("if (n) {{\n{line}\n}}")).breaks(&[PragmaPlacement]);
    }
}

#[test]
fn other_misplacements_are_found() {
    for pragma in ["interface mode=s_axilite port=n", "inline", "unroll", "pipeline II=2", "loop_flatten"] {
        in_loop(pragma).breaks(&[PragmaPlacement]);
    }
    plain().with("pipeline II=1", "dataflow").breaks(&[PragmaPlacement]);
    let nested = "inner: for (int j = 0; j < 1; j++) {\n#pragma HLS pipeline II=1\n}";
    Sample::pipelined("", nested).breaks(&[PragmaPlacement]);
}

#[test]
fn a_pragma_must_suit_its_variable() {
    let pragmas = [
        "array_partition variable=gird",
        "array_partition variable=grid dim=3",
        "array_partition variable=y",
        "array_partition variable=in",
        "bind_storage variable=out type=ram_2p",
        "bind_op variable=y op=fadd",
        "bind_op variable=y op=dmul",
        "bind_op variable=z op=fmul",
    ];
    pragmas.into_iter().for_each(|pragma| in_loop(pragma).breaks(&[PragmaTarget]));
    let partition = "\n#pragma HLS array_partition variable=a\n";
    Sample::new("", &format!("float a[2];{partition}")).is_sound();
    Sample::new("", &format!("{partition}float a[2];")).breaks(&[PragmaTarget]);
    Sample::new("", &format!("{{ float a[2]; }}{partition}")).breaks(&[PragmaTarget]);
    Sample::new(&format!("void f() {{{partition}}}"), "float a[2]; f();").breaks(&[PragmaTarget]);
}

#[test]
fn banks_are_limited() {
    let kernel = in_loop("array_partition variable=grid dim=0");
    kernel.breaks(&[TooManyBanks]);
    kernel.with("[32]", "[16]").is_sound();
}

#[test]
fn every_argument_needs_the_right_interface() {
    let changes = [
        ("port=return", "port=n"),
        ("port=n ", "port=return "),
        ("port=out", "port=data"),
        ("depth=64", "depth=63"),
        (" depth=64", ""),
        ("s_axilite port=n", "m_axi depth=1 port=n"),
    ];
    changes.into_iter().for_each(|(right, wrong)| plain().with(right, wrong).breaks(&[Interface]));
    plain().with("offset=slave", "offset=16").breaks(&[Interface, PragmaSpelling]);
}

#[test]
fn every_loop_needs_a_label_of_its_own() {
    plain().with("each:", "").breaks(&[LoopLabel]);
    plain().with("// before", "each: while (n > 0) n--;").breaks(&[LoopLabel]);
    plain().with_helpers("void f(int n) { each: while (n > 0) n--; }").is_sound();
}
