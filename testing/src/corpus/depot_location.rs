//! Placement of depots so that customers are near one and no depot is overloaded.

#[fasi::fitness]
pub mod model {
    type Point = (f32, f32);

    pub struct Customer {
        pub at: [f32; 2],
        pub pallets: u16,
    }

    fn manhattan(a: Point, b: Point) -> f32 {
        (a.0 - b.0).abs() + (a.1 - b.1).abs()
    }

    pub fn cost(x: &[f32], customers: &[Customer], capacity: i32) -> f32 {
        let eastings = x.iter().step_by(2);
        let northings = x.iter().skip(1).step_by(2);
        let depots: Vec<Point> = eastings.zip(northings).map(|(&e, &n)| (e, n)).collect();

        let mut load = vec![0; depots.len()];
        let mut haulage = 0.0;
        for Customer { at, pallets } in customers {
            let (nearest, distance) = depots
                .iter()
                .map(|&d| manhattan(d, (at[0], at[1])))
                .enumerate()
                .min_by(|(_, a), (_, b)| a.total_cmp(b))
                .unwrap();
            load[nearest] += i32::from(*pallets);
            haulage += distance * f32::from(*pallets);
        }
        let overload: i32 = load.iter().map(|l| (l - capacity).max(0).pow(2)).sum();
        let idle = if load.contains(&0) { 500.0 } else { 0.0 };
        haulage + overload as f32 + idle
    }
}

case! {
    bounds: vec![0.0..=100.0; 8],
    data: { customers: &customers(), capacity: 45 },
    exact: true,
}

fn customers() -> Vec<model::Customer> {
    (0..30u16)
        .map(|i| model::Customer { at: [f32::from(i * 37 % 97), f32::from(i * i * 11 % 89)], pallets: 1 + i * 5 % 9 })
        .collect()
}
