//! Hopfield networks beside `petgraph`'s Dijkstra, on the same queries and one thread.

use crate::measure::{Outcome, Rounds, median};
use fasi::{Cpu, Platform, Rng};
use fasi_routing::checks::{all_pairs, assert_shortest, dijkstra, graph_of, scattered};
use fasi_routing::{Cost, Network, Preset, Reader, Router};
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

pub fn run(folder: &Path) -> Outcome<()> {
    println!(
        "| network | nodes | cost | median steps | most | µs a query | Dijkstra | ratio | paper: valid, shortest % | on links |\n{}|",
        "| --- ".repeat(10)
    );
    let mut paths = folder.read_dir()?.map(|file| Ok(file?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let mut networks = vec![Reader::default().read(&path)?, Reader::default().cost(Cost::Hops).read(&path)?];
        networks.dedup_by_key(|network| network.cost().clone());
        for network in networks {
            row(
                &path.file_stem().unwrap_or_default().display().to_string(),
                &network,
                &all_pairs(network.nodes().len()),
            )?;
        }
    }
    for nodes in [200, 2000] {
        let mut rng = Rng::new(1);
        let queries: Vec<_> = (0..256).map(|_| [(); 2].map(|()| rng.below(nodes) as usize)).collect();
        row("random", &scattered(nodes as usize, 1, |length, _| length), &queries)?;
    }
    Ok(())
}

fn row(name: &str, network: &Network, queries: &[[usize; 2]]) -> Outcome<()> {
    let (cpu, graph) = (Cpu::default().threads(1), graph_of(network));
    let mut router = Router::new(network.clone(), Preset::Multipliers, &cpu)?;
    let routes = assert_shortest(&mut router, queries);
    let rounds = Rounds::<2>::interleave(11, |contender| {
        let (started, mut count) = (Instant::now(), 0);
        while started.elapsed() < Duration::from_millis(20) {
            match contender {
                0 => drop(black_box(router.routes(queries)?)),
                _ => queries.iter().for_each(|ends| _ = black_box(dijkstra(&graph, *ends))),
            }
            count += queries.len();
        }
        Ok(1e6 * started.elapsed().as_secs_f64() / count as f64)
    })?;
    let steps = || routes.iter().map(|route| f64::from(route.iterations()));
    let [paper, on_links] = [Preset::Paper, Preset::PaperOnLinks].map(|preset| shares(network, preset, &cpu, queries));
    println!(
        "| {name} | {} | {} | {} | {} | {:.2} | {:.2} | {:.2} | {} | {} |",
        network.nodes().len(),
        network.cost(),
        median(steps()),
        steps().fold(0.0, f64::max),
        rounds.median(|round| round[0]),
        rounds.median(|round| round[1]),
        rounds.median(|[ours, theirs]| ours / theirs),
        paper?,
        on_links?
    );
    Ok(())
}

fn shares(network: &Network, preset: Preset, platform: &impl Platform, queries: &[[usize; 2]]) -> Outcome<String> {
    if network.nodes().len() > 100 {
        return Ok(String::new());
    }
    let (routes, graph) = (Router::new(network.clone(), preset, platform)?.routes(queries)?, graph_of(network));
    let excesses: Vec<f64> =
        routes.iter().zip(queries).filter_map(|(route, ends)| Some(route.cost()? / dijkstra(&graph, *ends)?)).collect();
    let share =
        |most: f64| 100.0 * excesses.iter().filter(|excess| **excess <= most).count() as f64 / queries.len() as f64;
    Ok(format!("{:.0}, {:.0}", share(f64::INFINITY), share(1.0001)))
}
