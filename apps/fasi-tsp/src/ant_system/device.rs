//! Ant System on CUDA or OpenCL. The kernels are in `kernels/`.

use super::{Colony, ColonySetup, FULL_DEPOSIT, RANGE, Roulette};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_device::{Accelerator, Buffers, Kernel, Templates, size};
use fasi_lang::ir::Scalar;
use std::sync::{Arc, LazyLock};

static TEMPLATES: LazyLock<Templates> =
    LazyLock::new(|| Templates::decode(include_bytes!(concat!(env!("OUT_DIR"), "/f32"))));

/// Two ants, or one of two warps, whose barrier is then the pair's own.
const GROUP: usize = 64;

pub struct DeviceColony<'a> {
    setup: &'a ColonySetup,
    buffers: Buffers,
    construct: Arc<Kernel>,
    deposit: Option<Arc<Kernel>>,
    refresh: Arc<Kernel>,
    copy_tour: Arc<Kernel>,
    /// The last may have an ant that only makes up the number.
    groups: usize,
}

impl<'a> DeviceColony<'a> {
    pub fn new(setup: &'a ColonySetup, device: &Accelerator) -> Result<Self, Error> {
        let (&ColonySetup { cities, ants, settings, is_symmetric, .. }, properties) = (setup, device.properties());
        require!(properties.most_threads >= GROUP, "{} cannot run groups of {GROUP} threads", properties.name);
        let constants = [
            ("width", size(settings.width)),
            ("words", size(cities.div_ceil(32 * settings.width))),
            ("is_fused", settings.is_fused.into()),
            ("is_independent", (settings.roulette == Roulette::Independent).into()),
            ("is_symmetric", is_symmetric.into()),
            ("is_linear", (settings.alpha == 1.0).into()),
            ("range", RANGE.into()),
            ("full_deposit", FULL_DEPOSIT.into()),
        ];
        let compile = |name| device.compile(&TEMPLATES.link(name, properties, GROUP, &constants));
        let (groups, mut buffers) = ((ants * settings.width).div_ceil(GROUP), Buffers::new(device));
        let (edges, slots) = (cities * cities, groups * GROUP / settings.width);
        let matrices = ["costs", "closeness", "pheromone", "weights", "deposits"].map(|name| (name, edges));
        let words = matrices.into_iter().chain([("tours", slots * cities), ("lengths", 2 * slots), ("copied", cities)]);
        buffers.reserve(&words.map(|(name, words)| (name, 4 * words as u128)).collect::<Vec<_>>(), || {
            format!("{ants} ants on {cities} cities")
        })?;
        buffers.write("costs", &setup.costs)?;
        buffers.write("pheromone", &vec![1.0f32; edges])?;
        ["closeness", "weights"].into_iter().try_for_each(|name| buffers.write(name, &setup.closeness))?;
        buffers.get("deposits").clear()?;
        let deposit = (!settings.is_fused).then(|| compile("deposit")).transpose()?;
        Ok(DeviceColony {
            setup,
            buffers,
            construct: compile("construct")?,
            deposit,
            refresh: compile("refresh")?,
            copy_tour: compile("copy_tour")?,
            groups,
        })
    }

    fn launch(&self, kernel: &Kernel, threads: usize, given: &[(&str, Scalar)]) -> Result<(), Error> {
        let ColonySetup { cities, ants, usual_length, settings, .. } = *self.setup;
        let always = [
            ("cities", size(cities)),
            ("ants", size(ants)),
            ("usual_length", usual_length.into()),
            ("alpha", (settings.alpha as f32).into()),
            ("kept", (1.0 - settings.evaporation as f32).into()),
        ];
        kernel.bind(&self.buffers.all(), &[&always, given].concat()).enqueue(threads.div_ceil(GROUP), GROUP)
    }

    /// One iteration's tours and their lengths, and the pheromone that they leave.
    #[expect(clippy::type_complexity, reason = "its one caller names the three at once")]
    pub fn observe(&mut self, seed: u64) -> Result<(Vec<u32>, Vec<u64>, Vec<f32>), Error> {
        let (&ColonySetup { cities, ants, .. }, lengths) = (self.setup, self.go_out(seed, 0, &|| false)?);
        Ok((self.buffers.read("tours", ants * cities)?, lengths, self.buffers.read("pheromone", cities * cities)?))
    }
}

impl Colony for DeviceColony<'_> {
    fn go_out(&mut self, seed: u64, iteration: u64, _: &(dyn Fn() -> bool + Sync)) -> Result<Vec<u64>, Error> {
        let ColonySetup { cities, ants, .. } = *self.setup;
        self.launch(&self.construct, self.groups * GROUP, &[("seed", seed.into()), ("iteration", iteration.into())])?;
        self.deposit.iter().try_for_each(|deposit| self.launch(deposit, ants * cities, &[]))?;
        self.launch(&self.refresh, cities * cities, &[])?;
        self.buffers.read("lengths", ants)
    }

    fn tour_of(&mut self, ant: usize) -> Result<Vec<u32>, Error> {
        self.launch(&self.copy_tour, self.setup.cities, &[("chosen", size(ant))])?;
        self.buffers.read("copied", self.setup.cities)
    }
}
