use fasi_core::Rng;
use fasi_cpu::Cpu;
use fasi_routing::checks::{self, all_pairs, assert_shortest, scattered};
use fasi_routing::{Link, Method, Network, Preset, Router, Status};

fn router(network: Network) -> Router {
    Router::new(network, Preset::Multipliers, &Cpu::default()).unwrap()
}

fn usual(network: Network) -> Router {
    Router::new(network, Preset::default(), &Cpu::default()).unwrap()
}

fn grid(side: usize, [across, down]: [f64; 2]) -> Network {
    let rows = (0..side * side).filter(|node| node % side > 0).map(|node| Link::between(node - 1, node, across));
    Network::new(side * side, rows.chain((side..side * side).map(|node| Link::between(node - side, node, down))))
        .unwrap()
}

#[test]
fn seeded_networks_get_their_shortest_paths() {
    let costs: [fn(f64, &mut Rng) -> f64; 6] = [
        |length, _| length,
        |_, _| 0.1,
        |_, _| 0.0,
        |_, rng| f64::from(rng.below(4)),
        |_, rng| 10f64.powf(12.0 * rng.f64() - 200.0),
        |length, rng| if rng.below(5) == 0 { 1e9 } else { length },
    ];
    for (seed, cost) in (0..18).zip(costs.into_iter().cycle()) {
        let nodes = 2 + 2 * seed as usize;
        assert_shortest(&mut router(scattered(nodes, seed, cost)), &all_pairs(nodes));
        assert_shortest(&mut usual(scattered(nodes, seed, cost)), &all_pairs(nodes));
    }
}

#[test]
fn one_way_links_loops_and_separate_parts_are_handled() {
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let links =
            (0..20 + 8 * seed).map(|_| Link::directed(rng.below(25) as usize, rng.below(25) as usize, rng.f64()));
        let network = Network::new(25, links).unwrap();
        assert_shortest(&mut usual(network.clone()), &all_pairs(25));
        assert_shortest(&mut router(network), &all_pairs(25));
    }
}

#[test]
fn costs_that_are_too_far_apart_get_no_certificate() {
    let links =
        [(0, 1, 1.0), (1, 2, 1.0), (0, 2, 1000.0), (2, 3, 1e50)].map(|(from, to, cost)| Link::between(from, to, cost));
    let network = Network::new(4, links).unwrap();
    let route = router(network.clone()).route(0, 2).unwrap();
    assert_eq!((route.status(), route.method()), (Status::Unsettled, Method::Hopfield));
    let route = usual(network).route(0, 2).unwrap();
    assert_eq!((route.cost(), route.method()), (Some(2.0), Method::Dijkstra));
}

#[test]
fn dijkstra_follows_changes_and_depends_on_neither_its_batch_nor_the_threads() {
    let mut rng = Rng::new(1);
    let queries: Vec<_> = (0..600).map(|_| [rng.below(60) as usize, rng.below(900) as usize]).collect();
    let [mut one, mut three] = [1, 3]
        .map(|threads| Router::new(grid(30, [1.0, 1.0]), Preset::Auto, &Cpu::default().threads(threads)).unwrap());
    let alone: Vec<_> = queries.iter().map(|[from, to]| one.route(*from, *to).unwrap()).collect();
    assert_eq!(alone, three.routes(&queries).unwrap());
    for link in 0..800 {
        three.set_failed(2 * link, link % 2 == 0).unwrap();
        three.set_cost(2 * link + 1, rng.f64()).unwrap();
    }
    assert_ne!(alone, assert_shortest(&mut three, &queries));
}

#[test]
fn ties_take_few_steps() {
    for (costs, most) in [([1.0, 1.0], 300), ([1.0, 1.3173], 3000)] {
        let routes = assert_shortest(&mut router(grid(8, costs)), &all_pairs(64));
        assert!(routes.iter().all(|route| route.iterations() < most));
    }
}

#[test]
fn links_change_and_fail_between_queries() {
    checks::routes_are_shortest(&Cpu::default(), 200);
    let mut router = router(Network::new(2, [Link::between(0, 1, 2.0), Link::between(0, 1, 3.0)]).unwrap());
    for (failed, expected) in [([true, false], Some(3.0)), ([true, true], None), ([false, true], Some(2.0))] {
        (0..2).for_each(|link| router.set_failed(link, failed[link]).unwrap());
        assert_eq!(router.route(1, 0).unwrap().cost(), expected);
    }
    assert_eq!(router.route(1, 1).unwrap().nodes(), [1]);
    assert!(router.set_cost(0, -1.0).is_err() && router.set_cost(2, 1.0).is_err() && router.route(0, 2).is_err());
}

#[test]
fn an_answer_depends_on_neither_its_batch_nor_the_threads() {
    let network = grid(6, [1.0, 1.0]);
    let queries = all_pairs(36);
    let [mut one, mut three] = [1, 3]
        .map(|threads| Router::new(network.clone(), Preset::Multipliers, &Cpu::default().threads(threads)).unwrap());
    let alone: Vec<_> = queries.iter().map(|[from, to]| one.route(*from, *to).unwrap()).collect();
    assert_eq!(alone, three.routes(&queries).unwrap());
}

#[test]
fn the_papers_network_says_when_it_fails() {
    checks::the_papers_networks_agree(&Cpu::default(), &Cpu::default().threads(1), 56);
    let route = Router::new(grid(7, [1.0, 1.0]), Preset::Paper, &Cpu::default()).unwrap().route(0, 48).unwrap();
    assert_eq!((route.status(), route.cost()), (Status::Unsettled, None));
}
