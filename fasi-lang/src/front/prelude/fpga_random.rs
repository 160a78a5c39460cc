// In an FPGA's algorithm, these replace the functions of the same names in `random.rs`. They need no multiplier.

fn threefry_round((a, b): (u32, u32), rotation: u32) -> (u32, u32) {
    let sum = a.wrapping_add(b);
    (sum, (b << rotation | b >> (32 - rotation)) ^ sum)
}

fn threefry_rounds(x: (u32, u32), [r0, r1, r2, r3]: [u32; 4], (k0, k1): (u32, u32)) -> (u32, u32) {
    let (a, b) = threefry_round(threefry_round(threefry_round(threefry_round(x, r0), r1), r2), r3);
    (a.wrapping_add(k0), b.wrapping_add(k1))
}

// Threefry-2x32 with 13 rounds and a key of zero (Salmon and others, 2011).
fn threefry(x: (u32, u32)) -> (u32, u32) {
    const PARITY: u32 = 0x1bd1_1bda;
    let x = threefry_rounds(x, [13, 15, 26, 6], (0, PARITY + 1));
    let x = threefry_rounds(x, [17, 29, 16, 24], (PARITY, 2));
    threefry_round(threefry_rounds(x, [13, 15, 26, 6], (0, 3)), 17)
}

fn mix_32(x: u32, key: u32) -> u32 {
    threefry((x, key)).1
}

fn stream_of(seed: u64, iteration: u64, member: u32) -> Rng {
    let (a, b) = threefry((seed as u32, (seed >> 32) as u32));
    let (counter, key) = threefry((a ^ iteration as u32, b ^ (iteration >> 32) as u32));
    Rng { counter, key: key.wrapping_add(member) }
}
