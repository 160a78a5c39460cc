//! The Nelder-Mead simplex method, with the coefficients that Gao and Han (2012) give for each number of variables.

use super::definition::{Definition, Method};
use super::host::{Axis, Batch, BatchRng, HostAlgorithm, Initial, Optimizer, Scaling, Space, check_population};
use crate::outcome::{Error, Score, Stop};
use crate::real::Real;
use crate::stored::checkpoint as stored;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The edges of a new simplex, as a share of each range, unless a warm start gives its spread.
const FIRST_EDGE: f64 = 0.1;
/// A descent that ends within this share of each range of where it began, and within its first edge, has not moved.
const SAME_POINT: f64 = 1e-4;
/// With no budget, each simplex may make this many evaluations times the square of one more than the variables.
const EFFORT: u64 = 2000;

/// The Nelder-Mead simplex method: a local search that needs no derivatives, for problems with few variables.
///
/// When a simplex has collapsed, a new one is built at its best point, until that moves no more. A search with no budget
/// then ends, and one with a budget starts again from a random point. The population is the number of simplices, which
/// search side by side, and is 1 by default. A trial point outside the bounds is moved onto them.
///
/// ```
/// use fasi_core::{Bounds, NelderMead, builtins, minimize};
///
/// let search = minimize(builtins::rosenbrock::objective(), Bounds::uniform(2, -5.0..=5.0));
/// let local = search.algorithm(NelderMead::default()).start_at(&[-1.2, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NelderMead {}

impl Definition for NelderMead {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["nelder-mead"], NelderMead::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(*self)))
    }
}

impl HostAlgorithm for NelderMead {
    fn name(&self) -> String {
        "nelder-mead".to_owned()
    }

    fn stops_by_itself(&self) -> bool {
        true
    }

    fn check(&self, population: Option<usize>, dims: usize) -> Result<(), Error> {
        check_population(population.unwrap_or(1), 1, dims, dims.saturating_mul(dims + 1))
    }

    fn start(&self, _: &Space, initial: Initial) -> Box<dyn Optimizer> {
        let mut simplices = vec![Simplex::unplaced(); initial.population.unwrap_or(1)];
        if let Some((origin, spread)) = initial.origin {
            simplices[0].origin = origin;
            simplices[0].edge = spread.filter(|spread| *spread > 0.0).map_or(FIRST_EDGE, |spread| spread.min(0.5));
        }
        Box::new(Simplices { simplices, evaluations: 0 })
    }

    fn restore(&self, space: &Space, stored: stored::Optimizer) -> Option<Box<dyn Optimizer>> {
        let stored::Optimizer::Arrays(arrays) = stored else { return None };
        let &[count, evaluations] = arrays.get("counts")?.as_slice() else { return None };
        let simplices = (0..count as usize).map(|index| Simplex::restore(&arrays, index, space.dims()));
        let simplices = simplices.collect::<Option<Vec<_>>>().filter(|simplices| !simplices.is_empty())?;
        Some(Box::new(Simplices { simplices, evaluations: evaluations as u64 }))
    }
}

struct Simplices {
    simplices: Vec<Simplex>,
    evaluations: u64,
}

impl Optimizer for Simplices {
    fn ask(&mut self, space: &Space, rng: &mut BatchRng) -> Vec<f64> {
        let axes = space.axes(Scaling::Linear);
        self.simplices.iter_mut().flat_map(|simplex| simplex.ask(&axes, rng)).collect()
    }

    fn tell(&mut self, space: &Space, batch: &Batch<'_>, _: &mut BatchRng) {
        let axes = space.axes(Scaling::Linear);
        let points = batch.coordinates.chunks(axes.len()).zip(batch.scores);
        let mut vertices = points.map(|(point, score)| Vertex { point: point.to_vec(), score: *score });
        for simplex in &mut self.simplices {
            let own = vertices.by_ref().take(simplex.batch(axes.len())).collect();
            simplex.tell(own);
            simplex.restart_if_collapsed(&axes, space.epsilon);
        }
        self.evaluations += batch.scores.len() as u64;
    }

    fn save(&self) -> stored::Optimizer {
        let counts = vec![self.simplices.len() as f64, self.evaluations as f64];
        let mut arrays = BTreeMap::from([("counts".to_owned(), counts)]);
        self.simplices.iter().enumerate().for_each(|(index, simplex)| simplex.save(&mut arrays, index));
        stored::Optimizer::Arrays(arrays)
    }

    fn largest_batch(&self, space: &Space) -> usize {
        self.simplices.iter().map(|simplex| simplex.batch(space.dims())).sum()
    }

    fn own_stop(&self, space: &Space, has_budget: bool) -> Option<Stop> {
        let most_evaluations = EFFORT * (space.dims() as u64 + 1).pow(2) * self.simplices.len() as u64;
        if has_budget {
            None
        } else if space.is_a_point {
            Some(Stop::Converged)
        } else if self.simplices.iter().all(|simplex| simplex.has_confirmed_a_minimum) {
            // On steps, or along a constraint, a simplex can come to rest where there is no minimum.
            let may_be_stuck = space.is_constrained || space.axes(Scaling::Linear).iter().any(|axis| axis.is_integer);
            Some(if may_be_stuck { Stop::Effort } else { Stop::Converged })
        } else {
            (self.evaluations >= most_evaluations).then_some(Stop::Effort)
        }
    }
}

#[derive(Clone)]
struct Vertex {
    point: Vec<f64>,
    score: Score,
}

/// What a simplex evaluates next. Checkpoints hold the numbers.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// All the vertices of a new simplex.
    Build = 0,
    Reflect = 1,
    Expand = 2,
    ContractOutside = 3,
    ContractInside = 4,
    /// All the vertices but the best, moved towards it.
    Shrink = 5,
}

#[derive(Clone)]
struct Simplex {
    step: Step,
    /// The best comes first. While an expansion or a contraction is tried, the reflected point follows the worst.
    vertices: Vec<Vertex>,
    /// Where this simplex was built, or is to be. It is empty until a random point has been drawn.
    origin: Vec<f64>,
    /// The length of the first edges, as a share of each range.
    edge: f64,
    has_confirmed_a_minimum: bool,
}

impl Simplex {
    fn unplaced() -> Simplex {
        Simplex {
            step: Step::Build,
            vertices: Vec::new(),
            origin: Vec::new(),
            edge: FIRST_EDGE,
            has_confirmed_a_minimum: false,
        }
    }

    /// How many points its next step evaluates.
    fn batch(&self, dims: usize) -> usize {
        match self.step {
            Step::Build => dims + 1,
            Step::Shrink => dims,
            _ => 1,
        }
    }

    fn ask(&mut self, axes: &[Axis], rng: &mut BatchRng) -> Vec<f64> {
        // The formulas give the usual coefficients for two variables, and fail for one.
        let n = axes.len().max(2) as f64;
        match self.step {
            Step::Build => self.build(axes, rng),
            Step::Reflect => self.beyond_centroid(axes, 1.0),
            Step::Expand => self.beyond_centroid(axes, 1.0 + 2.0 / n),
            Step::ContractOutside => self.beyond_centroid(axes, 0.75 - 0.5 / n),
            Step::ContractInside => self.beyond_centroid(axes, 0.5 / n - 0.75),
            Step::Shrink => {
                let best = &self.vertices[0].point;
                let pairs = self.vertices[1..].iter().flat_map(|vertex| vertex.point.iter().zip(best));
                pairs.map(|(x, best)| best + (1.0 - 1.0 / n) * (x - best)).collect()
            }
        }
    }

    /// The origin, and a step from it along each axis.
    fn build(&mut self, axes: &[Axis], rng: &mut BatchRng) -> Vec<f64> {
        if self.origin.is_empty() {
            self.origin = axes.iter().map(|axis| axis.low + rng.uniform() * axis.width()).collect();
        }
        let mut points = self.origin.repeat(axes.len() + 1);
        for (dim, axis) in axes.iter().enumerate() {
            // A shorter edge might not reach the next integer. A random direction keeps a restart from repeating the last.
            let length = (self.edge * axis.width()).max(if axis.is_integer { 1.0 } else { 0.0 });
            let step = length.copysign(rng.uniform() - 0.5);
            let x = self.origin[dim];
            let moved = if (axis.low..=axis.high).contains(&(x + step)) { x + step } else { x - step };
            points[(dim + 1) * axes.len() + dim] = moved.clamp(axis.low, axis.high);
        }
        points
    }

    /// The point on the line from the worst vertex through the centroid of the rest, `factor` times their distance beyond that.
    fn beyond_centroid(&self, axes: &[Axis], factor: f64) -> Vec<f64> {
        let (rest, worst) = self.vertices.split_at(axes.len());
        let coordinate = |(dim, axis): (usize, &Axis)| {
            let centroid: f64 = rest.iter().map(|vertex| vertex.point[dim] / rest.len() as f64).sum();
            (centroid + factor * (centroid - worst[0].point[dim])).clamp(axis.low, axis.high)
        };
        axes.iter().enumerate().map(coordinate).collect()
    }

    fn tell(&mut self, mut new: Vec<Vertex>) {
        let dims = new[0].point.len();
        // A simplex has one vertex more than it has dimensions.
        let worst = dims;
        let score = new[0].score;
        let vertices = &mut self.vertices;
        self.step = match self.step {
            Step::Build | Step::Shrink => {
                vertices.truncate(worst + 1 - new.len());
                vertices.append(&mut new);
                Step::Reflect
            }
            Step::Reflect => {
                vertices.append(&mut new);
                if score < vertices[0].score {
                    Step::Expand
                } else if score < vertices[worst - 1].score {
                    Step::Reflect
                } else if score < vertices[worst].score {
                    Step::ContractOutside
                } else {
                    Step::ContractInside
                }
            }
            Step::Expand => {
                if score < vertices[worst + 1].score {
                    vertices[worst + 1] = new.remove(0);
                }
                Step::Reflect
            }
            Step::ContractOutside | Step::ContractInside => {
                let reflected = vertices.remove(worst + 1);
                let is_accepted = score <= reflected.score && score < vertices[worst].score;
                vertices.extend(new.into_iter().filter(|_| is_accepted));
                if is_accepted { Step::Reflect } else { Step::Shrink }
            }
        };
        if self.step == Step::Reflect {
            // An accepted point is better than the worst vertex, which therefore drops out.
            vertices.sort_by(|a, b| a.score.order(&b.score));
            vertices.truncate(worst + 1);
        }
    }

    /// A simplex can collapse away from any minimum, as it does on a wall, so a new one is built where it ends.
    fn restart_if_collapsed(&mut self, axes: &[Axis], epsilon: f64) {
        let best = &self.vertices[0];
        let is_near_best = |point: &[f64], tolerance: &dyn Fn(f64, &Axis) -> f64| {
            point.iter().zip(&best.point).zip(axes).all(|((x, best), axis)| (x - best).abs() <= tolerance(*best, axis))
        };
        let rounding = |x: f64, axis: &Axis| 4.0 * epsilon * x.abs().max(SAME_POINT * axis.width());
        let is_level = best.score.is_level_with(self.vertices[axes.len()].score, epsilon);
        if self.step != Step::Reflect
            || !(is_level || self.vertices.iter().all(|vertex| is_near_best(&vertex.point, &rounding)))
        {
            return;
        }
        let same_point = |_, axis: &Axis| if axis.is_integer { 0.5 } else { self.edge.min(SAME_POINT) * axis.width() };
        let has_moved = !is_near_best(&self.origin, &same_point);
        // A large simplex can step over a minimum that is close by, so a tiny one has the last word.
        let tiny_edge = epsilon.sqrt().min(SAME_POINT);
        let goes_on = has_moved || self.edge > tiny_edge;
        *self = Simplex {
            origin: if goes_on { best.point.clone() } else { Vec::new() },
            edge: if goes_on && !has_moved { tiny_edge } else { FIRST_EDGE },
            has_confirmed_a_minimum: self.has_confirmed_a_minimum || (!goes_on && best.score != Score::WORST),
            ..Simplex::unplaced()
        };
    }

    fn save(&self, arrays: &mut BTreeMap<String, Vec<f64>>, index: usize) {
        let status = vec![(self.step as u8).into(), self.edge, self.has_confirmed_a_minimum.into()];
        let row = |Vertex { point, score }: &Vertex| [&[score.violation, score.value], &point[..]].concat();
        arrays.insert(format!("status {index}"), status);
        arrays.insert(format!("origin {index}"), self.origin.clone());
        arrays.insert(format!("vertices {index}"), self.vertices.iter().flat_map(row).collect());
    }

    fn restore(arrays: &BTreeMap<String, Vec<f64>>, index: usize, dims: usize) -> Option<Simplex> {
        use Step::{Build, ContractInside, ContractOutside, Expand, Reflect, Shrink};
        let array = |name: &str| arrays.get(&format!("{name} {index}"));
        let &[step, edge, has_confirmed] = array("status")?.as_slice() else { return None };
        let vertex =
            |row: &[f64]| Vertex { point: row[2..].to_vec(), score: Score { violation: row[0], value: row[1] } };
        let simplex = Simplex {
            step: *[Build, Reflect, Expand, ContractOutside, ContractInside, Shrink].get(step as usize)?,
            vertices: array("vertices")?.chunks_exact(dims + 2).map(vertex).collect(),
            origin: array("origin")?.clone(),
            edge,
            has_confirmed_a_minimum: has_confirmed != 0.0,
        };
        let vertices = match simplex.step {
            Build => 0,
            Reflect | Shrink => dims + 1,
            Expand | ContractOutside | ContractInside => dims + 2,
        };
        (simplex.vertices.len() == vertices && [0, dims].contains(&simplex.origin.len())).then_some(simplex)
    }
}
