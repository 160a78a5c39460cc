//! Inverse kinematics of a four-joint arm described by Denavit-Hartenberg parameters.

#[fasi::fitness]
pub mod model {
    use std::array;
    use std::f32::consts::FRAC_PI_2;

    type Mat4 = [[f32; 4]; 4];

    struct Link {
        a: f32,
        d: f32,
        twist: f32,
    }

    const LINKS: [Link; 4] = [
        Link { a: 0.0, d: 0.35, twist: FRAC_PI_2 },
        Link { a: 0.42, d: 0.0, twist: 0.0 },
        Link { a: 0.39, d: 0.0, twist: 0.0 },
        Link { a: 0.1, d: 0.08, twist: -FRAC_PI_2 },
    ];

    fn transform(link: &Link, angle: f32) -> Mat4 {
        let (s, c) = angle.sin_cos();
        let (st, ct) = link.twist.sin_cos();
        [
            [c, -s * ct, s * st, link.a * c],
            [s, c * ct, -c * st, link.a * s],
            [0.0, st, ct, link.d],
            [0.0, 0.0, 0.0, 1.0],
        ]
    }

    fn multiply(a: Mat4, b: Mat4) -> Mat4 {
        array::from_fn(|i| array::from_fn(|j| (0..4).map(|k| a[i][k] * b[k][j]).sum()))
    }

    pub fn cost(joints: &[f32; 4], target: &[f32; 3]) -> f32 {
        let pose = LINKS.iter().zip(joints).map(|(link, &q)| transform(link, q)).reduce(multiply).unwrap();
        let [[.., x], [.., y], [up, _, _, z], _] = pose;
        let miss = (x - target[0]).hypot(y - target[1]).hypot(z - target[2]);
        let tilt = (0.9 * up).asin().to_degrees().abs();
        let effort = joints[1..].iter().map(|q| q.cosh() - 1.0).sum::<f32>();
        miss + 0.002 * tilt + 0.01 * effort
    }
}

case! {
    bounds: [-3.1..=3.1, -0.5..=2.0, -2.5..=2.5, -2.0..=2.0],
    data: { target: &[0.5, 0.3, 0.45] },
    exact: false,
}
