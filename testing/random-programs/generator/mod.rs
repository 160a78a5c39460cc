//! Writes random objectives that always finish, never panic in a release build, and use only
//! operations whose bits Rust defines. Each folds its state into `hash`, which becomes the result.

mod control;
mod expr;
mod fold;
mod function;
mod iterator;
mod number;
mod scope;
mod stmt;
mod types;

use fasi_lang::random::Rng;
use scope::Scope;
use types::Ty;

/// The state of writing one program.
struct Generator {
    rng: Rng,
    /// The type of the candidate's numbers.
    real: Ty,
    /// The few number types that this program favours, so that its variables meet often.
    favourites: Vec<Ty>,
    /// The structs and helpers written so far.
    items: String,
    scope: Scope,
    names_used: u32,
    statements_left: u32,
}

/// The source of a module with one objective and its `check`.
pub fn program(seed: u64, number: u64) -> String {
    let mut rng = Rng::stream(seed, number, 0);
    let real = Ty::Float(if rng.below(2) == 0 { 32 } else { 64 });
    let mut generator = Generator {
        rng,
        favourites: vec![real.clone()],
        real,
        items: String::new(),
        scope: Scope::default(),
        names_used: 0,
        statements_left: 0,
    };
    generator.choose_favourites();
    let objective = generator.objective();
    let case = generator.case();
    indent(&format!("#[fasi::fitness]\npub mod model {{\n{}{}{objective}}}\n\n{case}", fold::HELPERS, generator.items))
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.rng.below(count as u32) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn try_pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// One of the space-separated choices.
    fn word(&mut self, choices: &'static str) -> &'static str {
        self.pick(&choices.split_whitespace().collect::<Vec<_>>())
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names_used += 1;
        format!("{stem}{}", self.names_used)
    }
}

fn indent(source: &str) -> String {
    let mut depth = 0;
    let indented = source.lines().map(|line| {
        let margin = "    ".repeat(depth - usize::from(line.starts_with('}')));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        format!("{margin}{line}\n")
    });
    indented.collect()
}
