//! `fasi route`.

use crate::arguments::Machine;
use crate::failure::{Failure, bad_input, tell};
use crate::outputs::{Force, Outputs};
use crate::plot::{Map, PlotFile, embed};
use crate::progress::Bar;
use crate::settings::given;
use crate::{print, report, sheets};
use clap::{Args, ValueEnum};
use fasi_routing::{Cost, Network, Preset, Reader, Route, Router, Status};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Instant;

/// All their routes are held until they are printed.
const MOST_NODES_FOR_ALL_PAIRS: usize = 1000;
const QUERIES_BETWEEN_REDRAWS: usize = 4096;

const NOTES: &str = "\
Examples:
  fasi route nobel-us.txt --from Seattle --to Atlanta --plot route.png
  fasi route links.csv --directed --cost delay --all-pairs --json
  fasi route Abilene.gml --from Denver --to Chicago --fail Denver 'Kansas City'";

#[derive(Args)]
#[command(after_help = NOTES, allow_negative_numbers = true)]
pub struct Routing {
    /// SNDlib (native or XML), GML, GraphML or a CSV edge list
    file: PathBuf,
    /// The source, by id or label
    #[arg(long, value_name = "NODE", requires = "to", required_unless_present = "all_pairs")]
    from: Option<String>,
    /// The destination
    #[arg(long, value_name = "NODE", requires = "from")]
    to: Option<String>,
    /// Route every ordered pair of different nodes
    #[arg(long, conflicts_with_all = ["from", "to"])]
    all_pairs: bool,
    /// km, hops, or an attribute of the links [default: km if every node has coordinates, else a weight, else hops]
    #[arg(long, value_name = "NAME", value_parser = cost)]
    cost: Option<Cost>,
    /// Take every link as one-way
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,
    /// Take every link as two-way
    #[arg(long)]
    undirected: bool,
    /// Take the links from A to B out of use; may be repeated
    #[arg(long, num_args = 2, value_names = ["A", "B"])]
    fail: Vec<String>,
    /// Give the links from A to B another cost; may be repeated
    #[arg(long, num_args = 3, value_names = ["A", "B", "COST"])]
    link_cost: Vec<String>,
    /// The Hopfield network
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t = PresetName::Multipliers)]
    preset: PresetName,
    #[command(flatten)]
    machine: Machine,
    /// Draw the network, and the route if there is just one
    #[arg(long, value_name = "FILE.svg|png")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum PresetName {
    /// Certifies that each route is shortest
    Multipliers,
    /// As published, with a neuron for every pair of nodes
    Paper,
    /// As published, with neurons only on links
    PaperOnLinks,
}

fn cost(name: &str) -> Result<Cost, std::convert::Infallible> {
    Ok(match name.to_lowercase().as_str() {
        "hops" => Cost::Hops,
        "km" | "kilometres" | "kilometers" => Cost::Kilometres,
        _ => Cost::Attribute(name.strip_prefix(':').unwrap_or(name).to_owned()),
    })
}

pub fn run(routing: &Routing) -> Result<(), Failure> {
    let plot = PlotFile::optional(routing.plot.as_deref(), &mut Outputs::new([&routing.file], routing.force))?;
    let reader = given(Reader::default(), routing.cost.clone(), Reader::cost);
    let network = given(reader, (routing.directed || routing.undirected).then_some(routing.directed), Reader::directed)
        .read(&routing.file)?;
    network.warnings().iter().for_each(|warning| tell("warning", warning));
    let queries = match (&routing.from, &routing.to, network.nodes().len()) {
        (Some(from), Some(to), _) => vec![[find(&network, from)?, find(&network, to)?]],
        (.., nodes @ ..=MOST_NODES_FOR_ALL_PAIRS) => fasi_routing::checks::all_pairs(nodes),
        (.., nodes) => bad_input!("--all-pairs takes at most {MOST_NODES_FOR_ALL_PAIRS} nodes, not {nodes}"),
    };
    let preset = match routing.preset {
        PresetName::Multipliers => Preset::Multipliers,
        PresetName::Paper => Preset::Paper,
        PresetName::PaperOnLinks => Preset::PaperOnLinks,
    };
    let platform = routing.machine.open()?;
    let mut router = Router::new(network, preset, &platform)?;
    change_links(routing, &mut router)?;
    let (started, bar, mut routes) = (Instant::now(), Bar::new(), Vec::new());
    for wave in queries.chunks(QUERIES_BETWEEN_REDRAWS) {
        bar.iter().for_each(|bar| {
            bar.show(&[Some(routes.len() as f64 / queries.len() as f64)], format!("{} routes", routes.len()))
        });
        routes.extend(router.routes(wave)?);
    }
    drop(bar);
    let (seconds, network) = (started.elapsed().as_secs_f64(), router.network());
    if routing.json {
        let listed = queries.iter().zip(&routes).map(|(ends, route)| as_json(network, *ends, route)).collect();
        let mut object = report::object([
            ("routes", listed),
            ("cost", json!(network.cost().to_string())),
            ("seconds", json!(seconds)),
        ]);
        object.extend(report::place(&routing.machine.place(), &platform));
        print(&Value::from(object).to_string())?;
    } else {
        print(&table(network, &queries, &routes))?;
    }
    match routes.iter().filter(|route| route.status() == Status::Unsettled).count() {
        0 => {}
        count => tell(
            "warning",
            &format!(
                "the network did not settle on a path for {count} of the {} pairs, though one exists",
                routes.len()
            ),
        ),
    }
    plot.map_or(Ok(()), |plot| draw(&plot, routing, network, &routes))
}

fn find(network: &Network, name: &str) -> Result<usize, Failure> {
    let node = network.node(name)?;
    if network.nodes()[node].id != name && network.nodes().iter().any(|other| other.id == name) {
        tell("warning", &format!("`{name}` is one node's label and another's id, and is taken as the label"));
    }
    Ok(node)
}

fn change_links(routing: &Routing, router: &mut Router) -> Result<(), Failure> {
    for change in routing.fail.chunks(2).chain(routing.link_cost.chunks(3)) {
        let (network, [a, b]) = (router.network(), [&change[0], &change[1]]);
        let (from, to) = (find(network, a)?, find(network, b)?);
        let links: Vec<_> = (0..network.links().len()).filter(|link| network.links()[*link].leads(from, to)).collect();
        if links.is_empty() {
            bad_input!("no link leads from `{a}` to `{b}`");
        }
        links.into_iter().try_for_each(|link| match change.get(2) {
            None => Ok(router.set_failed(link, true)?),
            Some(text) => match text.parse().map(|cost| router.set_cost(link, cost)) {
                Ok(Ok(())) => Ok(()),
                _ => bad_input!("--link-cost {a} {b} {text}: a cost must be a number from 0 to 1e300"),
            },
        })?;
    }
    Ok(())
}

fn as_json(network: &Network, ends: [usize; 2], route: &Route) -> Value {
    let [from, to] = ends.map(|node| &network.nodes()[node].name);
    let nodes = || route.nodes().iter().map(|node| &network.nodes()[*node]);
    json!({
        "from": from,
        "to": to,
        "path": route.cost().map(|_| nodes().map(|node| &node.name).collect::<Vec<_>>()),
        "ids": route.cost().map(|_| nodes().map(|node| &node.id).collect::<Vec<_>>()),
        "cost": route.cost(),
        "status": route.status().to_string(),
        "iterations": route.iterations(),
    })
}

fn table(network: &Network, queries: &[[usize; 2]], routes: &[Route]) -> String {
    let name = |node: &usize| network.nodes()[*node].name.clone();
    let header = sheets::names(["from", "to", &format!("cost ({})", network.cost()), "status", "path"]);
    let row = |([from, to], route): (&[usize; 2], &Route)| {
        let cost = route.cost().map_or("-".to_owned(), sheets::rounded);
        vec![
            name(from),
            name(to),
            cost,
            route.status().to_string(),
            route.nodes().iter().map(name).collect::<Vec<_>>().join(" > "),
        ]
    };
    sheets::aligned([header].into_iter().chain(queries.iter().zip(routes).map(row)).collect())
}

fn draw(plot: &PlotFile, routing: &Routing, network: &Network, routes: &[Route]) -> Result<(), Failure> {
    let links: Vec<_> =
        network.links().iter().filter(|link| !link.has_failed).map(|link| [link.from, link.to]).collect();
    let mut notes = vec![format!("{} nodes", network.nodes().len()), format!("{} links", links.len())];
    let route = routes.first().filter(|_| !routing.all_pairs);
    notes.extend(route.map(|route| {
        route
            .cost()
            .map_or(route.status().to_string(), |cost| format!("cost {} ({})", sheets::rounded(cost), network.cost()))
    }));
    let (title, names) =
        (routing.file.display().to_string(), network.nodes().iter().map(|node| node.name.clone()).collect());
    let map =
        Map { title: &title, notes, places: &places(network), names, links, way: route.map_or(&[], Route::nodes) };
    plot.map(&map)
}

/// A node with no place goes among its nearest that have one. If most have none, all are placed by their hops.
fn places(network: &Network) -> Vec<[f64; 2]> {
    let (nodes, mut neighbours) = (network.nodes(), vec![Vec::new(); network.nodes().len()]);
    for link in network.links() {
        neighbours[link.from].push(link.to);
        neighbours[link.to].push(link.from);
    }
    let hops_from = |start: usize| {
        let (mut hops, mut queue) = (vec![f64::INFINITY; nodes.len()], VecDeque::from([(start, 0.0)]));
        while let Some((node, count)) = queue.pop_front() {
            if count < hops[node] {
                hops[node] = count;
                queue.extend(neighbours[node].iter().map(|next| (*next, count + 1.0)));
            }
        }
        hops
    };
    if nodes.iter().filter(|node| node.layout.is_none()).count() > (nodes.len() / 2).min(1000) {
        return embed(nodes.len(), hops_from);
    }
    let easts = || nodes.iter().filter_map(|node| Some(node.layout?[0]));
    let spread = (easts().fold(f64::MIN, f64::max) - easts().fold(f64::MAX, f64::min)) / 30.0;
    let among_others = |node: usize| {
        let weighted =
            nodes.iter().zip(hops_from(node)).filter_map(|(other, hops)| Some((other.layout?, hops.min(1e3).powi(-4))));
        let [x, y, total] = weighted
            .fold([0.0; 3], |sums, ([x, y], weight)| [sums[0] + weight * x, sums[1] + weight * y, sums[2] + weight]);
        // Nodes with the same neighbours must not hide each other.
        let (up, across) = (2.4 * node as f64).sin_cos();
        [x / total + spread * across, y / total + spread * up]
    };
    (0..nodes.len()).map(|node| nodes[node].layout.unwrap_or_else(|| among_others(node))).collect()
}
