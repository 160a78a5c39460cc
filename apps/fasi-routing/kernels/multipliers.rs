// The multipliers network. A neuron's input follows from its two nodes' potentials, so only nodes have state.

const MOST_STEPS: u32 = argument("most_steps");
const QUANTUM: f32 = argument("quantum");
const PACE: f32 = argument("pace");

/// The state is a row of `NODES` for each of these.
const POTENTIAL: usize = 0;
const INTEGRATOR: usize = 1;
const IMBALANCE: usize = 2;
const CHOICE: usize = 3;

fn at(row: usize, node: usize) -> usize {
    row * NODES + node
}

fn rise_of(arc: usize) -> f32 {
    load(at(POTENTIAL, HEADS.get(arc) as usize)) - load(at(POTENTIAL, TAILS.get(arc) as usize))
}

fn input_of(arc: usize, scale: f32) -> f32 {
    rise_of(arc) - (scale * COSTS.get(arc)).max(LEAST_DAMPING)
}

fn output_of(arc: usize, scale: f32) -> f32 {
    let input = input_of(arc, scale).max(-LARGEST_INPUT).min(LARGEST_INPUT);
    1.0 / (1.0 - f32::from_bits((EXP_ONE - input * EXP_SLOPE).to_bits() << EXP_SHIFT))
}

fn integrate(from: usize, to: usize, scale: f32) {
    for_own(NODES, |node| {
        let mut imbalance = (node == to) as u32 as f32 - (node == from) as u32 as f32;
        for_leaving(node, |arc| imbalance += output_of(arc, scale));
        for_entering(node, |arc| imbalance -= output_of(arc, scale));
        store(at(IMBALANCE, node), imbalance);
    });
    barrier();
    for_own(NODES, |node| {
        let imbalance = load(at(IMBALANCE, node));
        let integrator = load(at(INTEGRATOR, node)) + gain_at(PACE) * imbalance;
        store(at(INTEGRATOR, node), integrator);
        store(at(POTENTIAL, node), load(at(POTENTIAL, node)) + (PACE * imbalance + integrator));
    });
    barrier();
}

/// Chooses each node's strongest arc. Gives the arcs' excess and the nodes' imbalance.
fn survey(scale: f32) -> (f32, f32) {
    let (mut excess, mut imbalance) = (0.0, 0.0);
    for_own(NODES, |node| {
        let (mut strongest, mut choice) = (f32::NEG_INFINITY, NONE);
        for_leaving(node, |arc| {
            let input = input_of(arc, scale);
            (strongest, choice) = if input > strongest { (input, arc as u32) } else { (strongest, choice) };
            excess += (rise_of(arc) - scale * COSTS.get(arc)).max(0.0);
        });
        store(at(CHOICE, node), f32::from_bits(choice));
        imbalance += load(at(IMBALANCE, node)).abs();
    });
    (group_sum(excess), group_sum(imbalance))
}

pub fn multipliers() {
    let from = QUERIES.get(2 * group()) as usize;
    let to = QUERIES.get(2 * group() + 1) as usize;
    for_own(2 * NODES, |index| store(index, 0.0));
    barrier();
    let (mut steps, mut rate, mut hops) = (1u32, 1.0f32, 0);
    let mut is_found = false;
    while !is_found && steps <= MOST_STEPS {
        for _ in 0..STEPS_A_ROUND {
            integrate(from, to, rate * steps as f32);
            steps += 1;
        }
        let scale = rate * steps as f32;
        let (excess, imbalance) = survey(scale);
        let origin = load(at(POTENTIAL, from));
        let (walked, length) = walk(from, to, |node| load(at(CHOICE, node)).to_bits());
        let rise = load(at(POTENTIAL, to)) - origin;
        is_found =
            group_sum((walked != NONE && is_certified(length, rise, excess, scale, QUANTUM)) as u32 as f32) > 0.0;
        hops = walked;
        if should_sharpen(imbalance, rise, steps) {
            rate *= 2.0;
            for_own(NODES, |node| {
                let potential = sharpening(rise, excess) * (load(at(POTENTIAL, node)) - origin);
                store(at(POTENTIAL, node), potential);
                store(at(INTEGRATOR, node), potential / steps as f32);
            });
        }
        barrier();
    }
    report(steps - 1, if is_found { hops } else { NONE });
}
