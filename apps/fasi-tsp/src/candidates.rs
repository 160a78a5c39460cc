//! For each city, the few that a good tour is likely to go on to.

use crate::costs::{Cost, Costs};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// With more cities than this, only the nearest are looked at.
const MOST_SCANNED: usize = 6000;
const NEAREST: usize = 20;

/// Every other city or the nearest, to choose from.
pub fn for_each_city<R: Send>(costs: &Costs, choose: impl Fn(usize, Vec<(Cost, u32)>) -> R + Sync) -> Vec<R> {
    let Some((points, metric)) = costs.points.as_ref().filter(|_| costs.len > MOST_SCANNED) else {
        let others = |city| {
            (0..costs.len)
                .filter(|other| *other != city)
                .map(|other| (costs.between(city, other), other as u32))
                .collect()
        };
        return (0..costs.len).into_par_iter().map(|city| choose(city, others(city))).collect();
    };
    let tree = RTree::bulk_load(
        points.iter().zip(0u32..).map(|(point, city)| GeomWithData::new(metric.embed(point), city)).collect(),
    );
    let nearest = |city: usize| {
        let others = tree
            .nearest_neighbor_iter(metric.embed(&points[city]))
            .map(|found| found.data)
            .filter(|other| *other as usize != city);
        others.take(NEAREST).map(|other| (costs.between(city, other as usize), other)).collect()
    };
    (0..costs.len).into_par_iter().map(|city| choose(city, nearest(city))).collect()
}

/// Moves the nearest to the front, in order.
pub fn bring_forward(others: &mut [(Cost, u32)], count: usize) -> usize {
    let count = count.min(others.len());
    if count < others.len() {
        others.select_nth_unstable(count);
    }
    others[..count].sort_unstable();
    count
}

/// Half are the nearest. Then come those with no chosen city on the way to them, as in a Gabriel graph, which join clusters up.
pub fn varied(costs: &Costs, mut others: Vec<(Cost, u32)>, count: usize) -> Vec<(Cost, u32)> {
    let nearest = bring_forward(&mut others, count);
    let mut chosen = others[..nearest.min(count / 2)].to_vec();
    let is_in_plain_view = |(cost, city): (Cost, u32), chosen: &[(Cost, u32)]| {
        chosen
            .iter()
            .all(|(first_leg, via)| first_leg.pow(2) + costs.between(*via as usize, city as usize).pow(2) > cost.pow(2))
    };
    let mut open: Vec<_> =
        others[chosen.len()..].iter().copied().filter(|other| is_in_plain_view(*other, &chosen)).collect();
    open.sort_unstable();
    for other in open {
        if chosen.len() < count && is_in_plain_view(other, &chosen) {
            chosen.push(other);
        }
    }
    for other in &others[..nearest] {
        if chosen.len() < count && !chosen.contains(other) {
            chosen.push(*other);
        }
    }
    chosen.sort_unstable();
    chosen
}
