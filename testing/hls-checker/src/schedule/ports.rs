//! Counts the accesses of each bank.

use super::Pipeline;
use crate::finding::{Finding, Rule};
use std::collections::{BTreeMap, BTreeSet};

/// Both arms of a branch count, because a pipeline builds both.
pub fn check_ports(Pipeline { pass, graph, memories, .. }: Pipeline<'_>, findings: &mut Vec<Finding>) {
    let used: BTreeSet<usize> = pass.loads.keys().chain(pass.stores.keys()).copied().collect();
    for (id, memory) in used.into_iter().map(|id| (id, &memories[id])).filter(|(_, memory)| !memory.is_registers()) {
        let mut counts: BTreeMap<u64, [u64; 2]> = BTreeMap::new();
        for (side, accesses) in [&pass.loads, &pass.stores].into_iter().enumerate() {
            for access in accesses.get(&id).into_iter().flatten() {
                for bank in memory.banks_reached(access.indices.iter().map(|index| graph.value(*index))) {
                    counts.entry(bank).or_default()[side] += 1;
                }
            }
        }
        let ports = memory.ports;
        let exceeds = |count: u64, in_a_clock: u64| count > in_a_clock.saturating_mul(pass.interval);
        let crowded = counts.into_values().find(|&[reads, writes]| {
            exceeds(reads, ports.reads) || exceeds(writes, ports.writes) || exceeds(reads + writes, ports.accesses)
        });
        if let Some([reads, writes]) = crowded {
            let message = format!(
                "`{}` at II={} has {reads} reads and {writes} writes of one bank of `{}`, which in a clock allows {} \
                 reads, {} writes and {} in all",
                pass.label, pass.interval, memory.name, ports.reads, ports.writes, ports.accesses
            );
            findings.push(pass.at.finding(Rule::MemoryPorts, message));
        }
    }
}
