//! The real host and the real PTX, on the stand-in driver.

#![allow(unsafe_code)]

use crate::altered::{with_programs, with_properties};
use crate::child::in_a_child;
use fasi::builtins::rastrigin;
use fasi::{Bounds, Cuda, ErrorKind, Search};
use fasi_lang::group::{Program, Space};
use fasi_lang::ir::{CompareOp, Effect, Expr, Input, Launch, Stmt, Type, walk_mut};
use fasi_selftest::assert_same;
use fasi_testing::AnyPlatform;
use fasi_testing::suite::by_qpso;
use libloading::Library;
use std::sync::LazyLock;

/// Its soname is the driver's, so once it is loaded the host finds it.
pub static STAND_IN: LazyLock<Library> = LazyLock::new(|| {
    let path = std::env::current_exe().unwrap().with_file_name("libfasi_cuda_stand_in.so");
    // SAFETY: it is our own library, and has no initialisers.
    unsafe { Library::new(path) }.unwrap()
});

pub fn stand_in() -> Cuda {
    LazyLock::force(&STAND_IN);
    Cuda::open(0).unwrap()
}

fn last_fault() -> String {
    let mut text = [0u8; 1024];
    // SAFETY: that is the function's type, and it writes no more than it is told.
    let len = unsafe {
        STAND_IN.get::<unsafe extern "C" fn(*mut u8, usize) -> usize>(b"stand_in_last_fault").unwrap()(
            text.as_mut_ptr(),
            text.len(),
        )
    };
    String::from_utf8_lossy(&text[..len]).into_owned()
}

fn search() -> Search<'static, f32> {
    by_qpso(rastrigin::objective(), Bounds::uniform(3, -1.0..=1.0)).population(300).iterations(2).seed(1)
}

#[test]
fn random_programs_agree_with_rustc() {
    fasi_random_programs::check_all(&AnyPlatform::new(stand_in().accelerator().clone()));
}

#[test]
fn faults_planted_in_the_real_kernels_are_caught() {
    fn shrink_group_memory(program: &mut Program) {
        for memory in &mut program.entry.memories {
            if let Space::Group(len) = &mut memory.space {
                *len /= 2;
            }
        }
    }
    fn skip_the_scatter(program: &mut Program) {
        if program.entry.name == "scatter" {
            program.entry.kernel.body.clear();
        }
    }
    fn begin_with_a_barrier_for_one_thread(program: &mut Program) {
        let kernel = &mut program.entry.kernel;
        let mut body = Vec::new();
        let five = kernel.new_constant(5u32.into());
        let thread = kernel.define(&mut body, Type::U32, Expr::Input(Input::Launch(Launch::Thread)));
        let condition = kernel.define(&mut body, Type::Bool, Expr::Compare(CompareOp::Eq, thread, five));
        let barrier = Stmt::Effect { effect: Effect::Barrier, result: None, operands: Vec::new() };
        body.push(Stmt::If { condition, then: vec![barrier], otherwise: Vec::new() });
        kernel.body.splice(..0, body);
    }
    fn remove_one_barrier(program: &mut Program) {
        let is_barrier = |stmt: &Stmt| matches!(stmt, Stmt::Effect { effect: Effect::Barrier, .. });
        walk_mut(&mut program.entry.kernel.body, &mut |block| {
            if block.iter().filter(|stmt| is_barrier(stmt)).count() > 1 {
                block.remove(block.iter().rposition(is_barrier).unwrap());
            }
        });
    }
    fn wait_only_for_the_group(program: &mut Program) {
        walk_mut(&mut program.entry.kernel.body, &mut |block| {
            for stmt in block.iter_mut().filter(|stmt| matches!(stmt, Stmt::Effect { effect: Effect::GridBarrier, .. }))
            {
                *stmt = Stmt::Effect { effect: Effect::Barrier, result: None, operands: Vec::new() };
            }
        });
    }
    let plants = [
        (shrink_group_memory as fn(&mut Program), "out-of-range"),
        (skip_the_scatter, "uninitialised-memory"),
        (begin_with_a_barrier_for_one_thread, "divergent-barrier"),
        (remove_one_barrier, "shared-race"),
        (wait_only_for_the_group, "uninitialised-memory"),
    ];
    for (plant, cause) in plants {
        let error = search().run(&with_programs(stand_in().accelerator(), plant)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Platform && last_fault().contains(cause),
            "{cause}: {error}: {}",
            last_fault()
        );
    }
}

#[test]
fn a_device_without_f64_runs_f32_and_refuses_the_rest() {
    let device = with_properties(stand_in().accelerator(), |properties| properties.has_f64 = false);
    assert_eq!(search().run(&device).unwrap().value(), search().run(&fasi::Cpu::default()).unwrap().value());

    #[fasi::fitness]
    fn double(x: &[f64]) -> f64 {
        x[0]
    }
    let error = by_qpso(double::objective(), Bounds::new([0.0..=1.0])).run(&device).unwrap_err();
    assert!(error.to_string().contains("has no f64"), "{error}");
}

#[test]
fn a_swarm_that_does_not_fit_is_refused_and_a_batch_goes_in_waves() {
    let device = with_properties(stand_in().accelerator(), |properties| properties.memory = 64 << 10);
    let error = search().population(100_000).run(&device).unwrap_err();
    assert!(error.to_string().contains("too little device memory for a population of 100000"), "{error}");

    let runs = || (0..9).map(|seed| fasi::BatchRun::default().seed(seed));
    let ours = search().run_batch(runs(), &device).unwrap();
    let reference = search().run_batch(runs(), &fasi::Cpu::default()).unwrap();
    for (ours, reference) in ours.into_iter().zip(reference) {
        assert_same(&ours.unwrap(), &reference.unwrap(), "in waves");
    }
}

#[test]
fn nothing_falls_back_to_the_cpu() {
    let search = by_qpso(fasi::from_fn(|x: &[f32]| x[0]), Bounds::new([0.0..=1.0]));
    assert!(search.run(&stand_in()).unwrap_err().to_string().contains("runs only on `Cpu`"));
    assert_eq!(Cuda::open(3).unwrap_err().to_string(), "there is no CUDA device 3: the only one is 0");
}

#[test]
fn an_error_that_is_newer_than_cust_has_the_drivers_name() {
    in_a_child(&[("FASI_STAND_IN_FAIL_LAUNCH", "2".as_ref()), ("FASI_STAND_IN_FAIL_CODE", "911".as_ref())], || {
        let message = search().run(&stand_in()).unwrap_err().to_string();
        assert!(message.ends_with("(CUDA_ERROR_EXTERNAL_DEVICE)"), "{message}");
    });
}
