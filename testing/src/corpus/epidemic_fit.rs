//! An SEIR epidemic with a lockdown, integrated by Runge-Kutta and fitted to daily case counts.

#[fasi::fitness]
pub mod model {
    #[derive(Clone, Copy)]
    enum Compartment {
        Susceptible,
        Exposed,
        Infectious,
    }

    fn rk4<const N: usize, F>(y: &mut [f64; N], h: f64, f: F)
    where
        F: Fn(&[f64; N]) -> [f64; N],
    {
        let ahead = |k: &[f64; N], dt: f64| std::array::from_fn(|i| y[i] + dt * k[i]);
        let k1 = f(y);
        let k2 = f(&ahead(&k1, h / 2.0));
        let k3 = f(&ahead(&k2, h / 2.0));
        let k4 = f(&ahead(&k3, h));
        for i in 0..N {
            y[i] += h / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]);
        }
    }

    pub fn cost(x: &[f64; 5], cases: &[u32], population: u64) -> f64 {
        use Compartment::*;

        let [beta, sigma, gamma, lockdown_day, relief] = *x;
        let n = population as f64;
        let mut state = [0.0; 3];
        state[Exposed as usize] = 40.0;
        state[Infectious as usize] = 20.0;
        state[Susceptible as usize] = n - 60.0;

        let mut sse = 0.0;
        for (day, &reported) in (0..).zip(cases) {
            let beta = if day < lockdown_day as i32 { beta } else { beta * relief };
            let before = state[Susceptible as usize];
            rk4(&mut state, 1.0, |&[s, e, i]| {
                let infections = beta * s * i / n;
                [-infections, infections - sigma * e, sigma * e - gamma * i]
            });
            let predicted = (before - state[Susceptible as usize]).max(0.0);
            let residual = predicted.sqrt() - (reported as f64).sqrt();
            sse += residual * residual;
        }
        sse
    }
}

case! {
    bounds: [0.2..=1.0, 0.15..=0.5, 0.08..=0.35, 5.0..=35.0, 0.1..=0.8],
    data: { cases: &cases(), population: 250_000 },
    exact: true,
}

fn cases() -> Vec<u32> {
    (0..45u32).map(|d| 18_000 / (60 + d.abs_diff(21).pow(2) * 3) + d * 7 % 11).collect()
}
