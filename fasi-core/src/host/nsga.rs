//! NSGA-II (Deb and others, 2002), with the crowded points removed one at a time.

use super::chart::{Chart, Ruler, Space};
use super::dice::Dice;
use crate::score::Tried;
use serde::{Deserialize, Serialize};

pub const USUAL_SIZE: usize = 100;
const CROSSOVER_CHANCE: f64 = 0.9;
/// The distribution indices of simulated binary crossover and of polynomial mutation.
const CROSSOVER_INDEX: f64 = 15.0;
const MUTATION_INDEX: f64 = 20.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Nsga {
    size: usize,
    is_maximised: bool,
    /// Best first: by front, and within one the least crowded first.
    members: Vec<Member>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Member {
    coordinates: Vec<f64>,
    tried: Tried,
    is_in_front: bool,
}

impl Nsga {
    pub fn new(size: Option<usize>, is_maximised: bool, starts: Vec<(Vec<f64>, Tried)>) -> Nsga {
        let mut nsga = Nsga { size: size.unwrap_or(USUAL_SIZE), is_maximised, members: Vec::new() };
        nsga.tell(starts);
        nsga
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Best first, by front.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &Tried> {
        self.members.iter().map(|member| &member.tried)
    }

    /// Best in the first objective first.
    pub fn front(&self) -> impl Iterator<Item = &Tried> {
        let mut front: Vec<&Tried> =
            self.members.iter().filter(|member| member.is_in_front).map(|member| &member.tried).collect();
        front.sort_by(|a, b| a.score.order(&b.score));
        front.into_iter()
    }

    pub fn ask(&mut self, space: &Space, dice: &mut Dice) -> Vec<f64> {
        let (rulers, mut points) = (space.rulers(Chart::Plain), Vec::new());
        while points.len() < self.size * rulers.len() {
            if self.members.len() < self.size {
                points.extend(rulers.iter().map(|ruler| ruler.low + dice.uniform() * ruler.width()));
                continue;
            }
            let mut children =
                [(); 2].map(|()| self.members[dice.below(self.size).min(dice.below(self.size))].coordinates.clone());
            let parents = children.clone();
            if dice.uniform() < CROSSOVER_CHANCE {
                for (dim, ruler) in rulers.iter().enumerate() {
                    [children[0][dim], children[1][dim]] = cross([parents[0][dim], parents[1][dim]], ruler, dice);
                }
            }
            for (child, parent) in children.iter_mut().zip(&parents) {
                // A copy of its parent would waste an evaluation.
                let forced = (child == parent).then(|| dice.below(rulers.len()));
                for (dim, ruler) in rulers.iter().enumerate() {
                    if forced == Some(dim) || dice.uniform() * (rulers.len().max(2) as f64) < 1.0 {
                        child[dim] = mutate(child[dim], ruler, dice);
                    }
                }
            }
            points.extend(children.concat());
        }
        points.truncate(self.size * rulers.len());
        points
    }

    pub fn tell(&mut self, children: Vec<(Vec<f64>, Tried)>) {
        let mut all = std::mem::take(&mut self.members);
        all.extend(children.into_iter().map(|(coordinates, tried)| Member { coordinates, tried, is_in_front: false }));
        let sign = if self.is_maximised { -1.0 } else { 1.0 };
        let costs: Vec<Vec<f64>> =
            all.iter().map(|member| member.tried.values.iter().map(|value| sign * value).collect()).collect();
        // In this order, a point can be dominated only by those before it.
        let (mut order, mut infeasible): (Vec<usize>, Vec<usize>) =
            (0..all.len()).partition(|index| all[*index].tried.score.violation == 0.0);
        order.sort_by(|a, b| costs[*a].partial_cmp(&costs[*b]).expect("none is NaN"));
        let mut fronts: Vec<Vec<usize>> = Vec::new();
        for index in order {
            // A repeat goes to the next front, so that it crowds nothing out.
            let is_dominated = |front: &Vec<usize>| {
                front.iter().rev().any(|other| costs[*other].iter().zip(&costs[index]).all(|(a, b)| a <= b))
            };
            match fronts.partition_point(is_dominated) {
                rank if rank < fronts.len() => fronts[rank].push(index),
                _ => fronts.push(vec![index]),
            }
        }
        for (rank, front) in fronts.into_iter().enumerate() {
            for index in least_crowded(front, &costs, self.size - self.members.len()) {
                self.members.push(Member { is_in_front: rank == 0, ..all[index].clone() });
            }
        }
        let room = self.size - self.members.len();
        // The newest first among equals, so that a population with no values keeps moving.
        infeasible.reverse();
        infeasible.sort_by(|a, b| all[*a].tried.score.order(&all[*b].tried.score));
        self.members
            .extend(infeasible.into_iter().take(room).map(|index| Member { is_in_front: false, ..all[index].clone() }));
    }
}

/// At most `room` of a front's points, the least crowded first.
fn least_crowded(front: Vec<usize>, costs: &[Vec<f64>], room: usize) -> Vec<usize> {
    let Some(first) = front.first().filter(|_| room > 0) else { return Vec::new() };
    let sorted = |objective: usize| {
        let mut line = front.clone();
        line.sort_by(|a, b| costs[*a][objective].total_cmp(&costs[*b][objective]));
        line
    };
    let (mut lines, mut kept, mut distances): (Vec<_>, _, _) =
        ((0..costs[*first].len()).map(sorted).collect(), front.clone(), vec![0.0; costs.len()]);
    loop {
        kept.iter().for_each(|index| distances[*index] = 0.0);
        for (objective, line) in lines.iter().enumerate() {
            let (ends, cost) = ([line[0], line[line.len() - 1]], |index: usize| costs[index][objective]);
            let span = cost(ends[1]) - cost(ends[0]);
            if span.is_normal() {
                line.windows(3).for_each(|three| distances[three[1]] += (cost(three[2]) - cost(three[0])) / span);
            }
            ends.into_iter().for_each(|end| distances[end] = f64::INFINITY);
        }
        if kept.len() <= room {
            kept.sort_by(|a, b| distances[*b].total_cmp(&distances[*a]));
            return kept;
        }
        let worst = kept.iter().copied().min_by(|a, b| distances[*a].total_cmp(&distances[*b]));
        lines.iter_mut().chain([&mut kept]).for_each(|list| list.retain(|index| Some(*index) != worst));
    }
}

/// Simulated binary crossover of half the coordinates, in the form that stays within the bounds.
fn cross([a, b]: [f64; 2], ruler: &Ruler, dice: &mut Dice) -> [f64; 2] {
    let (low, high, chance) = (a.min(b), a.max(b), dice.uniform());
    if dice.uniform() < 0.5 || high - low <= f64::EPSILON * ruler.width() {
        return [a, b];
    }
    let reach = |room: f64| {
        let mass = chance * (2.0 - (1.0 + 2.0 * room / (high - low)).powf(-CROSSOVER_INDEX - 1.0));
        0.5 * (high - low) * if mass <= 1.0 { mass } else { 1.0 / (2.0 - mass) }.powf(1.0 / (CROSSOVER_INDEX + 1.0))
    };
    let middle = 0.5 * (low + high);
    let [lower, upper] =
        [middle - reach(low - ruler.low), middle + reach(ruler.high - high)].map(|x| x.clamp(ruler.low, ruler.high));
    if dice.uniform() < 0.5 { [lower, upper] } else { [upper, lower] }
}

fn mutate(x: f64, ruler: &Ruler, dice: &mut Dice) -> f64 {
    let (chance, goes_down) = (dice.uniform(), dice.uniform() < 0.5);
    let room = if goes_down { x - ruler.low } else { ruler.high - x } / ruler.width();
    let share =
        1.0 - (chance + (1.0 - chance) * (1.0 - room).powf(MUTATION_INDEX + 1.0)).powf(1.0 / (MUTATION_INDEX + 1.0));
    // An integer must have a fair chance of reaching its neighbour.
    let step = if ruler.is_integer { (share * ruler.width()).max(dice.uniform()) } else { share * ruler.width() };
    (if goes_down { x - step } else { x + step }).clamp(ruler.low, ruler.high)
}
