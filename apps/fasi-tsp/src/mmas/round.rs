//! The life of one tour, counted in ants. Nothing here depends on the budget, so a short search is the beginning of a long one.

/// The first round has this many ants for each node.
const FIRST: f64 = 4.0;
const GROWTH: f64 = 1.15;
/// At the start of a later round, an ant may lengthen the tour by this many mean edges. That falls to nothing before the end.
const TOLERANCE: f64 = 1.5;
const COOLING: f64 = 0.9;
/// A round goes on until so many ants have set no record. On a large instance that takes long, and rightly.
const PATIENCE: f64 = 1000.0;

pub struct Round {
    span: f64,
    tolerance: f64,
    ants: f64,
    ants_at_record: f64,
}

impl Round {
    pub fn first(nodes: usize) -> Round {
        Round { span: FIRST * nodes as f64, tolerance: 0.0, ants: 0.0, ants_at_record: 0.0 }
    }

    pub fn next(&self) -> Round {
        Round { span: self.span * GROWTH, tolerance: TOLERANCE, ants: 0.0, ants_at_record: 0.0 }
    }

    pub fn count(&mut self, ants: usize) {
        self.ants += ants as f64;
    }

    pub fn note_record(&mut self) {
        self.ants_at_record = self.ants;
    }

    pub fn tolerance(&self) -> f64 {
        self.tolerance * (1.0 - self.ants / (COOLING * self.span)).max(0.0)
    }

    pub fn is_over(&self) -> bool {
        self.ants >= self.span.max(self.ants_at_record + PATIENCE)
    }
}
