//! Translates `kernels/`, so that running needs no parser.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    fasi_lang::group::build_kernels(&[fasi_lang::ir::Type::F32], "")
}
