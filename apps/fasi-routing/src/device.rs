//! The networks on CUDA or OpenCL. The kernels are in `kernels/`.

use crate::arcs::{Arcs, NONE, Weights};
use crate::kernels::{self, entry};
use crate::problem::Problem;
use crate::{Preset, Route};
use fasi_core::Error;
use fasi_device::{Accelerator, Buffers, CompiledKernel, Need, link};
use fasi_lang::group::handle::Scalars;

/// With the sums beside it, this stays within the 32 KiB of group memory that every device has.
const MOST_RESIDENT_WORDS: usize = 7168;
const MOST_THREADS: usize = 256;
/// A launch has as many queries as need this much state.
const WORDS_A_LAUNCH: usize = 1 << 22;

pub struct DeviceRouter {
    buffers: Buffers<f32>,
    kernel: CompiledKernel,
    threads: usize,
    state_words: usize,
}

impl DeviceRouter {
    pub fn new(device: &Accelerator, arcs: &Arcs, preset: Preset) -> Result<DeviceRouter, Error> {
        let (entry, state_words, width) = match preset {
            Preset::Multipliers => (entry::MULTIPLIERS, 4 * arcs.nodes(), arcs.nodes()),
            _ => (entry::PAPER, 3 * (arcs.count() + 1) + arcs.nodes(), arcs.count() + 1),
        };
        let threads =
            width.next_power_of_two().clamp(32, MOST_THREADS).min(1 << device.properties().most_threads.ilog2());
        let is_resident = state_words <= MOST_RESIDENT_WORDS;
        // Rounding lets networks of like sizes share a kernel.
        let resident_words = if is_resident { state_words.next_multiple_of(512) } else { 1 };
        let constants = Scalars::<f32>::default()
            .with(kernels::THREADS, threads)
            .with(kernels::IS_RESIDENT, is_resident)
            .with(kernels::RESIDENT_WORDS, resident_words);
        let kernel = device.compile(&link(entry, device.properties(), Some(threads), &constants, &[]))?;
        let mut buffers = Buffers::new(device.device());
        buffers.store(kernels::TAILS, &arcs.tails)?;
        buffers.store(kernels::HEADS, &arcs.heads)?;
        buffers.store(kernels::ENTERING, &arcs.entering)?;
        buffers.store(kernels::FIRST_LEAVING, &arcs.first_leaving)?;
        buffers.store(kernels::FIRST_ENTERING, &arcs.first_entering)?;
        Ok(DeviceRouter { buffers, kernel, threads, state_words })
    }

    pub fn load(&mut self, weights: &Weights) -> Result<(), Error> {
        self.buffers.store(kernels::COSTS, &weights.costs)?;
        self.buffers.store(kernels::BIASES, &weights.biases)
    }

    /// Fills in the routes that are missing.
    pub fn answer(
        &mut self,
        problem: Problem<'_>,
        queries: &[[usize; 2]],
        routes: &mut [Option<Route>],
    ) -> Result<(), Error> {
        let Problem { arcs, weights, .. } = problem;
        let nodes = problem.arcs.nodes();
        let scalars = Scalars::default()
            .with(kernels::NODES, nodes)
            .with(kernels::ARCS, arcs.count())
            .with(kernels::STATE_WORDS, self.state_words)
            .with(kernels::MOST_STEPS, arcs.most_steps())
            .with(kernels::PACE, problem.pace)
            .with(kernels::QUANTUM, weights.quantum);
        let mut waiting: Vec<_> = queries.iter().copied().zip(routes).filter(|(_, route)| route.is_none()).collect();
        for wave in waiting.chunks_mut(WORDS_A_LAUNCH.div_ceil(self.state_words)) {
            let count = wave.len();
            let spilled = if self.state_words > MOST_RESIDENT_WORDS { self.state_words } else { 0 };
            let needs = [
                Need::of(kernels::REPORTS, (2 * count) as u128),
                Need::of(kernels::PATHS, (nodes * count) as u128),
                Need::of(kernels::SPILLED, (spilled * count) as u128),
            ];
            self.buffers.reserve(&needs, || format!("{count} queries on {nodes} nodes"))?;
            self.buffers.store(
                kernels::QUERIES,
                &wave.iter().flat_map(|(ends, _)| ends.map(|node| node as u32)).collect::<Vec<_>>(),
            )?;
            self.buffers.clear(kernels::PATHS)?;
            self.kernel.bind(&self.buffers, &scalars).enqueue(count, self.threads)?;
            let reports = self.buffers.read(kernels::REPORTS, 2 * count)?;
            let (reports, _) = reports.as_chunks();
            let paths = self.buffers.read(kernels::PATHS, count * nodes)?;
            for (((ends, route), &[steps, hops]), path) in wave.iter_mut().zip(reports).zip(paths.chunks(nodes)) {
                **route = Some(problem.answer(*ends, (hops != NONE).then(|| &path[..hops as usize]), steps));
            }
        }
        Ok(())
    }
}
