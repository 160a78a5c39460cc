//! Runs instructions.

use super::registers::{File, Register, Registers, TILES, Word, for_each_tile};
use super::{Bytecode, Index, Instruction, STEPS_OF_MATHS};
use fasi_core::Real;
use fasi_core::platform::{Block, Outcome, Rows, Trap};
use fasi_core::simd::maths::{OverTiles, function_f32, function_f64};
use fasi_core::simd::{self, Addressed, Isa, LANES, Mask, Tile, U32, U64, Vector, vectorised};
use fasi_lang::ir::{Array, Expr, Home, MathFn, Primitive, Scalar, Site, Type, Value};
use fasi_lang::{Column, Inputs};
use std::cell::Cell;

/// With a scratch array longer than this, one tile runs at a time, which bounds the memory.
const LONG_ARRAY: u64 = 1 << 14;

/// Everything that an interpreter changes, kept from block to block.
#[derive(Default)]
struct State {
    registers: Registers,
    values: Vec<u64>,
    vars: Vec<u64>,
    uniform_arrays: Vec<Vec<u64>>,
    one_tile_at_a_time: bool,
}

enum Halt {
    Trap(Trap),
    /// Start these members again, a tile at a time. Nothing has been written for them yet.
    TooWide,
}

struct Machine<'a, 'rows, T> {
    code: &'a Bytecode,
    state: &'a mut State,
    members: &'a mut [Rows<'rows, T>],
    data: &'a [Column],
    isa: Isa,
    inputs: Inputs,
    /// The members in hand, from the start of the block.
    first: usize,
    count: usize,
    steps: u64,
}

/// Runs `$body` with `$word` naming the lane type of a register's file.
macro_rules! with_word {
    ($wide:expr, $word:ident => $body:expr) => {
        if $wide {
            type $word = u64;
            $body
        } else {
            type $word = u32;
            $body
        }
    };
}

fn grow<T: Default>(table: &mut Vec<T>, len: usize) {
    if table.len() < len {
        table.resize_with(len, T::default);
    }
}

impl Bytecode {
    /// Also counts its steps.
    pub fn run<T: Real>(&self, block: &mut Block<'_, '_, T>) -> (Outcome, u64) {
        let state: &mut State = block.scratch.get();
        let Registers { narrow, wide, .. } = &mut state.registers;
        let arrays = self.kernel.arrays.len();
        grow(&mut narrow.registers, self.register_counts[0]);
        grow(&mut wide.registers, self.register_counts[1]);
        grow(&mut narrow.arrays, arrays);
        grow(&mut wide.arrays, arrays);
        grow(&mut state.uniform_arrays, arrays);
        grow(&mut state.vars, self.kernel.vars.len());
        state.values.clone_from(&self.constants);
        let mut machine = Machine {
            code: self,
            state,
            members: block.members,
            data: block.data,
            isa: block.isa,
            inputs: block.inputs,
            first: 0,
            count: 0,
            steps: 0,
        };
        while machine.first < block.count {
            machine.count =
                (block.count - machine.first).min(if machine.state.one_tile_at_a_time { LANES } else { TILES * LANES });
            machine.state.registers.tiles = machine.count.div_ceil(LANES);
            match machine.run() {
                Ok(()) => machine.first += machine.count,
                Err(Halt::TooWide) => machine.state.one_tile_at_a_time = true,
                Err(Halt::Trap(trap)) => return (Err(trap), machine.steps),
            }
        }
        (Ok(()), machine.steps)
    }
}

impl<T: Real> Machine<'_, '_, T> {
    #[inline(always)]
    fn bits(&self, value: Value) -> u64 {
        self.state.values[value.index()]
    }

    fn run(&mut self) -> Result<(), Halt> {
        let mut next = 0;
        let tiles = self.state.registers.tiles as u64;
        while let Some(instruction) = self.code.instructions.get(next) {
            next += 1;
            self.steps += tiles * if let Instruction::Math(..) = instruction { STEPS_OF_MATHS } else { 1 };
            match *instruction {
                Instruction::Lanes(operation, ref registers) => {
                    operation(self.isa, &mut self.state.registers, registers)
                }
                Instruction::Math(function, registers) if registers[0].wide => {
                    self.math(function_f64(function), registers)
                }
                Instruction::Math(function, registers) => self.math(function_f32(function), registers),
                Instruction::Splat(target, value) => self.splat(target, value),
                Instruction::Member(target) => self.number_lanes(target),
                Instruction::Occupied(target) => self.mark_occupied(target),
                Instruction::LoadRow(target, array, index) => {
                    with_word!(target.wide, W => self.load_row::<W>(target, array, index))
                }
                Instruction::Gather(target, array, index) => {
                    with_word!(target.wide, W => self.gather::<W>(target, array, index))
                }
                Instruction::StoreRow { array, index, value, mask } => {
                    with_word!(value.wide, W => self.store_row::<W>(array, index, value, mask))
                }
                Instruction::CheckLanes(holds, site) => {
                    if let Some(lane) = self.first_lane(holds, false) {
                        return Err(Halt::Trap(Trap { site, member: Some(self.first + lane) }));
                    }
                }
                Instruction::Any(value, mask) => {
                    self.state.values[value.index()] = self.first_lane(mask, true).is_some().into()
                }
                Instruction::Largest(value, lanes) => {
                    let registers = &mut self.state.registers;
                    let largest = (0..registers.tiles).flat_map(|tile| registers.tile::<u64>(lanes, tile).0).max();
                    self.state.values[value.index()] = largest.unwrap_or(0);
                }
                Instruction::Scalar(value, expr) => self.state.values[value.index()] = self.scalar(value, expr),
                Instruction::GetScalar(value, var) => self.state.values[value.index()] = self.state.vars[var.index()],
                Instruction::SetScalar(var, value) => self.state.vars[var.index()] = self.bits(value),
                Instruction::StoreScalar { array, index, value } => {
                    let index = self.bits(index);
                    let bits = self.bits(value);
                    simd::write(&mut self.state.uniform_arrays[array.index()], index, bits);
                }
                Instruction::Reserve { array, len, varies, site } => {
                    self.reserve(array, self.bits(len), varies, site)?
                }
                Instruction::Check(holds, site) if self.bits(holds) == 0 => {
                    return Err(Halt::Trap(Trap { site, member: None }));
                }
                Instruction::JumpUnless(condition, target) if self.bits(condition) == 0 => next = target,
                Instruction::Check(..) | Instruction::JumpUnless(..) => {}
                Instruction::Jump(target) => next = target,
                Instruction::BeginFor { counter, count, end } => {
                    self.state.values[counter.index()] = 0;
                    if self.bits(count) == 0 {
                        next = end;
                    }
                }
                Instruction::EndFor { counter, count, body } => {
                    self.state.values[counter.index()] += 1;
                    if self.bits(counter) < self.bits(count) {
                        next = body;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn scalar(&self, value: Value, expr: Expr) -> u64 {
        let kernel = &self.code.kernel;
        match expr {
            Expr::Load(array, index) => self.shared_element(array, self.bits(index)),
            Expr::Input(input) => self.inputs.get(input).bits,
            Expr::Len(array) => match kernel[array].home {
                Home::Member(buffer) => self.members[buffer].width as u64,
                Home::Data(column) => self.data[column].len() as u64,
                _ => unreachable!("only the caller's arrays have a length"),
            },
            Expr::Math(function, x, y) => {
                self.scalar_math(function, kernel[value].ty, [x, y.unwrap_or(x)].map(|operand| self.bits(operand)))
            }
            _ => expr
                .eval(kernel[value].ty, |operand| Some(Scalar { ty: kernel[operand].ty, bits: self.bits(operand) }))
                .map_or(0, |result| result.bits),
        }
    }

    /// Lanes are the quicker way even to one result: the scalar code is built without FMA.
    fn scalar_math(&self, function: MathFn, ty: Type, operands: [u64; 2]) -> u64 {
        fn first_lane<W: Word>(isa: Isa, function: OverTiles<W>, operands: [u64; 2]) -> u64 {
            let [first, second] = operands.map(|bits| [Cell::new(Tile([W::from_word(bits); LANES]))]);
            function(isa, &first, &first, &second);
            first[0].get().0[0].to_word()
        }
        if ty.is_wide() {
            first_lane(self.isa, function_f64(function), operands)
        } else {
            first_lane(self.isa, function_f32(function), operands)
        }
    }

    #[inline]
    fn shared_element(&self, array: Array, index: u64) -> u64 {
        match &self.code.kernel[array].home {
            Home::Data(column) => self.data[*column].get(index).bits,
            Home::Table(elements) => simd::read(elements, index),
            _ => simd::read(&self.state.uniform_arrays[array.index()], index),
        }
    }

    fn math<W: Word>(&mut self, function: OverTiles<W>, registers: [Register; 3]) {
        let files = self.state.registers.shared();
        let [target, x, y] = registers.map(|register| files.tiles::<W>(register).in_use(files.count));
        function(self.isa, target, x, y);
    }

    #[inline]
    fn splat(&mut self, target: Register, value: Value) {
        let bits =
            if self.code.kernel[value].ty == Type::Bool { self.bits(value).wrapping_neg() } else { self.bits(value) };
        let registers = &mut self.state.registers;
        // A wide load would stall on narrower stores, so even this needs the instruction set.
        vectorised!(self.isa, _simd => with_word!(target.wide, W => *registers.tile(target, 0) = Tile([W::from_word(bits); LANES])));
    }

    fn number_lanes(&mut self, target: Register) {
        let registers = &mut self.state.registers;
        let first = self.inputs.member + self.first as u32;
        vectorised!(self.isa, simd => for tile in 0..registers.tiles {
            *registers.tile(target, tile) = U32::counting_from(simd, first + (tile * LANES) as u32).to_tile();
        });
    }

    fn mark_occupied(&mut self, target: Register) {
        let registers = &mut self.state.registers;
        let count = self.count;
        vectorised!(self.isa, simd => for tile in 0..registers.tiles {
            *registers.tile(target, tile) = Mask::first(simd, count - tile * LANES).to_bits().to_tile();
        });
    }

    /// The first lane in which a mask is `wanted`.
    fn first_lane(&mut self, mask: Register, wanted: bool) -> Option<usize> {
        let registers = &mut self.state.registers;
        vectorised!(self.isa, simd => {
            let mut lanes = 0u128;
            for tile in 0..registers.tiles {
                let mask = Mask::from_bits(U32::load(simd, registers.tile(mask, tile)));
                lanes |= u128::from(mask.is_eq(Mask::splat(simd, wanted)).to_bitmask()) << (tile * LANES);
            }
            (lanes != 0).then_some(lanes.trailing_zeros() as usize)
        })
    }

    fn reserve(&mut self, array: Array, len: u64, varies: bool, site: Site) -> Result<(), Halt> {
        let State { registers, uniform_arrays, .. } = &mut *self.state;
        let tiles = registers.tiles;
        if varies && len > LONG_ARRAY && tiles > 1 {
            return Err(Halt::TooWide);
        }
        let fits = if varies {
            with_word!(self.code.kernel[array].ty.is_wide(), W => W::file(registers).arrays[array.index()][..tiles].iter_mut().all(|rows| simd::reserve(rows, len)))
        } else {
            simd::reserve(&mut uniform_arrays[array.index()], len)
        };
        if fits { Ok(()) } else { Err(Halt::Trap(Trap { site, member: None })) }
    }

    fn gather<W: Word>(&mut self, target: Register, array: Array, index: Register) {
        for tile in 0..self.state.registers.tiles {
            let elements = self
                .state
                .registers
                .tile::<u64>(index, tile)
                .0
                .map(|index| W::from_word(self.shared_element(array, index)));
            *self.state.registers.tile(target, tile) = Tile(elements);
        }
    }

    fn load_row<W: Word>(&mut self, target: Register, array: Array, index: Index) {
        let home = &self.code.kernel[array].home;
        let first_tile = self.first / LANES;
        let State { registers, values, .. } = &mut *self.state;
        let members = &*self.members;
        // Reading the candidate is the commonest instruction of all.
        if let (&Home::Member(buffer), Index::Uniform(index)) = (home, index)
            && let Rows { ref tiles, width } = members[buffer]
            && values[index.index()] < width as u64
        {
            return vectorised!(self.isa, simd => {
                let files = registers.shared();
                let rows = &tiles[first_tile * width..];
                let index = values[index.index()] as usize;
                let target = files.tiles(target);
                #[allow(clippy::redundant_locals, reason = "a copy stays in a register, and a borrowed value does not")]
                let width = width;
                for_each_tile(files.count, #[inline(always)] |tile| target.set(tile, same_size::<T, W>(T::Lanes::load(simd, &rows[tile * width + index]).to_tile())));
            });
        }
        if let (Home::Scratch, Index::Uniform(index)) = (home, index) {
            let (tiles, index) = (registers.tiles, values[index.index()]);
            let File { registers, arrays } = W::file(registers);
            let pairs = registers[target.number as usize].iter_mut().zip(&arrays[array.index()]).take(tiles);
            return vectorised!(self.isa, _simd => for (tile, rows) in pairs {
                match usize::try_from(index).ok().and_then(|index| rows.get(index)) {
                    Some(row) => *tile = *row,
                    None => *tile = Tile::default(),
                }
            });
        }
        vectorised!(self.isa, simd => for tile in 0..registers.tiles {
            *registers.tile(target, tile) = match *home {
                Home::Member(buffer) => {
                    let Rows { ref tiles, width } = members[buffer];
                    same_size(load(simd, &tiles[(first_tile + tile) * width..][..width], resolve(simd, index, registers, values, tile)))
                }
                _ => {
                    let index = resolve(simd, index, registers, values, tile);
                    load(simd, &W::file(registers).arrays[array.index()][tile], index)
                }
            };
        });
    }

    fn store_row<W: Word>(&mut self, array: Array, index: Index, value: Register, mask: Option<Register>) {
        let home = &self.code.kernel[array].home;
        let first_tile = self.first / LANES;
        let State { registers, values, .. } = &mut *self.state;
        let members = &mut *self.members;
        // A reverse sweep is mostly these, and a plain copy is far quicker than a blend.
        if let (Index::Uniform(index), None) = (index, mask) {
            let (count, index) = (registers.tiles, values[index.index()]);
            let File { registers, arrays } = W::file(registers);
            let source = &registers[value.number as usize];
            let index = usize::try_from(index).unwrap_or(usize::MAX);
            return vectorised!(self.isa, _simd => match *home {
                Home::Member(buffer) => {
                    let Rows { ref mut tiles, width } = members[buffer];
                    for tile in (0..count).filter(|_| index < width) {
                        tiles[(first_tile + tile) * width + index] = same_size(source[value.tile(tile)]);
                    }
                }
                _ => for (tile, rows) in arrays[array.index()].iter_mut().enumerate().take(count) {
                    if let Some(row) = rows.get_mut(index) {
                        *row = source[value.tile(tile)];
                    }
                },
            });
        }
        vectorised!(self.isa, simd => for tile in 0..registers.tiles {
            let lanes = match mask {
                Some(mask) => Mask::from_bits(U32::load(simd, registers.tile(mask, tile))),
                None => Mask::splat(simd, true),
            };
            let index = resolve(simd, index, registers, values, tile);
            let value = *registers.tile::<W>(value, tile);
            match *home {
                Home::Member(buffer) => {
                    let Rows { ref mut tiles, width } = members[buffer];
                    store(simd, &mut tiles[(first_tile + tile) * width..][..width], index, same_size(value), lanes);
                }
                _ => store(simd, &mut W::file(registers).arrays[array.index()][tile], index, value, lanes),
            }
        });
    }
}

/// An index with its value.
enum At<S: simd::Simd> {
    Row(u64),
    Rows(U64<S>),
}

#[inline(always)]
fn resolve<S: simd::Simd>(simd: S, index: Index, registers: &mut Registers, values: &[u64], tile: usize) -> At<S> {
    match index {
        Index::Uniform(value) => At::Row(values[value.index()]),
        Index::Varying(register) => At::Rows(U64::load(simd, registers.tile(register, tile))),
    }
}

#[inline(always)]
fn load<S: simd::Simd, E: simd::Element>(simd: S, rows: &[Tile<E>], at: At<S>) -> Tile<E> {
    match at {
        At::Row(index) => E::Lanes::read_row(simd, rows, index),
        At::Rows(indices) => E::Lanes::gather_rows(rows, indices),
    }
    .to_tile()
}

#[inline(always)]
fn store<S: simd::Simd, E: simd::Element>(simd: S, rows: &mut [Tile<E>], at: At<S>, value: Tile<E>, lanes: Mask<S>) {
    let value = E::Lanes::load(simd, &value);
    match at {
        At::Row(index) => value.blend_row(rows, index, lanes),
        At::Rows(indices) => value.scatter(rows, indices, lanes),
    }
}

/// Between a member buffer's numbers and the register file of their size.
#[inline(always)]
fn same_size<A: simd::Element, B: simd::Element>(tile: Tile<A>) -> Tile<B> {
    Tile(bytemuck::cast(tile.0))
}
