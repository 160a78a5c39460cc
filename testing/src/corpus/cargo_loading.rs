//! Revenue from loading crates into an aircraft's holds within weight, trim and hazard rules.

#[fasi::fitness]
pub mod model {
    /// Capacity in tonnes and lever arm in metres.
    const HOLDS: &[(f32, f32)] = &[(10.0, -9.0), (16.0, 0.5), (8.0, 11.0)];
    const OXIDISER: u8 = 1 << 0;
    const FLAMMABLE: u8 = 1 << 1;

    pub fn cost(x: &[f32], crates: &[[f32; 2]], hazards: &[u8]) -> f32 {
        let mut tonnes = [0.0; 3];
        let mut flags = [0; 3];
        let mut shipped = 0u64;
        let mut revenue = 0.0;
        for (i, &[weight, fare]) in crates.iter().enumerate() {
            // Anything past the last hold stays on the apron.
            let hold = x[i] as usize;
            let Some(&(capacity, _)) = HOLDS.get(hold) else {
                continue;
            };
            let mixed = flags[hold] | hazards[i];
            if tonnes[hold] + weight > capacity || mixed == OXIDISER | FLAMMABLE {
                continue;
            }
            tonnes[hold] += weight;
            flags[hold] = mixed;
            shipped |= 1 << i;
            revenue += fare;
        }
        if shipped == 0 {
            return 1e3;
        }
        let moment: f32 = HOLDS.iter().zip(tonnes).map(|(h, t)| h.1 * t).sum();
        // The first four crates are under contract.
        let bumped = (!shipped & 0b1111).count_ones();
        0.2 * moment.abs() + 15.0 * bumped as f32 - revenue
    }
}

case! {
    bounds: vec![0.0..=4.0; 14],
    data: { crates: &crates(), hazards: &[0, 1, 0, 2, 0, 0, 2, 0, 1, 0, 0, 0, 2, 0] },
    exact: true,
}

fn crates() -> Vec<[f32; 2]> {
    (0..14).map(|i| [1.2 + 0.6 * (i * 5 % 7) as f32, 6.0 + (i * 8 % 13) as f32]).collect()
}
