//! Checks the dependences that go from one pass to a later one.

use super::Pipeline;
use super::distance::Distances;
use crate::circuit::Node;
use crate::finding::{Finding, Rule};
use std::collections::BTreeMap;

/// A value that a node takes from an earlier pass.
#[derive(Clone, Copy)]
struct Carry<'p> {
    from: Node,
    distance: u64,
    name: &'p str,
}

/// What a node waits for longest.
#[derive(Clone, Copy)]
enum Wait<'p> {
    Operand(Node),
    Carried(Carry<'p>),
}

impl Wait<'_> {
    fn source(self) -> Node {
        match self {
            Wait::Operand(node) | Wait::Carried(Carry { from: node, .. }) => node,
        }
    }
}

type Carries<'p> = BTreeMap<Node, Vec<Carry<'p>>>;

pub fn check_promises(
    Pipeline { pass, memories, .. }: Pipeline<'_>,
    distances: &mut Distances,
    findings: &mut Vec<Finding>,
) {
    for promise in &pass.promises {
        let [loads, stores] =
            [&pass.loads, &pass.stores].map(|all| all.get(&promise.memory).map_or(&[][..], |own| own));
        let (earlier, later) = match promise.direction {
            "raw" => (stores, loads),
            "war" => (loads, stores),
            _ => (stores, stores),
        };
        let pairs = earlier.iter().flat_map(|first| later.iter().map(move |second| (first, second)));
        let least = pairs.filter_map(|(first, second)| distances.between(first, second)).min();
        if let Some(least) = least.filter(|least| *least < promise.distance) {
            let name = &memories[promise.memory].name;
            let promised = promise.distance;
            let message = format!("this promises a distance of {promised} for `{name}`, but the code's is {least}");
            findings.push(promise.at.finding(Rule::FalsePromise, message));
        }
    }
}

fn carries<'p>(Pipeline { pass, memories, .. }: Pipeline<'p>, distances: &mut Distances) -> Carries<'p> {
    let mut carries = Carries::new();
    for (entry, register) in pass.registers.iter().filter(|(_, register)| register.next >= pass.first_node) {
        carries.insert(*entry, vec![Carry { from: register.next, distance: 1, name: register.name }]);
    }
    for (memory, stores) in pass.stores.iter().filter(|(memory, _)| !memories[**memory].is_registers()) {
        // Vitis believes a pragma that says less than the code keeps.
        let promises = pass.promises.iter().filter(|promise| promise.memory == *memory && promise.direction == "raw");
        let promised = promises.map(|promise| promise.distance).min().unwrap_or(u64::MAX);
        for load in pass.loads.get(memory).into_iter().flatten() {
            for store in stores {
                if let Some(distance) = distances.between(store, load) {
                    let carry =
                        Carry { from: store.node, distance: distance.min(promised), name: &memories[*memory].name };
                    carries.entry(load.node).or_default().push(carry);
                }
            }
        }
    }
    carries
}

/// Reports each cycle of dependences that takes more clocks than its distance allows.
pub fn check_cycles(pipeline: Pipeline<'_>, distances: &mut Distances, findings: &mut Vec<Finding>) {
    let pass = pipeline.pass;
    let mut carries = carries(pipeline, distances);
    let clocks: Vec<u64> = (pass.first_node..pipeline.graph.end()).map(|node| pipeline.clocks(node)).collect();
    while let Some(cycles) = slow_cycles(pipeline, &clocks, &carries) {
        for cycle in cycles {
            let mut names = Vec::new();
            let mut distance = 0;
            let mut latency = 0;
            for (node, wait) in cycle {
                latency += clocks[node - pass.first_node];
                if let Wait::Carried(carry) = wait {
                    names.push(format!("`{}`", carry.name));
                    distance += carry.distance;
                    carries.remove(&node);
                }
            }
            names.sort();
            names.dedup();
            let label = pass.label;
            let names = names.join(" and ");
            let interval = pass.interval;
            let message = format!(
                "`{label}` carries {names} over a distance of {distance} at II={interval}, but the operators on that \
                 cycle take {latency} clocks"
            );
            findings.push(pass.at.finding(Rule::CarriedDependence, message));
        }
    }
}

/// Delays each node until its inputs are ready, as Bellman and Ford do. Either that settles, or nodes come to wait
/// for each other in cycles, and those are too slow.
fn slow_cycles<'p>(pipeline: Pipeline, clocks: &[u64], carries: &Carries<'p>) -> Option<Vec<Vec<(Node, Wait<'p>)>>> {
    let Pipeline { pass, graph, .. } = pipeline;
    let mut starts = vec![0; clocks.len()];
    let mut waits = vec![None; clocks.len()];
    loop {
        let mut is_settled = true;
        for (index, node) in (pass.first_node..graph.end()).enumerate() {
            let mut wait_for = |wait: Wait<'p>, head_start: u64| {
                let Some(source) = wait.source().checked_sub(pass.first_node) else { return };
                let ready = u64::saturating_sub(starts[source] + clocks[source], head_start);
                if ready > starts[index] {
                    starts[index] = ready;
                    waits[index] = Some(wait);
                    is_settled = false;
                }
            };
            graph[node].operands.iter().for_each(|operand| wait_for(Wait::Operand(*operand), 0));
            for carry in carries.get(&node).into_iter().flatten() {
                wait_for(Wait::Carried(*carry), carry.distance.saturating_mul(pass.interval));
            }
        }
        if is_settled {
            return None;
        }
        let cycles = cycles_among(&waits, pass.first_node);
        if !cycles.is_empty() {
            return Some(cycles);
        }
    }
}

fn cycles_among<'p>(waits: &[Option<Wait<'p>>], first_node: Node) -> Vec<Vec<(Node, Wait<'p>)>> {
    let mut cycles = Vec::new();
    let mut is_seen = vec![false; waits.len()];
    let mut trail = Vec::new();
    for mut node in first_node..first_node + waits.len() {
        trail.clear();
        while let Some(wait) = waits[node - first_node].filter(|_| !is_seen[node - first_node]) {
            is_seen[node - first_node] = true;
            trail.push((node, wait));
            node = wait.source();
        }
        cycles.extend(trail.iter().position(|(own, _)| *own == node).map(|start| trail[start..].to_vec()));
    }
    cycles
}
