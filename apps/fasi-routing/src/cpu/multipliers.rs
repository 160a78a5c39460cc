//! The multipliers network, step for step as in `kernels/multipliers.rs`.

use super::*;
use fasi_core::simd::U32;

#[derive(Clone, Copy, Default)]
struct NodeLanes {
    demand: Tile<f32>,
    integrator: Tile<f32>,
    choice: Tile<u32>,
}

#[derive(Default)]
pub struct Multipliers {
    potentials: Vec<Tile<f32>>,
    nodes: Vec<NodeLanes>,
    outputs: Vec<Tile<f32>>,
    /// Counted from 1. The costs are multiplied by this and by the rate.
    steps: Tile<f32>,
    rate: Tile<f32>,
    excess: Tile<f32>,
    imbalance: Tile<f32>,
}

impl Multipliers {
    #[inline(always)]
    fn integrate<S: Simd>(&mut self, Problem { arcs, weights, pace, .. }: Problem<'_>, scale: F32<S>) {
        let simd = scale.simd();
        let [zero, one, damping, largest, gain, pace] = [0.0, 1.0, LEAST_DAMPING, LARGEST_INPUT, gain_at(pace), pace]
            .map(
                #[inline(always)]
                |x| F32::splat(simd, x),
            );
        let ends = arcs.tails.iter().zip(&arcs.heads);
        for ((output, (tail, head)), cost) in self.outputs.iter_mut().zip(ends).zip(&weights.costs) {
            let rise = F32::load(simd, &self.potentials[*head as usize])
                .sub(F32::load(simd, &self.potentials[*tail as usize]));
            let input = rise.sub(scale.mul(F32::splat(simd, *cost)).if_greater_than(damping));
            let input = input.if_greater_than(largest.neg()).if_less_than(largest);
            let bits = F32::splat(simd, EXP_ONE).sub(input.mul(F32::splat(simd, EXP_SLOPE))).to_bits();
            *output = one.div(one.sub(F32::from_bits(bits.shl(U32::splat(simd, EXP_SHIFT))))).to_tile();
        }
        let mut total = zero;
        for (index, (node, potential)) in self.nodes.iter_mut().zip(&mut self.potentials).enumerate() {
            let imbalance = imbalance_at(arcs, index, &self.outputs, F32::load(simd, &node.demand));
            let integrator = F32::load(simd, &node.integrator).add(gain.mul(imbalance));
            *potential = F32::load(simd, potential).add(pace.mul(imbalance).add(integrator)).to_tile();
            node.integrator = integrator.to_tile();
            total = total.add(imbalance.abs());
        }
        self.imbalance = total.to_tile();
    }

    #[inline(always)]
    fn survey<S: Simd>(&mut self, Problem { arcs, weights, .. }: Problem<'_>, scale: F32<S>) {
        let simd = scale.simd();
        let zero = F32::splat(simd, 0.0);
        let mut excess = F32::splat(simd, 0.0);
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let mut strongest = F32::splat(simd, f32::NEG_INFINITY);
            let mut choice = U32::splat(simd, NONE);
            for arc in arcs.leaving(index) {
                let rise = F32::load(simd, &self.potentials[arcs.heads[arc] as usize])
                    .sub(F32::load(simd, &self.potentials[index]));
                let cost = scale.mul(F32::splat(simd, weights.costs[arc]));
                let input = rise.sub(cost.if_greater_than(F32::splat(simd, LEAST_DAMPING)));
                choice = U32::splat(simd, arc as u32).where_else(strongest.is_lt(input), choice);
                strongest = input.if_greater_than(strongest);
                excess = excess.add(rise.sub(cost).if_greater_than(zero));
            }
            node.choice = choice.to_tile();
        }
        self.excess = excess.to_tile();
    }
}

impl Engine for Multipliers {
    fn new(arcs: &Arcs) -> Self {
        let potentials = vec![Tile::default(); arcs.nodes()];
        let outputs = vec![Tile::default(); arcs.count()];
        Multipliers { potentials, outputs, nodes: vec![NodeLanes::default(); arcs.nodes()], ..Multipliers::default() }
    }

    fn start(&mut self, _: Problem<'_>, lane: usize, ends: [usize; 2]) {
        for (index, (node, potential)) in self.nodes.iter_mut().zip(&mut self.potentials).enumerate() {
            node.demand.0[lane] = demand(index, ends);
            node.integrator.0[lane] = 0.0;
            potential.0[lane] = 0.0;
        }
        self.steps.0[lane] = 1.0;
        self.rate.0[lane] = 1.0;
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, _: Isa, problem: Problem<'_>) {
        let rate = F32::load(simd, &self.rate);
        let mut steps = F32::load(simd, &self.steps);
        for _ in 0..STEPS_A_ROUND {
            self.integrate(problem, rate.mul(steps));
            steps = steps.add(F32::splat(simd, 1.0));
        }
        self.survey(problem, rate.mul(steps));
        self.steps = steps.to_tile();
    }

    fn judge(
        &mut self,
        Problem { arcs, weights, .. }: Problem<'_>,
        lane: usize,
        ends: [usize; 2],
        path: &mut Vec<u32>,
    ) -> QueryState {
        let [origin, top] = ends.map(|node| self.potentials[node].0[lane]);
        let steps = self.steps.0[lane];
        if walk(arcs, ends, path, |node| self.nodes[node].choice.0[lane]) {
            let length =
                path.iter().fold(Sum { total: 0.0, lost: 0.0 }, |sum, arc| sum.plus(weights.costs[*arc as usize]));
            if is_certified(length.total, top - origin, self.excess.0[lane], self.rate.0[lane] * steps, weights.quantum)
            {
                return QueryState::Found(steps as u32 - 1);
            }
        }
        if should_sharpen(self.imbalance.0[lane], top - origin, steps as u32) {
            self.rate.0[lane] *= 2.0;
            for (node, Tile(potential)) in self.nodes.iter_mut().zip(&mut self.potentials) {
                potential[lane] = sharpening(top - origin, self.excess.0[lane]) * (potential[lane] - origin);
                node.integrator.0[lane] = potential[lane] / steps;
            }
        }
        if steps as u32 > arcs.most_steps() { QueryState::Unsettled(steps as u32 - 1) } else { QueryState::Running }
    }
}
