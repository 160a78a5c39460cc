//! Places for things that have distances but no coordinates.

use fasi::Rng;

const MOST_LANDMARKS: usize = 200;
const MOST_PAIRS: usize = 2_000_000;
const ROUNDS: i32 = 30;

/// Lowers the stress between each thing and some landmarks by stochastic gradient descent. `distances_from` may give
/// infinities, which count as a little more than the rest.
pub fn embed(count: usize, distances_from: impl Fn(usize) -> Vec<f64>) -> Vec<[f64; 2]> {
    let landmarks = count.min(MOST_LANDMARKS).min((MOST_PAIRS / count.max(1)).max(3));
    let pairs_of =
        |from: usize| distances_from(from).into_iter().enumerate().map(move |(to, distance)| (from, to, distance));
    let mut pairs: Vec<_> = (0..landmarks).map(|index| index * count / landmarks).flat_map(pairs_of).collect();
    let longest =
        pairs.iter().map(|pair| pair.2).filter(|distance| distance.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
    let mut rng = Rng::new(1);
    let mut places: Vec<[f64; 2]> = (0..count).map(|_| [rng.f64(), rng.f64()]).collect();
    for index in 1..pairs.len() {
        pairs.swap(index, rng.below(index as u32 + 1) as usize);
    }
    for rate in (0..ROUNDS).map(|round| 0.7f64.powi(round)) {
        for &(from, to, distance) in pairs.iter().filter(|(from, to, _)| from != to) {
            let wanted = (distance / longest).clamp(1e-3, 1.2);
            let apart = [0, 1].map(|axis| places[from][axis] - places[to][axis]);
            let share = (rate / wanted.powi(2)).min(1.0) * (1.0 - wanted / apart[0].hypot(apart[1]).max(1e-9)) / 2.0;
            for (axis, apart) in apart.into_iter().enumerate() {
                places[from][axis] -= share * apart;
                places[to][axis] += share * apart;
            }
        }
    }
    places
}
