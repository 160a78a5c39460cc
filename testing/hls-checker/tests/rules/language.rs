use crate::Sample;
use fasi_hls_checker::Rule::{Unreadable, Unsynthesizable};

#[test]
fn what_cannot_be_hardware_is_refused() {
    let plants = [
        ("", "float *p = new float[n];"),
        ("", "float *p = (float *)malloc(n);"),
        ("", "printf(\"%d\", n);"),
        ("#include <stdio.h>", ""),
        ("int f(int x) { return x ? f(x - 1) : 0; }", ""),
        ("int g(int x); int f(int x) { return g(x); } int g(int x) { return f(x); }", ""),
        ("struct Shape { virtual float area(); };", ""),
        ("", "std::vector<float> all;"),
        ("", "float all[n];"),
        ("", "n = *(int *)data;"),
        ("", "n = *reinterpret_cast<int *>(data);"),
        ("int f(int x) { return x; }", "int (*g)(int) = f;"),
        ("int f(int x) { return x; }", "n = f != 0;"),
        ("", "throw 1;"),
        ("", "out[0] = std::fma(in[0], in[1], in[2]);"),
        ("", "out[0] = sinf(in[0]);"),
        ("", "out[0] = std::exp(in[0]);"),
        ("", "out[0] = 0x1.8p-1f;"),
        ("", "out[0] = in[0] * (-0.5);"),
        ("", "out[0] += 1e-3;"),
        ("", "out[0] = n ? in[0] : 0.0;"),
        ("float elsewhere(float x);", "out[0] = elsewhere(in[0]);"),
    ];
    plants.into_iter().for_each(|(helpers, body)| Sample::new(helpers, body).breaks(&[Unsynthesizable]));
}

#[test]
fn their_sound_twins_are_accepted() {
    let helpers = "template <typename To, typename From> inline To bits(From x) {
        union { From from; To to; } both;
        both.from = x;
        return both.to;
    }";
    let body = "const float exp = std::sqrt(in[0]) * (-0.5f) + 1e-3f;
        const double wide = (double)exp * 0.5;
        { if (bits<uint64_t>(wide) == 0x1eull) goto done; out[0] = std::floor(exp); }
        done:;";
    Sample::new(helpers, body).is_sound();
}

#[test]
fn only_what_synthesis_sees_is_read() {
    let kernel = Sample::new("", "#ifndef __SYNTHESIS__\nprintf(\"here\");\n#else\nn = 0;\n#endif");
    kernel.is_sound().with("#ifndef", "#ifdef").breaks(&[Unsynthesizable]);
}

#[test]
fn what_is_not_understood_is_never_passed() {
    let bodies = [
        "switch (n) { case 0: break; }",
        "float *alias = data;",
        "n = missing;",
        "again: n++; if (n) goto again;",
        "#if 1\n#endif",
        "#define TWO 2",
        "#include \"missing.h\"",
        "n = (1;",
        "{",
        "/*",
    ];
    bodies.into_iter().for_each(|body| Sample::new("", body).breaks(&[Unreadable]));
    Sample::new("", "").with("void top", "void other").breaks(&[Unreadable]);
}
