// One step of a descent, as lane code. `build.rs` puts `fasi-core/src/algorithms/portable` before it.
//
// It is FASI's Rust and not rustc's: a list is a view of a buffer, and many views of one buffer are alive at once.

type Numbers = &mut [f64];

/// Hands out the parts of a buffer in turn.
struct Store {
    memory: Numbers,
    taken: usize,
}

impl Store {
    fn over(memory: Numbers) -> Store {
        Store { memory, taken: 0 }
    }

    fn take(&mut self, len: usize) -> Numbers {
        let start = self.taken;
        self.taken += len;
        &mut self.memory[start..start + len]
    }
}

/// Reads the numbers of a row, and has each list become a view of its own part.
struct Loader(Store);

impl Shelf for Loader {
    fn number(&mut self, number: &mut f64) {
        *number = self.0.take(1)[0];
    }

    fn numbers(&mut self, numbers: &mut Numbers) {
        *numbers = self.0.take(numbers.len());
    }
}

/// Writes the numbers back. The lists are in the row already.
struct Saver(Store);

impl Shelf for Saver {
    fn number(&mut self, number: &mut f64) {
        self.0.take(1)[0] = *number;
    }

    fn numbers(&mut self, numbers: &mut Numbers) {
        self.0.take(numbers.len());
    }
}

fn hypot_f64(a: f64, b: f64) -> f64 {
    a.hypot(b)
}

/// What `kernels/descend.rs` says of a step.
struct Orders {
    size: Size,
    user_dims: usize,
    row_words: usize,
    /// Whether the trial point has been evaluated. If not, it is only to be given.
    is_evaluated: bool,
}

impl Orders {
    fn of(words: &[u64]) -> Orders {
        let size = Size { dims: words[0] as usize, rows: words[1] as usize - 1 };
        Orders { size, user_dims: words[2] as usize, row_words: words[3] as usize, is_evaluated: words[4] != 0 }
    }

    fn iterate(&self, store: &mut Store) -> Iterate {
        Iterate::new(store.take(self.size.dims), store.take(self.size.dims))
    }
}

impl Chart {
    fn load(orders: &Orders, words: Numbers) -> Chart {
        let store = &mut Store::over(words);
        let mut chart = Chart {
            is_maximised: false,
            constraints: 0,
            equality_tolerance: 0.0,
            variables: store.take(orders.size.dims),
            factors: store.take(orders.size.dims),
            least: store.take(orders.user_dims),
            most: store.take(orders.user_dims),
        };
        chart.stow(&mut Loader(Store::over(words)));
        chart
    }

    /// As `Scorer::score`.
    fn score(&self, outputs: &[f64]) -> Score {
        let excess = |(row, output): (usize, &f64)| {
            if (row as u64) < self.constraints { *output } else { output.abs() - self.equality_tolerance }
        };
        Score::under(outputs[0], outputs[1..].iter().enumerate().map(excess), self.is_maximised)
    }

    /// As `Extent::stretch`.
    fn stretch(&self, dim: usize, coordinate: f64) -> f64 {
        if self.factors[dim] == 0.0 { std::f64::consts::LN_2 * coordinate.exp2() } else { self.factors[dim] }
    }

    /// As `Space::decode`, for a solver's variables.
    fn decode(&self, scaled: &[f64], units: &[f64], point: &mut [f64]) {
        point.copy_from_slice(&self.least);
        for dim in 0..units.len() {
            let variable = self.variables[dim] as usize;
            let coordinate = scaled[dim] * units[dim];
            let x = if self.factors[dim] == 0.0 { coordinate.exp2() } else { coordinate * self.factors[dim] };
            point[variable] = x.max(self.least[variable]).min(self.most[variable]);
        }
    }
}

fn unscale(coordinates: &mut [f64], scaled: &[f64], units: &[f64]) {
    (0..units.len()).for_each(|dim| coordinates[dim] = scaled[dim] * units[dim]);
}

/// `work` begins with the row that the objective gave at the trial point, and then has room for the next point.
fn step<S: Solver + Stow>(solver: S, is_dense: bool, orders: Orders, (state, work, rivals, chart): (Numbers, Numbers, Numbers, Numbers)) {
    let size = orders.size;
    let chart = Chart::load(&orders, chart);
    let store = &mut Store::over(state);
    let mut progress = Progress::blank();
    let mut trail = Trail::blank(size, store);
    let rows = Rows::blank(size.rows, store);
    let frame = Frame { low: store.take(size.dims), high: store.take(size.dims), rows, epsilon: 0.0, has_dear_slopes: false };
    let mut course = Course::new(store.take(size.dims), frame, solver, 0, store);
    let loader = &mut Loader(Store::over(state));
    progress.stow(loader);
    trail.stow(loader);
    course.stow(loader);

    let store = &mut Store::over(work);
    let row = store.take(orders.row_words);
    let next_point = store.take(orders.user_dims);
    if orders.is_evaluated {
        let outputs = &row[..1 + size.rows];
        let score = chart.score(outputs);
        progress.evaluations += 1;
        if score < progress.score || progress.evaluations == 1 {
            progress.score = score;
            progress.improved_at = progress.evaluations;
            trail.outputs.copy_from_slice(outputs);
            unscale(trail.point, &course.solver.iterate().trial, &course.units);
        }
        let mut told = Rivals::NONE;
        told.stow(&mut Loader(Store::over(rivals)));
        // The solver moves its trial point only once it has been given its slopes.
        let (trial, units) = (&course.solver.iterate().trial[..], &course.units[..]);
        let chain = |dim: usize| (chart.variables[dim] as usize, chart.stretch(dim, trial[dim] * units[dim]));
        let sign = if chart.is_maximised { -1.0 } else { 1.0 };
        let workspace = &mut Workspace::blank(size, is_dense, store);
        if let Some(ending) = course.tell_exactly((row, orders.user_dims), sign, chain, &told, workspace) {
            progress.has_ended = true;
            progress.rest = course.rest(ending);
            unscale(trail.last, &course.solver.iterate().position, &course.units);
        }
        let saver = &mut Saver(Store::over(state));
        progress.stow(saver);
        trail.stow(saver);
        course.stow(saver);
    }
    chart.decode(&course.solver.iterate().trial, &course.units, next_point);
}

fn lbfgs(state: &mut [f64], work: &mut [f64], rivals: &mut [f64], chart: &mut [f64], orders: &[u64]) {
    let (orders, store) = (Orders::of(orders), &mut Store::over(state));
    step(Lbfgs::new(orders.iterate(store), 0.0, store), false, orders, (state, work, rivals, chart))
}

fn marquardt(state: &mut [f64], work: &mut [f64], rivals: &mut [f64], chart: &mut [f64], orders: &[u64]) {
    let (orders, store) = (Orders::of(orders), &mut Store::over(state));
    step(Marquardt::new(orders.iterate(store), store), true, orders, (state, work, rivals, chart))
}

fn sqp(state: &mut [f64], work: &mut [f64], rivals: &mut [f64], chart: &mut [f64], orders: &[u64]) {
    let (orders, store) = (Orders::of(orders), &mut Store::over(state));
    step(Sqp::new(orders.iterate(store), orders.size.rows, 0.0, store), true, orders, (state, work, rivals, chart))
}
