//! The library, as a user calls it.

mod files;
mod searches;

use fasi_tsp::{Instance, Tour};

fn assert_is_a_tour(instance: &Instance, tour: &Tour) {
    let mut cities = tour.order().to_vec();
    cities.sort_unstable();
    assert!(cities.into_iter().eq(0..instance.cities()), "{:?}", tour.order());
    assert_eq!(tour.length(), instance.length(tour.order()));
}
