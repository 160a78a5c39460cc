//! Each of the paper's five stages alone, and the latency of a small prepared solve.

use criterion::{Criterion, Throughput};
use fasi::builtins::{rastrigin, sphere};
use fasi::prelude::*;
use fasi_cpu::instruments::{StageName, StageTimer};

const POPULATION: usize = 1024;
const DIMS: usize = 32;

fn stages(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("qpso on rastrigin 1024x32");
    group.throughput(Throughput::Elements((POPULATION * DIMS) as u64));
    for (name, stage) in [
        ("map_dimension", StageName::MapDimension),
        ("map_particle", StageName::MapParticle),
        ("combine_group", StageName::CombineGroup),
        ("reduce_group", StageName::ReduceGroup),
        ("reduce_global", StageName::ReduceGlobal),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|repeats| {
                let timer = StageTimer::new(stage, repeats);
                let search = fasi::minimize(rastrigin::objective(), Bounds::uniform(DIMS, -5.12..=5.12))
                    .algorithm(Qpso::default());
                search.population(POPULATION).iterations(20).seed(1).run(&timer).expect("a valid search");
                timer.elapsed()
            });
        });
    }
}

fn prepared_solve(criterion: &mut Criterion) {
    let search = fasi::minimize(sphere::objective(), Bounds::uniform(6, -1.0..=1.0))
        .algorithm(Qpso::default())
        .population(64)
        .iterations(50)
        .seed(1);
    let mut solver = search.prepare(&Cpu::default()).expect("a valid search");
    criterion.bench_function("prepared 64x6 solve of 50 iterations", |bencher| {
        bencher.iter(|| {
            solver.set_start(&[0.1; 6], 0.2);
            solver.solve().expect("sphere is finite").value()
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    stages(&mut criterion);
    prepared_solve(&mut criterion);
    criterion.final_summary();
}
