//! Error and adder count of a symmetric FIR filter with Q7 taps, run in integer arithmetic.

#[fasi::fitness]
pub mod model {
    const HALF: usize = 4;
    const TAPS: usize = 2 * HALF - 1;

    /// Non-zero digits in the canonical signed-digit form.
    fn adders(tap: i8) -> u32 {
        let n = tap.unsigned_abs() as u32;
        ((3 * n) ^ n).count_ones()
    }

    /// A linear congruential dither of one least significant bit.
    fn dither(state: &mut u32) -> i32 {
        *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (*state >> 25) as i32
    }

    pub fn cost(x: &[f32; HALF], noisy: &[i16], clean: &[i16], seed: u32) -> f32 {
        let mut taps = [0i8; TAPS];
        taps[..HALF].copy_from_slice(&x.map(|c| (c * 128.0).round() as i8));
        for i in HALF..TAPS {
            taps[i] = taps[TAPS - 1 - i];
        }

        let mut line = [0i16; TAPS];
        let mut state = seed;
        let mut squared: i64 = 0;
        for (n, &sample) in noisy.iter().enumerate() {
            line.rotate_right(1);
            line[0] = sample;
            let acc: i32 = line.iter().zip(taps).map(|(&s, t)| s as i32 * t as i32).sum();
            let out = ((acc + dither(&mut state)) >> 7).clamp(i16::MIN as i32, i16::MAX as i32);
            if let Some(delayed) = n.checked_sub(HALF - 1) {
                squared += (out as i64 - clean[delayed] as i64).pow(2);
            }
        }
        let hardware: u32 = taps.into_iter().take(HALF).map(adders).sum();
        (squared as f32 / noisy.len() as f32).sqrt() + 20.0 * hardware as f32
    }
}

case! {
    bounds: vec![-0.3..=0.7; 4],
    data: { noisy: &signal(40), clean: &signal(0), seed: 2024 },
    exact: true,
}

fn signal(noise: i16) -> Vec<i16> {
    (0..64i16).map(|n| 2000 * (n % 24 - 12).abs() - 12_000 + noise * (n * n * 7 % 61 - 30)).collect()
}
