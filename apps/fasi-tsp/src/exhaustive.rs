//! Tries every tour of a few cities.

use crate::Instance;

pub const MOST_CITIES: usize = 8;

/// The best order of some cities, which include all that have fixed edges.
pub fn best_order(instance: &Instance, mut cities: Vec<usize>) -> Vec<usize> {
    let mut best = None;
    permute(instance, &mut cities, 1, &mut best);
    best.expect("the fixed edges fit in some tour").1
}

fn permute(instance: &Instance, order: &mut [usize], settled: usize, best: &mut Option<(f64, Vec<usize>)>) {
    if settled == order.len() {
        let length = instance.length(order);
        if best.as_ref().is_none_or(|known| length < known.0)
            && instance.fixed.are_all_in(order, !instance.is_symmetric())
        {
            *best = Some((length, order.to_vec()));
        }
    }
    for next in settled..order.len() {
        order.swap(settled, next);
        permute(instance, order, settled + 1, best);
        order.swap(settled, next);
    }
}
