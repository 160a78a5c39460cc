//! PSO's throughput beside the fastest Python peer, and beside `argmin`.

use crate::measure::{Outcome, Rounds};
use crate::throughput::{Case, build_command, tabulate};
use argmin::core::{CostFunction, Executor};
use argmin::solver::particleswarm::ParticleSwarm;
use fasi::builtins::{rastrigin, sphere};
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 3;
const PYTHON_PEERS: [&str; 4] = ["jax", "evosax", "pygmo", "pygmo-gen"];

pub fn run(python: &str, script: &str) -> Outcome<()> {
    build_command()?;
    tabulate(["over the fastest Python peer", "over `argmin`"], |case, threads| {
        let in_python = |peer: &str| case.peer(Command::new(python).args([script, "--peer", peer]), threads);
        let able = PYTHON_PEERS.into_iter().filter(|peer| case.function != "sphere" || !peer.starts_with("pygmo"));
        let speeds = able.map(|peer| Ok((in_python(peer)?, peer))).collect::<Outcome<Vec<_>>>()?;
        let (_, fastest) = speeds.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no peer has this function")?;
        eprintln!("{case} on {threads}: {fastest} is the fastest");
        let rounds = Rounds::<3>::interleave(ROUNDS, |contender| match contender {
            0 => in_python(fastest),
            1 => case.fasi("pso", case.function, &[], threads),
            _ => by_argmin(case, threads),
        })?;
        Ok((rounds.median(|speeds| speeds[1]), [0, 2].map(|peer| rounds.median(|speeds| speeds[1] / speeds[peer]))))
    })
}

struct Cost {
    function: fn(&[f32]) -> f32,
    is_parallel: bool,
}

impl CostFunction for Cost {
    type Param = Vec<f32>;
    type Output = f32;

    fn cost(&self, point: &Vec<f32>) -> Result<f32, argmin::core::Error> {
        Ok((self.function)(point))
    }

    fn parallelize(&self) -> bool {
        self.is_parallel
    }
}

fn by_argmin(Case { function, reach, members, dims, iterations }: Case, threads: usize) -> Outcome<f64> {
    let cost = Cost { function: if function == "sphere" { sphere } else { rastrigin }, is_parallel: threads > 1 };
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
        let swarm = ParticleSwarm::new((vec![-reach; dims], vec![reach; dims]), members);
        let started = Instant::now();
        Executor::new(cost, swarm).configure(|state| state.max_iters(iterations as u64)).run()?;
        Ok((members * (iterations + 1)) as f64 / started.elapsed().as_secs_f64())
    })
}
