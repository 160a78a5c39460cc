//! Checks against `petgraph`'s Dijkstra, for the tests and for `fasi selftest`. Each panics if it fails.

use crate::{Link, Network, Preset, Route, Router, Status};
use fasi_core::{Platform, Rng};
use petgraph::graph::{DiGraph, NodeIndex};

/// The working links, as `petgraph` holds them.
pub fn graph_of(network: &Network) -> DiGraph<(), f64> {
    let mut graph = DiGraph::new();
    network.nodes.iter().for_each(|_| _ = graph.add_node(()));
    for link in network.links.iter().filter(|link| !link.has_failed) {
        link.ways().for_each(|[from, to]| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), link.cost));
    }
    graph
}

/// The least cost, by a search that stops at the destination.
pub fn dijkstra(graph: &DiGraph<(), f64>, ends: [usize; 2]) -> Option<f64> {
    let [from, to] = ends.map(NodeIndex::new);
    petgraph::algo::dijkstra(graph, from, Some(to), |arc| *arc.weight()).get(&to).copied()
}

/// Every ordered pair of different nodes.
pub fn all_pairs(nodes: usize) -> Vec<[usize; 2]> {
    (0..nodes * nodes).map(|pair| [pair / nodes, pair % nodes]).filter(|[from, to]| from != to).collect()
}

/// Points in a square, each joined to its two nearest and to the nearest before it. `cost` is given a link's length.
pub fn scattered(nodes: usize, seed: u64, mut cost: impl FnMut(f64, &mut Rng) -> f64) -> Network {
    let mut rng = Rng::new(seed);
    let mut links = Vec::new();
    let points: Vec<_> = (0..nodes).map(|_| [rng.f64(), rng.f64()]).collect();
    for (from, [x, y]) in points.iter().enumerate() {
        let mut others: Vec<_> = points.iter().map(|point| (point[0] - x).hypot(point[1] - y)).zip(0..).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (length, to) in others.iter().skip(1).take(2).chain(others.iter().find(|(_, to)| *to < from)) {
            links.push(Link::between(from, *to, cost(*length, &mut rng)));
        }
    }
    Network::new(nodes, links).expect("the costs are sound")
}

/// Every query has a certified path that is within 0.01% of Dijkstra's, or truly has none.
pub fn assert_shortest(router: &mut Router, queries: &[[usize; 2]]) -> Vec<Route> {
    let routes = router.routes(queries).unwrap();
    let graph = graph_of(router.network());
    for (route, ends) in routes.iter().zip(queries) {
        let Some(least) = dijkstra(&graph, *ends) else {
            assert_eq!(route.status(), Status::Unreachable, "{ends:?}");
            continue;
        };
        let arc = |step: &[usize]| {
            graph
                .edges_connecting(NodeIndex::new(step[0]), NodeIndex::new(step[1]))
                .map(|arc| *arc.weight())
                .reduce(f64::min)
        };
        let cost: Option<f64> = route.nodes().windows(2).map(arc).sum();
        assert!(route.status() == Status::Shortest && cost == route.cost(), "{ends:?}: {route:?}");
        assert!(
            [route.nodes()[0], route.nodes()[route.links().len()]] == *ends && cost <= Some(least * 1.0001),
            "{ends:?}: {route:?} for {least}"
        );
    }
    routes
}

/// By lengths, with ties and with links that cost nothing, and after a link fails and another's cost changes.
pub fn routes_are_shortest(platform: &impl Platform, queries: usize) {
    let costs: [fn(f64, &mut Rng) -> f64; 3] =
        [|length, _| length, |_, _| 1.0, |length, rng| length * f64::from(rng.below(3))];
    for (cost, nodes) in costs.into_iter().zip([14, 40, 9]) {
        let mut router = Router::new(scattered(nodes, 1, cost), Preset::Multipliers, platform).unwrap();
        let queries: Vec<_> = all_pairs(nodes).into_iter().step_by((nodes * nodes).div_ceil(queries)).collect();
        let link = assert_shortest(&mut router, &queries)[0].links()[0];
        router.set_failed(link, true).and_then(|()| router.set_cost(link + 1, 7.0)).unwrap();
        assert_shortest(&mut router, &queries);
    }
}

/// Its state does not fit in group memory.
pub fn a_large_network_is_routed(platform: &impl Platform) {
    let links =
        (1..1800).flat_map(|node| [Link::between(node, node / 8, 1.0), Link::directed(node * 7 % 1800, node, 3.0)]);
    assert_shortest(
        &mut Router::new(Network::new(1800, links).unwrap(), Preset::Multipliers, platform).unwrap(),
        &[[1799, 40], [3, 700]],
    );
}

/// The paper's networks find most shortest paths of a small network, and `same_as` finds the same.
pub fn the_papers_networks_agree(platform: &impl Platform, same_as: &impl Platform, queries: usize) {
    let network = scattered(8, 2, |length, _| length);
    let queries = &all_pairs(8)[..queries];
    for preset in [Preset::Paper, Preset::PaperOnLinks] {
        let routes = Router::new(network.clone(), preset, platform).unwrap().routes(queries).unwrap();
        assert_eq!(routes, Router::new(network.clone(), preset, same_as).unwrap().routes(queries).unwrap());
        let shortest =
            routes.iter().zip(queries).filter(|(route, ends)| route.cost() == dijkstra(&graph_of(&network), **ends));
        assert!(2 * shortest.count() > queries.len(), "{preset:?}: {routes:?}");
    }
}
