//! Writes the generator's raw words to stdout along one axis, for `scripts/dieharder`.

use fasi_lang::random::Rng;
use std::io::Write;
use std::process::ExitCode;

const SEED: u64 = 1;

fn main() -> ExitCode {
    // A 32-bit axis carries into the iteration when it wraps.
    match std::env::args().nth(1).as_deref() {
        Some("members") => write_words(|n| Rng::stream(SEED, n >> 32, n as u32).u32()),
        Some("iterations") => write_words(|n| Rng::stream(SEED, n, 0).u32()),
        Some("seeds") => write_words(|n| Rng::stream(n, 0, 0).u32()),
        Some("draws") => {
            let mut rng = Rng::stream(SEED, 0, 0);
            write_words(|n| {
                if n as u32 == 0 {
                    rng = Rng::stream(SEED, n >> 32, 0);
                }
                rng.u32()
            });
        }
        _ => {
            eprintln!("usage: random_stream members|iterations|draws|seeds");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

/// Runs until the reader closes the pipe.
fn write_words(mut word: impl FnMut(u64) -> u32) {
    let mut stdout = std::io::stdout().lock();
    let mut buffer = [0; 1 << 16];
    let mut count = 0;
    loop {
        for bytes in buffer.chunks_exact_mut(4) {
            bytes.copy_from_slice(&word(count).to_ne_bytes());
            count += 1;
        }
        if stdout.write_all(&buffer).is_err() {
            return;
        }
    }
}
