//! The networks on CUDA or OpenCL. The kernels are in `kernels/`.

use crate::arcs::{Arcs, NONE, Weights};
use crate::problem::Problem;
use crate::{Preset, Route};
use fasi_core::Error;
use fasi_device::{Accelerator, Buffers, Kernel, Templates, size};
use std::sync::{Arc, LazyLock};

static TEMPLATES: LazyLock<Templates> =
    LazyLock::new(|| Templates::decode(include_bytes!(concat!(env!("OUT_DIR"), "/f32"))));

/// With the sums beside it, this stays within the 32 KiB of group memory that every device has.
const MOST_RESIDENT_WORDS: usize = 7168;
const MOST_THREADS: usize = 256;
/// A launch has as many queries as need this much state.
const WORDS_A_LAUNCH: usize = 1 << 22;

pub struct DeviceRouter {
    buffers: Buffers,
    kernel: Arc<Kernel>,
    threads: usize,
    state_words: usize,
}

impl DeviceRouter {
    pub fn new(device: &Accelerator, arcs: &Arcs, preset: Preset) -> Result<DeviceRouter, Error> {
        let (name, state_words, width) = match preset {
            Preset::Multipliers => ("multipliers", 4 * arcs.nodes(), arcs.nodes()),
            _ => ("paper", 3 * (arcs.count() + 1) + arcs.nodes(), arcs.count() + 1),
        };
        let threads =
            width.next_power_of_two().clamp(32, MOST_THREADS).min(1 << device.properties().most_threads.ilog2());
        let is_resident = state_words <= MOST_RESIDENT_WORDS;
        // Rounding lets networks of like sizes share a kernel.
        let resident_words = if is_resident { state_words.next_multiple_of(512) } else { 1 };
        let constants =
            [("threads", size(threads)), ("is_resident", is_resident.into()), ("resident_words", size(resident_words))];
        let kernel = device.compile(&TEMPLATES.link(name, device.properties(), threads, &constants))?;
        let mut buffers = Buffers::new(device);
        let Arcs { tails, heads, entering, first_leaving, first_entering } = arcs;
        for (name, words) in [
            ("tails", tails),
            ("heads", heads),
            ("entering", entering),
            ("first_leaving", first_leaving),
            ("first_entering", first_entering),
        ] {
            buffers.store(name, words)?;
        }
        Ok(DeviceRouter { buffers, kernel, threads, state_words })
    }

    pub fn load(&mut self, weights: &Weights) -> Result<(), Error> {
        self.buffers.store("costs", &weights.costs)?;
        self.buffers.store("biases", &weights.biases)
    }

    /// Fills in the routes that are missing.
    pub fn answer(
        &mut self,
        problem: Problem<'_>,
        queries: &[[usize; 2]],
        routes: &mut [Option<Route>],
    ) -> Result<(), Error> {
        let (Problem { arcs, weights, .. }, nodes) = (problem, problem.arcs.nodes());
        let scalars = [
            ("nodes", size(nodes)),
            ("arcs", size(arcs.count())),
            ("state_words", size(self.state_words)),
            ("most_steps", arcs.most_steps().into()),
            ("pace", problem.pace.into()),
            ("quantum", weights.quantum.into()),
        ];
        let mut waiting: Vec<_> = queries.iter().copied().zip(routes).filter(|(_, route)| route.is_none()).collect();
        for wave in waiting.chunks_mut(WORDS_A_LAUNCH.div_ceil(self.state_words)) {
            let (count, spilled) =
                (wave.len(), if self.state_words > MOST_RESIDENT_WORDS { self.state_words } else { 0 });
            let needs = [("reports", 2), ("paths", nodes), ("spilled", spilled)]
                .map(|(name, words)| (name, (4 * words * count) as u128));
            self.buffers.reserve(&needs, || format!("{count} queries on {nodes} nodes"))?;
            self.buffers.store(
                "queries",
                &wave.iter().flat_map(|(ends, _)| ends.map(|node| node as u32)).collect::<Vec<_>>(),
            )?;
            self.buffers.get("paths").clear()?;
            self.kernel.bind(&self.buffers.all(), &scalars).enqueue(count, self.threads)?;
            let (reports, paths) =
                (self.buffers.read::<[u32; 2]>("reports", count)?, self.buffers.read("paths", count * nodes)?);
            for (((ends, route), [steps, hops]), path) in wave.iter_mut().zip(reports).zip(paths.chunks(nodes)) {
                **route = Some(problem.answer(*ends, (hops != NONE).then(|| &path[..hops as usize]), steps));
            }
        }
        Ok(())
    }
}
