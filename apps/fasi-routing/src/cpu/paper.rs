//! The paper's network, step for step as in `kernels/paper.rs`. The last neuron closes the loop.

use super::*;
use fasi_core::simd::maths::{Call, compiled};

#[derive(Clone, Copy, Default)]
struct NeuronLanes {
    input: Tile<f32>,
    earlier_input: Tile<f32>,
    /// 0 for the arc that the closing neuron replaces, and otherwise 1.
    presence: Tile<f32>,
}

#[derive(Default)]
pub struct Paper {
    neurons: Vec<NeuronLanes>,
    outputs: Vec<Tile<f32>>,
    demands: Vec<Tile<f32>>,
    imbalances: Vec<Tile<f32>>,
    steps: [u32; LANES],
    change: Tile<f32>,
}

impl Engine for Paper {
    fn new(arcs: &Arcs) -> Self {
        let [outputs, demands, imbalances] =
            [arcs.count() + 1, arcs.nodes(), arcs.nodes()].map(|count| vec![Tile::default(); count]);
        Paper { neurons: vec![NeuronLanes::default(); outputs.len()], outputs, demands, imbalances, ..Paper::default() }
    }

    fn start(&mut self, problem: Problem<'_>, lane: usize, [from, to]: [usize; 2]) {
        let replaced = problem.arcs.find([to, from]);
        for (index, (neuron, output)) in self.neurons.iter_mut().zip(&mut self.outputs).enumerate() {
            let input = noise(from as u32, to as u32, index as u32);
            let presence = f32::from(replaced != Some(index));
            neuron.input.0[lane] = input;
            neuron.earlier_input.0[lane] = 0.0;
            neuron.presence.0[lane] = presence;
            output.0[lane] = presence / (1.0 + fasi_lang::math::exp_f32(-input));
        }
        self.demands.iter_mut().enumerate().for_each(|(node, lanes)| lanes.0[lane] = demand(node, [from, to]));
        self.steps[lane] = 0;
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, isa: Isa, Problem { arcs, weights, .. }: Problem<'_>) {
        let [zero, one, flow, decision, step] = [0.0, 1.0, FLOW, DECISION, STEP].map(
            #[inline(always)]
            |x| F32::splat(simd, x),
        );
        let closing = F32::load(simd, &self.outputs[arcs.count()]);
        let mut across_closing = zero;
        let mut change = zero;
        for (node, (imbalance, demand)) in self.imbalances.iter_mut().zip(&self.demands).enumerate() {
            *imbalance = imbalance_at(arcs, node, &self.outputs, F32::load(simd, demand).mul(closing)).to_tile();
            across_closing = across_closing.add(F32::load(simd, demand).mul(F32::load(simd, imbalance)));
        }
        for (index, (neuron, output)) in self.neurons.iter_mut().zip(&mut self.outputs).enumerate() {
            let (across, bias) = match weights.biases.get(index) {
                Some(bias) => {
                    let tail = F32::load(simd, &self.imbalances[arcs.tails[index] as usize]);
                    (tail.sub(F32::load(simd, &self.imbalances[arcs.heads[index] as usize])), *bias)
                }
                None => (across_closing, (CLOSING - DECISION) / 2.0),
            };
            let drive = decision.mul(F32::load(simd, output)).sub(flow.mul(across)).add(F32::splat(simd, bias));
            let input = F32::load(simd, &neuron.input).add(step.mul(drive.sub(F32::load(simd, &neuron.earlier_input))));
            let decay = input.neg().if_less_than(F32::splat(simd, LARGEST_INPUT)).call(isa, compiled::exp_f32, zero);
            let next = F32::load(simd, &neuron.presence).div(one.add(decay));
            change = change.if_greater_than(next.sub(F32::load(simd, output)).abs());
            neuron.earlier_input = neuron.input;
            neuron.input = input.to_tile();
            *output = next.to_tile();
        }
        self.change = change.to_tile();
    }

    fn judge(
        &mut self,
        Problem { arcs, .. }: Problem<'_>,
        lane: usize,
        ends: [usize; 2],
        path: &mut Vec<u32>,
    ) -> QueryState {
        self.steps[lane] += 1;
        let steps = self.steps[lane];
        let fires = |arc: &usize| self.outputs[*arc].0[lane] > 0.5;
        if self.change.0[lane] >= SETTLED {
            return if steps < PAPER_STEPS { QueryState::Running } else { QueryState::Unsettled(steps) };
        }
        let arrives = walk(arcs, ends, path, |node| arcs.leaving(node).rfind(fires).map_or(NONE, |arc| arc as u32));
        if arrives && (0..arcs.count()).filter(fires).count() == path.len() {
            QueryState::Found(steps)
        } else {
            QueryState::Unsettled(steps)
        }
    }
}
