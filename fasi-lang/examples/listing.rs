//! Prints the IR of each objective in a file; with `--masked`, in the form that the CPU runs.
//!
//! `--forward=N`, `--reverse=N` or `--gauss-newton=N` prints that derivative in `N` variables instead.

use fasi_lang::derive::{Care, Shape, forward, gauss_newton, reverse};
use fasi_lang::front::{Role, Source};
use fasi_lang::passes::Masked;
use std::error::Error;

const USAGE: &str = "usage: listing FILE.rs [--masked] [--forward=N | --reverse=N | --gauss-newton=N]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (file, flags) = arguments.split_first().ok_or(USAGE)?;
    let is_masked = flags.iter().any(|flag| flag == "--masked");
    let source = Source::from_text(&std::fs::read_to_string(file)?)?;
    for entry in source.functions().iter().filter(|entry| source.fits(entry, |_| true)) {
        let name = &entry.function.sig.ident;
        let translated = source.translate(entry, Role::Objective)?;
        let mut kernel = Some(translated.kernel.clone());
        if let Some((mode, dims)) = flags.iter().find_map(|flag| flag.split_once('=')) {
            let shape = Shape { dims: dims.parse()?, outputs: translated.interface.outputs.count() };
            kernel = match mode {
                "--forward" => Some(forward(&translated.kernel, shape, Care::Plain)),
                "--reverse" => Some(reverse(&translated.kernel, shape, Care::Plain)),
                "--gauss-newton" => gauss_newton(&translated.kernel, shape, Care::Plain),
                _ => return Err(USAGE.into()),
            };
        }
        match kernel {
            Some(kernel) => println!("{name}:\n{}", if is_masked { Masked::new(&kernel).kernel } else { kernel }),
            None => println!("{name} is not a sum of squares"),
        }
    }
    Ok(())
}
