//! Random kernels must give the reference interpreter's bits, or its fault, with every number of lanes.
//!
//! To try others: `FASI_RANDOM_SEED=7 FASI_RANDOM_PROGRAMS=100000 cargo test --release -p fasi-jit`.

mod generator;

use fasi_core::Real;
use fasi_core::platform::{Rows, Scratch};
use fasi_core::simd::{Isa, LANES, Tile};
use fasi_jit::{Call, Compiled};
use fasi_lang::ir::{Home, Kernel, Site, Type};
use fasi_lang::random::Rng;
use fasi_lang::{Column, Inputs, interpret};
use generator::{BUFFERS, DATA_LEN, NUMBERS, WIDTH, number};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("it must be a whole number"))
}

fn row<T: Real>(tiles: &[Tile<T>], member: usize) -> Vec<u64> {
    tiles[member / LANES * WIDTH..][..WIDTH].iter().map(|tile| tile.0[member % LANES].to_word()).collect()
}

fn are_alike<T: Real>(a: &[u64], b: &[u64]) -> bool {
    let is_nan = |bits: &u64| f64::is_nan(T::from_word(*bits).into());
    a.iter().zip(b).all(|(a, b)| a == b || (is_nan(a) && is_nan(b)))
}

/// Says whether the block failed, or how the two engines differ.
fn compare<T: Real>(
    kernel: &Kernel,
    compiled: &Compiled,
    count: usize,
    rng: &mut Rng,
    scratch: &mut Scratch,
) -> Result<bool, String> {
    let mut draw = |ty| number(rng, ty);
    let data = NUMBERS.map(|ty| {
        let mut column = Column::new(ty);
        (0..DATA_LEN).for_each(|_| column.push(draw(ty)));
        column
    });
    let mut tile = |_| Tile([(); LANES].map(|()| T::from_word(draw(T::TYPE).bits)));
    let mut buffers = BUFFERS.map(|_| Vec::from_iter((0..count.div_ceil(LANES) * WIDTH).map(&mut tile)));
    let [seed, iteration, step_cap] = [(); 3].map(|()| draw(Type::U64).bits);
    let inputs = Inputs { seed, iteration, step_cap, member: 1000 };
    let reference = |member: usize| {
        let mut rows = buffers.each_ref().map(|tiles| row(tiles, member));
        interpret(kernel, Inputs { member: inputs.member + member as u32, ..inputs }, &mut rows, &data).map(|()| rows)
    };
    let expected: Vec<Result<_, Site>> = (0..count).map(reference).collect();
    let members = &mut buffers.each_mut().map(|tiles| Rows { tiles, width: WIDTH });
    if let Err(trap) =
        compiled.run(&mut Call { inputs, count, members, data: &|column| &data[column] }, scratch).unwrap()
    {
        let suspects = trap.member.map_or(&expected[..], |member| &expected[member..=member]);
        return if suspects.contains(&Err(trap.site)) { Ok(true) } else { Err(format!("{trap:?} is no member's")) };
    }
    for (member, expected) in expected.iter().enumerate() {
        let found = buffers.each_ref().map(|tiles| row(tiles, member));
        if !expected.as_ref().is_ok_and(|rows| rows.iter().zip(&found).all(|(a, b)| are_alike::<T>(a, b))) {
            return Err(format!("member {member} of {count} has {found:x?}, and not {expected:x?}"));
        }
    }
    Ok(false)
}

fn check<T: Real>() {
    let (first, programs) = (setting("FASI_RANDOM_SEED", 1) << 32, setting("FASI_RANDOM_PROGRAMS", 400));
    // All kernels share it, as those of one thread may.
    let mut scratch = Scratch::default();
    let mut failed = 0;
    let mut sets = Vec::from_iter(Isa::available());
    // The last is the portable one.
    sets.truncate(1.max(sets.len() - 1));
    println!("{programs} programs on {sets:?}");
    for seed in first..first + programs {
        let mut rng = Rng::new(seed);
        let kernel = generator::kernel(&mut rng, T::TYPE);
        kernel.verify_after("generating it");
        let knows_data = rng.below(2) == 0;
        let length =
            |home: &Home| if let Home::Member(_) = home { Some(WIDTH) } else { knows_data.then_some(DATA_LEN) };
        // Between them, the programs meet every instruction set with every number of lanes.
        let isa = generator::pick(&mut rng, &sets);
        let Some(compiled) = Compiled::new(kernel.clone(), isa, length) else {
            return println!("skipped, since no code is generated for this processor");
        };
        for count in [1, generator::pick(&mut rng, &[2, 3, 5, 8, 9, 16, 17, 21, 32, 37, 70])] {
            match compare::<T>(&kernel, &compiled, count, &mut rng, &mut scratch) {
                Ok(has_failed) => failed += u64::from(has_failed),
                Err(difference) => panic!("{kernel}\nprogram {} on {isa:?}: {difference}", seed - first),
            }
        }
    }
    assert!(0 < failed && failed < programs, "{failed} blocks ended in a fault");
}

#[test]
fn kernels_of_f32_agree_with_the_reference() {
    check::<f32>();
}

#[test]
fn kernels_of_f64_agree_with_the_reference() {
    check::<f64>();
}
