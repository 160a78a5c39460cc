//! Ant System on CUDA or OpenCL. The kernels are in `kernels/`.

use super::{Colony, ColonySetup, FULL_DEPOSIT, RANGE, Roulette};
use crate::kernels::{self, entry};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_device::{Accelerator, Buffers, CompiledKernel, Need, link};
use fasi_lang::group::handle::Scalars;

/// Two ants, or one of two warps, whose barrier is then the pair's own.
const GROUP: usize = 64;

pub struct DeviceColony<'a> {
    setup: &'a ColonySetup,
    buffers: Buffers<f32>,
    construct: CompiledKernel,
    deposit: Option<CompiledKernel>,
    refresh: CompiledKernel,
    copy_tour: CompiledKernel,
    /// The last may have an ant that only makes up the number.
    groups: usize,
}

impl<'a> DeviceColony<'a> {
    pub fn new(setup: &'a ColonySetup, device: &Accelerator) -> Result<Self, Error> {
        let &ColonySetup { cities, ants, settings, is_symmetric, .. } = setup;
        let properties = device.properties();
        require!(properties.most_threads >= GROUP, "{} cannot run groups of {GROUP} threads", properties.name);
        let constants = Scalars::<f32>::default()
            .with(kernels::WIDTH, settings.width)
            .with(kernels::WORDS, cities.div_ceil(32 * settings.width))
            .with(kernels::IS_FUSED, settings.is_fused)
            .with(kernels::IS_INDEPENDENT, settings.roulette == Roulette::Independent)
            .with(kernels::IS_SYMMETRIC, is_symmetric)
            .with(kernels::IS_LINEAR, settings.alpha == 1.0)
            .with(kernels::RANGE, RANGE)
            .with(kernels::FULL_DEPOSIT, FULL_DEPOSIT);
        let compile = |entry| device.compile(&link(entry, properties, Some(GROUP), &constants, &[]));
        let groups = (ants * settings.width).div_ceil(GROUP);
        let slots = groups * GROUP / settings.width;
        let edges = cities * cities;
        let needs = [
            Need::of(kernels::COSTS, edges as u128),
            Need::of(kernels::CLOSENESS, edges as u128),
            Need::of(kernels::PHEROMONE, edges as u128),
            Need::of(kernels::WEIGHTS, edges as u128),
            Need::of(kernels::DEPOSITS, edges as u128),
            Need::of(kernels::TOURS, (slots * cities) as u128),
            Need::of(kernels::LENGTHS, slots as u128),
            Need::of(kernels::COPIED, cities as u128),
        ];
        let mut buffers = Buffers::new(device.device());
        buffers.reserve(&needs, || format!("{ants} ants on {cities} cities"))?;
        buffers.write(kernels::COSTS, &setup.costs)?;
        buffers.write(kernels::PHEROMONE, &vec![1.0; edges])?;
        buffers.write(kernels::CLOSENESS, &setup.closeness)?;
        buffers.write(kernels::WEIGHTS, &setup.closeness)?;
        buffers.clear(kernels::DEPOSITS)?;
        let deposit = (!settings.is_fused).then(|| compile(entry::DEPOSIT)).transpose()?;
        Ok(DeviceColony {
            setup,
            buffers,
            construct: compile(entry::CONSTRUCT)?,
            deposit,
            refresh: compile(entry::REFRESH)?,
            copy_tour: compile(entry::COPY_TOUR)?,
            groups,
        })
    }

    fn launch(&self, kernel: &CompiledKernel, threads: usize, given: Scalars<f32>) -> Result<(), Error> {
        let ColonySetup { cities, ants, usual_length, settings, .. } = *self.setup;
        let scalars = given
            .with(kernels::CITIES, cities)
            .with(kernels::ANTS, ants)
            .with(kernels::USUAL_LENGTH, usual_length)
            .with(kernels::ALPHA, settings.alpha as f32)
            .with(kernels::KEPT, 1.0 - settings.evaporation as f32);
        kernel.bind(&self.buffers, &scalars).enqueue(threads.div_ceil(GROUP), GROUP)
    }

    /// One iteration's tours and their lengths, and the pheromone that they leave.
    #[expect(clippy::type_complexity, reason = "its one caller names the three at once")]
    pub fn observe(&mut self, seed: u64) -> Result<(Vec<u32>, Vec<u64>, Vec<f32>), Error> {
        let &ColonySetup { cities, ants, .. } = self.setup;
        let lengths = self.go_out(seed, 0, &|| false)?;
        Ok((
            self.buffers.read(kernels::TOURS, ants * cities)?,
            lengths,
            self.buffers.read(kernels::PHEROMONE, cities * cities)?,
        ))
    }
}

impl Colony for DeviceColony<'_> {
    fn go_out(&mut self, seed: u64, iteration: u64, _: &(dyn Fn() -> bool + Sync)) -> Result<Vec<u64>, Error> {
        let ColonySetup { cities, ants, .. } = *self.setup;
        let stream = Scalars::default().with(kernels::SEED, seed).with(kernels::ITERATION, iteration);
        self.launch(&self.construct, self.groups * GROUP, stream)?;
        self.deposit.iter().try_for_each(|deposit| self.launch(deposit, ants * cities, Scalars::default()))?;
        self.launch(&self.refresh, cities * cities, Scalars::default())?;
        self.buffers.read(kernels::LENGTHS, ants)
    }

    fn tour_of(&mut self, ant: usize) -> Result<Vec<u32>, Error> {
        self.launch(&self.copy_tour, self.setup.cities, Scalars::default().with(kernels::CHOSEN, ant))?;
        self.buffers.read(kernels::COPIED, self.setup.cities)
    }
}
