//! Faults that can be let pass, for hand-written kernels that commit them on purpose.

#[derive(Clone, Copy, Default)]
pub struct Allowances {
    /// A store does not race with an earlier one whose bytes it repeats.
    pub same_value_stores: bool,
}

impl std::str::FromStr for Allowances {
    type Err = ();

    fn from_str(names: &str) -> Result<Self, ()> {
        let mut allowances = Self::default();
        for name in names.split(',') {
            match name {
                "same-value-stores" => allowances.same_value_stores = true,
                _ => return Err(()),
            }
        }
        Ok(allowances)
    }
}
