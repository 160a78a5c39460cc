//! Length and exposure of a drone's route over a terrain grid with no-fly zones.

#[fasi::fitness]
pub mod model {
    use std::iter::once;

    const START: [f32; 2] = [0.5, 0.5];
    const GOAL: [f32; 2] = [7.5, 7.5];
    const SAMPLES: u8 = 8;

    pub struct Zone {
        pub centre: [f32; 2],
        pub radius: f32,
    }

    impl Zone {
        fn covers(&self, p: [f32; 2]) -> bool {
            distance(self.centre, p) < self.radius
        }
    }

    fn distance([ax, ay]: [f32; 2], [bx, by]: [f32; 2]) -> f32 {
        ((ax - bx) * (ax - bx) + (ay - by) * (ay - by)).sqrt()
    }

    pub fn cost(x: &[f32], terrain: &[[u8; 8]], zones: &[Zone]) -> f32 {
        let route: Vec<[f32; 2]> =
            once(START).chain(x.chunks_exact(2).map(|p| [p[0], p[1]])).chain(once(GOAL)).collect();

        let mut total = 0.0;
        let mut altitude = 0;
        'flight: for (leg, ends) in route.windows(2).enumerate() {
            let (from, to) = (ends[0], ends[1]);
            let step = distance(from, to) / SAMPLES as f32;
            if step < 0.02 {
                continue;
            }
            for k in 1..=SAMPLES {
                let t = k as f32 / SAMPLES as f32;
                let p = [0, 1].map(|axis| from[axis] + t * (to[axis] - from[axis]));
                if zones.iter().any(|zone| zone.covers(p)) {
                    total += 50.0 * (route.len() - leg) as f32 + distance(p, GOAL);
                    break 'flight;
                }
                let [col, row] = p.map(|v| (v as isize).clamp(0, 7) as usize);
                let ground = terrain[row][col];
                total += step + 0.1 * f32::from(ground.saturating_sub(altitude));
                altitude = ground;
            }
        }
        total
    }
}

case! {
    bounds: vec![0.0..=8.0; 8],
    data: { terrain: &terrain(), zones: &zones() },
    exact: true,
}

fn terrain() -> Vec<[u8; 8]> {
    (0..8).map(|r| std::array::from_fn(|c| ((r * 5 + c * c * 3 + r * c) % 13) as u8)).collect()
}

fn zones() -> Vec<model::Zone> {
    [([3.0, 4.5], 0.7), ([6.0, 2.0], 0.6)].into_iter().map(|(centre, radius)| model::Zone { centre, radius }).collect()
}
