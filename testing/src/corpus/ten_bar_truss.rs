//! Weight of the ten-bar truss, with stresses and deflections from a finite-element solve.

#[fasi::fitness]
pub mod model {
    const YOUNG: f64 = 1.0e4;
    const DENSITY: f64 = 0.1;
    /// The last two nodes are pinned to the wall.
    const NODES: [[f64; 2]; 6] = [[720.0, 360.0], [720.0, 0.0], [360.0, 360.0], [360.0, 0.0], [0.0, 360.0], [0.0, 0.0]];
    const BARS: [(usize, usize); 10] = [(4, 2), (2, 0), (5, 3), (3, 1), (2, 3), (0, 1), (4, 3), (5, 2), (2, 1), (3, 0)];
    const DOF: usize = 2 * (NODES.len() - 2);

    struct Element {
        length: f64,
        cosines: [f64; 4],
        dofs: [Option<usize>; 4],
    }

    impl Element {
        fn new((a, b): (usize, usize)) -> Self {
            let dx = NODES[b][0] - NODES[a][0];
            let dy = NODES[b][1] - NODES[a][1];
            let length = (dx * dx + dy * dy).sqrt();
            Self {
                length,
                cosines: [-dx, -dy, dx, dy].map(|d| d / length),
                dofs: [2 * a, 2 * a + 1, 2 * b, 2 * b + 1].map(|d| (d < DOF).then_some(d)),
            }
        }

        fn stress(&self, u: &[f64]) -> f64 {
            let stretch: f64 = self.dofs.iter().zip(&self.cosines).filter_map(|(dof, c)| dof.map(|d| c * u[d])).sum();
            YOUNG * stretch / self.length
        }
    }

    /// Gaussian elimination with partial pivoting.
    fn solve<const N: usize>(mut a: [[f64; N]; N], mut b: [f64; N]) -> Option<[f64; N]> {
        for col in 0..N {
            let pivot = (col..N).max_by(|&i, &j| a[i][col].abs().total_cmp(&a[j][col].abs()))?;
            if a[pivot][col].abs() < 1e-12 {
                return None;
            }
            a.swap(col, pivot);
            b.swap(col, pivot);
            for row in col + 1..N {
                let factor = a[row][col] / a[col][col];
                for k in col..N {
                    a[row][k] -= factor * a[col][k];
                }
                b[row] -= factor * b[col];
            }
        }
        for row in (0..N).rev() {
            let known: f64 = (row + 1..N).map(|k| a[row][k] * b[k]).sum();
            b[row] = (b[row] - known) / a[row][row];
        }
        Some(b)
    }

    pub fn cost(areas: &[f64; 10], loads: &[[f64; 2]], max_stress: f64) -> f64 {
        let elements = BARS.map(Element::new);
        let mut stiffness = [[0.0; DOF]; DOF];
        for (e, area) in elements.iter().zip(areas) {
            let k = YOUNG * area / e.length;
            for i in 0..4 {
                for j in 0..4 {
                    if let (Some(r), Some(c)) = (e.dofs[i], e.dofs[j]) {
                        stiffness[r][c] += k * e.cosines[i] * e.cosines[j];
                    }
                }
            }
        }
        let force = std::array::from_fn(|d| loads[d / 2][d % 2]);
        let Some(u) = solve(stiffness, force) else {
            return f64::INFINITY;
        };

        let mut weight = 0.0;
        let mut violation: f64 = u.iter().map(|d| (d.abs() / 2.0 - 1.0).max(0.0)).sum();
        for (i, e) in elements.iter().enumerate() {
            weight += DENSITY * areas[i] * e.length;
            violation += (e.stress(&u).abs() / max_stress - 1.0).max(0.0);
        }
        weight * (1.0 + violation)
    }
}

case! {
    bounds: vec![0.1..=35.0; 10],
    data: { loads: &[[0.0, 0.0], [0.0, -100.0], [0.0, 0.0], [0.0, -100.0]], max_stress: 25.0 },
    exact: true,
}
