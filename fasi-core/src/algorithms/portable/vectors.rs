//! Arithmetic on vectors.

/// The terms go into eight sums in turn, so that the processor can overlap them. The order is the same on every machine.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let whole = a.len() / 8 * 8;
    let rest: f64 = a[whole..].iter().zip(&b[whole..a.len()]).map(|(a, b)| a * b).sum();
    if whole == 0 {
        return rest;
    }
    let mut sums = [0.0; 8];
    for (a, b) in a.chunks_exact(8).zip(b[..a.len()].chunks_exact(8)) {
        (0..8).for_each(|place| sums[place] += a[place] * b[place]);
    }
    rest + (((sums[0] + sums[2]) + (sums[4] + sums[6])) + ((sums[1] + sums[3]) + (sums[5] + sums[7])))
}

/// The largest magnitude. NaN is left out.
#[inline]
pub fn largest(vector: &[f64]) -> f64 {
    let larger = |largest: f64, x: &f64| if x.abs() > largest { x.abs() } else { largest };
    let mut lanes = [0.0; 4];
    for block in vector.chunks_exact(4) {
        (0..4).for_each(|place| lanes[place] = larger(lanes[place], &block[place]));
    }
    vector[vector.len() / 4 * 4..].iter().fold(lanes.iter().fold(0.0, larger), larger)
}

#[inline]
pub fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

#[inline]
pub fn scale(vector: &mut [f64], factor: f64) {
    vector.iter_mut().for_each(|x| *x *= factor);
}

#[inline]
pub fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, x)| *sum += factor * x);
}

#[inline]
pub fn subtract(difference: &mut [f64], a: &[f64], b: &[f64]) {
    difference.iter_mut().zip(a).zip(b).for_each(|((difference, a), b)| *difference = a - b);
}

/// One of the vectors of some length that lie one after another.
#[inline]
pub fn nth(vectors: &[f64], len: usize, index: usize) -> &[f64] {
    &vectors[index * len..][..len]
}

#[inline]
pub fn nth_mut(vectors: &mut [f64], len: usize, index: usize) -> &mut [f64] {
    &mut vectors[index * len..][..len]
}
