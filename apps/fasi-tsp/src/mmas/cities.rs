//! Which cities the search must order.

use crate::instance::{Distances, Instance};
use std::collections::HashMap;

/// Cities at one point are visited together, so only the first takes part. The rest would fill every list of candidates.
pub struct Cities {
    /// Neighbours on the map are near each other here, which suits the cache.
    pub distinct: Vec<usize>,
    twins: HashMap<usize, Vec<usize>>,
}

impl Cities {
    pub fn of(instance: &Instance) -> Cities {
        let mut distinct: Vec<_> = (0..instance.cities()).collect();
        let mut twins: HashMap<_, Vec<_>> = HashMap::new();
        if let Distances::Between(points, _) = &instance.distances {
            let mut first_at = HashMap::new();
            let mut is_free = vec![true; points.len()];
            instance.fixed.edges.iter().flatten().for_each(|city| is_free[*city] = false);
            distinct.retain(|&city| {
                let first =
                    if is_free[city] { *first_at.entry(points[city].map(f64::to_bits)).or_insert(city) } else { city };
                if first != city {
                    twins.entry(first).or_default().push(city);
                }
                first == city
            });
            bisect(&mut distinct, 0, &|city, axis| points[city][axis]);
        }
        Cities { distinct, twins }
    }

    pub fn with_their_twins(&self, order: Vec<usize>) -> Vec<usize> {
        if self.twins.is_empty() {
            return order;
        }
        order
            .into_iter()
            .flat_map(|city| [city].into_iter().chain(self.twins.get(&city).into_iter().flatten().copied()))
            .collect()
    }
}

fn bisect(cities: &mut [usize], axis: usize, coordinate: &impl Fn(usize, usize) -> f64) {
    if cities.len() > 32 {
        cities.sort_by(|a, b| coordinate(*a, axis).total_cmp(&coordinate(*b, axis)));
        let (lower, upper) = cities.split_at_mut(cities.len() / 2);
        [lower, upper].into_iter().for_each(|half| bisect(half, 1 - axis, coordinate));
    }
}
