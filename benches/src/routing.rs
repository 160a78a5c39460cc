//! Hopfield networks beside the default method on one thread, and the time to read a large network and route across it.

use crate::measure::{Outcome, Rounds, median};
use fasi::{Cpu, Platform, Rng};
use fasi_routing::checks::{all_pairs, assert_shortest, dijkstra, graph_of, scattered};
use fasi_routing::{Cost, Network, Preset, Reader, Router};
use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

pub fn run(folder: &Path) -> Outcome<()> {
    println!(
        "| network | nodes | cost | median steps | most | Hopfield, µs a query | Dijkstra | Dijkstra, singly | Hopfield over Dijkstra | paper: valid, shortest % | on links |\n{}|",
        "| --- ".repeat(11)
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
    for nodes in [20, 200, 2000] {
        let mut rng = Rng::new(1);
        let queries: Vec<_> = (0..256).map(|_| [(); 2].map(|()| rng.below(nodes) as usize)).collect();
        row("random", &scattered(nodes as usize, 1, |length, _| length), &queries)?;
    }
    Ok(())
}

fn row(name: &str, network: &Network, queries: &[[usize; 2]]) -> Outcome<()> {
    let cpu = Cpu::default().threads(1);
    let mut hopfield = Router::new(network.clone(), Preset::Multipliers, &cpu)?;
    let mut usual = Router::new(network.clone(), Preset::default(), &cpu)?;
    let routes = assert_shortest(&mut hopfield, queries);
    assert_shortest(&mut usual, queries);
    let rounds = Rounds::<3>::interleave(11, |contender| {
        let started = Instant::now();
        let mut count = 0;
        while started.elapsed() < Duration::from_millis(20) {
            match contender {
                0 => drop(black_box(hopfield.routes(queries)?)),
                1 => drop(black_box(usual.routes(queries)?)),
                _ => queries.iter().try_for_each(|[from, to]| black_box(usual.route(*from, *to)).map(drop))?,
            }
            count += queries.len();
        }
        Ok(1e6 * started.elapsed().as_secs_f64() / count as f64)
    })?;
    let steps = || routes.iter().map(|route| f64::from(route.iterations()));
    let [paper, on_links] = [Preset::Paper, Preset::PaperOnLinks].map(|preset| shares(network, preset, &cpu, queries));
    println!(
        "| {name} | {} | {} | {} | {} | {:.2} | {:.2} | {:.2} | {:.1} | {} | {} |",
        network.nodes().len(),
        network.cost(),
        median(steps()),
        steps().fold(0.0, f64::max),
        rounds.median(|round| round[0]),
        rounds.median(|round| round[1]),
        rounds.median(|round| round[2]),
        rounds.median(|[hopfield, dijkstra, _]| hopfield / dijkstra),
        paper?,
        on_links?
    );
    Ok(())
}

fn shares(network: &Network, preset: Preset, platform: &impl Platform, queries: &[[usize; 2]]) -> Outcome<String> {
    if network.nodes().len() > 100 {
        return Ok(String::new());
    }
    let routes = Router::new(network.clone(), preset, platform)?.routes(queries)?;
    let graph = graph_of(network);
    let excesses: Vec<f64> =
        routes.iter().zip(queries).filter_map(|(route, ends)| Some(route.cost()? / dijkstra(&graph, *ends)?)).collect();
    let share =
        |most: f64| 100.0 * excesses.iter().filter(|excess| **excess <= most).count() as f64 / queries.len() as f64;
    Ok(format!("{:.0}, {:.0}", share(f64::INFINITY), share(1.0001)))
}

/// Reads a grid from a file and routes from one corner to the other, at two sizes.
pub fn grid() -> Outcome<()> {
    const WIDTH: usize = 250;
    const SIZES: [usize; 2] = [100_000, 1_000_000];
    println!("| format | 100,000 nodes, s | 1,000,000 nodes, s | ratio |\n{}|", "| --- ".repeat(4));
    let folder = tempfile::tempdir()?;
    for format in [Format::EdgeList, Format::GraphMl, Format::Gml] {
        let paths = SIZES.map(|nodes| folder.path().join(nodes.to_string()));
        for (path, nodes) in paths.iter().zip(SIZES) {
            let across = (0..nodes).filter(|node| node % WIDTH > 0).map(|node| [node - 1, node]);
            let down = (WIDTH..nodes).map(|node| [node - WIDTH, node]);
            std::fs::write(path, format.text(nodes, across.chain(down))?)?;
        }
        let rounds = Rounds::<2>::interleave(5, |size| {
            let started = Instant::now();
            let network = Reader::default().read(&paths[size])?;
            let [from, to] = [network.node("0")?, network.node(&(SIZES[size] - 1).to_string())?];
            let route = Router::new(network, Preset::default(), &Cpu::default())?.route(from, to)?;
            route.cost().ok_or("the grid's corners are not joined")?;
            Ok(started.elapsed().as_secs_f64())
        })?;
        let [small, large] = [0, 1].map(|size| rounds.median(|round| round[size]));
        println!("| {format:?} | {small:.2} | {large:.2} | {:.1} |", rounds.median(|[small, large]| large / small));
    }
    Ok(())
}

#[derive(Clone, Copy, Debug)]
enum Format {
    EdgeList,
    GraphMl,
    Gml,
}

impl Format {
    /// A file with these links, at seeded costs.
    fn text(self, nodes: usize, links: impl Iterator<Item = [usize; 2]>) -> Outcome<String> {
        let (start, end) = match self {
            Format::EdgeList => ("source,target,cost\n", ""),
            Format::GraphMl => (
                r#"<graphml><key id="d0" for="edge" attr.name="cost"/><graph edgedefault="undirected">"#,
                "</graph></graphml>",
            ),
            Format::Gml => ("graph [\n", "]"),
        };
        let mut text = start.to_owned();
        for node in 0..nodes {
            match self {
                Format::EdgeList => {}
                Format::GraphMl => writeln!(text, r#"<node id="{node}"/>"#)?,
                Format::Gml => writeln!(text, "  node [ id {node} ]")?,
            }
        }
        let mut rng = Rng::new(1);
        for [from, to] in links {
            let cost = 1.0 + 9.0 * rng.f64();
            match self {
                Format::EdgeList => writeln!(text, "{from},{to},{cost:.3}")?,
                Format::GraphMl => {
                    writeln!(text, r#"<edge source="{from}" target="{to}"><data key="d0">{cost:.3}</data></edge>"#)?
                }
                Format::Gml => writeln!(text, "  edge [ source {from} target {to} cost {cost:.3} ]")?,
            }
        }
        Ok(text + end)
    }
}
