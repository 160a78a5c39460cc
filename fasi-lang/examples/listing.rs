//! Prints the IR of each objective in a file; with `--masked`, in the form that the CPU runs.

use fasi_lang::front::{Role, Source};
use fasi_lang::passes::Masked;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).ok_or("usage: listing FILE.rs [--masked]")?;
    let is_masked = std::env::args().any(|argument| argument == "--masked");
    let source = Source::from_text(&std::fs::read_to_string(file)?)?;
    for entry in source.functions().iter().filter(|entry| source.fits(entry, |_| true)) {
        let kernel = source.translate(entry, Role::Objective)?.kernel;
        println!("{}:\n{}", entry.function.sig.ident, if is_masked { Masked::new(&kernel).kernel } else { kernel });
    }
    Ok(())
}
