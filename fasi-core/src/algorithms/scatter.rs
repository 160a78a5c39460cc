//! The first iteration of every algorithm.

#[fasi_macros::stages]
pub mod stages {
    /// Spreads the swarm evenly over the start region. With `centred` set to 1, the first member
    /// takes the start point itself, which the platform passes as the leader.
    pub fn scatter(
        #[low] low: Real,
        #[high] high: Real,
        #[leader] centre: Real,
        #[setting] centred: Real,
        #[member] member: u32,
        #[rng] rng: &mut Rng,
    ) -> Real {
        // A search in `f32` must run on a device that has no `f64`.
        let share = if Real::MANTISSA_DIGITS > f32::MANTISSA_DIGITS { rng.f64() as Real } else { rng.f32() as Real };
        // `high - low` could overflow.
        let anywhere = low * (1.0 - share) + high * share;
        if member == 0 && centred == 1.0 { centre } else { anywhere }
    }
}
