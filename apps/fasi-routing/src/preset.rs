//! The choice between Dijkstra's algorithm and the Hopfield networks.

/// What finds the routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Dijkstra's algorithm, which is the faster. Only Hopfield networks run on a device, so there
    /// [`Preset::Multipliers`] answers for up to 200 nodes. Every pair that has a path gets its shortest.
    #[default]
    Auto,
    /// A Hopfield network with a neuron for each direction of each link, and an integrator for each node. It certifies
    /// its answers.
    Multipliers,
    /// That of Bastos-Filho and others, with their parameters and a neuron for every pair of nodes. It often fails.
    Paper,
    /// The same with neurons only on links.
    PaperOnLinks,
}
