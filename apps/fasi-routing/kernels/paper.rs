// The paper's network, as its version E: one group iterates to the end, and no weight is stored.
// Neuron `ARCS` leads from the destination back to the source, in place of any arc that does.

const BIASES: Memory<f32> = Memory::global("biases");

/// The state is a row of `ARCS + 1` for each of these, and then the nodes' imbalances.
const INPUT: usize = 0;
const EARLIER_INPUT: usize = 1;
const OUTPUT: usize = 2;

fn of(row: usize, neuron: usize) -> usize {
    row * (ARCS + 1) + neuron
}

fn ends_of(neuron: usize, from: usize, to: usize) -> (usize, usize) {
    if neuron == ARCS { (to, from) } else { (TAILS.get(neuron) as usize, HEADS.get(neuron) as usize) }
}

/// Sets a neuron's input, and gives its output.
fn excite(neuron: usize, input: f32, from: usize, to: usize) -> f32 {
    let (tail, head) = ends_of(neuron, from, to);
    let is_replaced = neuron != ARCS && tail == to && head == from;
    let output = if is_replaced { 0.0 } else { 1.0 / (1.0 + (-input.max(-LARGEST_INPUT)).exp()) };
    store(of(INPUT, neuron), input);
    store(of(OUTPUT, neuron), output);
    output
}

/// Gives the number of this thread's outputs that have not settled.
fn update(from: usize, to: usize) -> f32 {
    for_own(NODES, |node| {
        let mut imbalance = ((node == to) as u32 as f32 - (node == from) as u32 as f32) * load(of(OUTPUT, ARCS));
        for_leaving(node, |arc| imbalance += load(of(OUTPUT, arc)));
        for_entering(node, |arc| imbalance -= load(of(OUTPUT, arc)));
        store(of(3, node), imbalance);
    });
    barrier();
    let mut unsettled = 0.0;
    for_own(ARCS + 1, |neuron| {
        let (tail, head) = ends_of(neuron, from, to);
        let input = load(of(INPUT, neuron));
        let output = load(of(OUTPUT, neuron));
        let bias = if neuron == ARCS { (CLOSING - DECISION) / 2.0 } else { BIASES.get(neuron) };
        let drive = DECISION * output - FLOW * (load(of(3, tail)) - load(of(3, head))) + bias;
        let next = excite(neuron, input + STEP * (drive - load(of(EARLIER_INPUT, neuron))), from, to);
        store(of(EARLIER_INPUT, neuron), input);
        unsettled += ((next - output).abs() >= SETTLED) as u32 as f32;
    });
    unsettled
}

pub fn paper() {
    let from = QUERIES.get(2 * group()) as usize;
    let to = QUERIES.get(2 * group() + 1) as usize;
    for_own(ARCS + 1, |neuron| {
        store(of(EARLIER_INPUT, neuron), 0.0);
        excite(neuron, noise(from as u32, to as u32, neuron as u32), from, to);
    });
    barrier();
    let (mut steps, mut is_settled) = (0u32, false);
    while !is_settled && steps < PAPER_STEPS {
        is_settled = group_sum(update(from, to)) == 0.0;
        steps += 1;
    }
    let mut own_firing = 0.0;
    for_own(ARCS, |arc| own_firing += (load(of(OUTPUT, arc)) > 0.5) as u32 as f32);
    let firing = group_sum(own_firing) as u32;
    let (hops, _) = walk(from, to, |node| {
        let mut choice = NONE;
        for_leaving(node, |arc| choice = if load(of(OUTPUT, arc)) > 0.5 { arc as u32 } else { choice });
        choice
    });
    report(steps, if is_settled && hops == firing { hops } else { NONE });
}
