//! Kernels that are broken on purpose must be caught, and the pass must be named.

use fasi_lang::front::{Role, Source, Translated};
use fasi_lang::group::handle::{Entry, Scalars};
use fasi_lang::group::{HandleNumbers, Linker, Maths, Template};
use fasi_lang::ir::{Array, Effect, Expr, Home, Kernel, Label, LaneOp, Site, Stmt, Type, Value, Var, walk_mut};
use fasi_lang::passes::{Masked, Unrolling, reduce};
use std::panic::{UnwindSafe, catch_unwind};

const OBJECTIVE: &str = "
    fn search(x: &[f32], steps: &[f32]) -> f32 {
        let mut sum = x[0];
        for step in steps {
            if sum > 10.0 { break; }
            sum += step;
        }
        sum
    }";

const GROUP_CODE: &str = r#"
    pub fn swap_neighbours() {
        let cells: Memory<u32> = Memory::global("cells");
        cells.set(thread(), shuffle(cells.get(thread()), thread() ^ 1));
    }"#;

fn objective() -> Kernel {
    let source = Source::from_text(OBJECTIVE).unwrap();
    source.translate(&source.functions()[0], Role::Objective).unwrap().kernel
}

fn template() -> Template {
    let source = Source::group(&[GROUP_CODE.to_owned()], Type::F32).unwrap();
    let Translated { kernel, declared, .. } = source.translate(&source.functions()[0], Role::Group).unwrap();
    let handles = HandleNumbers { memories: vec![Some(0)], arguments: Vec::new(), code: Vec::new() };
    Template { name: "swap_neighbours".to_owned(), kernel, declared, handles }
}

/// What a build script would make of a template.
fn entry(template: &Template) -> Entry {
    let bytes: &[u8] = postcard::to_allocvec(template).unwrap().leak();
    Entry(vec![(Type::F32, bytes)].leak())
}

fn change_each(kernel: &mut Kernel, mut change: impl FnMut(&mut Stmt)) {
    walk_mut(&mut kernel.body, &mut |block| block.iter_mut().for_each(&mut change));
}

#[track_caller]
fn assert_caught<R>(pass: &str, rule: &str, run: impl FnOnce() -> R + UnwindSafe) {
    let Err(panic) = catch_unwind(run) else { panic!("nothing noticed that {rule}") };
    let message = panic.downcast::<String>().unwrap();
    assert!(message.starts_with(&format!("the kernel is malformed after {pass}: {rule}")), "{message}");
}

#[track_caller]
fn assert_breaks(mut kernel: Kernel, rule: &str, pass: impl FnOnce(&mut Kernel)) {
    kernel.verify_after("nothing");
    pass(&mut kernel);
    assert_caught("a test's pass", rule, || kernel.verify_after("a test's pass"));
}

#[test]
fn each_kind_of_damage_to_lane_code_is_caught() {
    let in_each =
        |rule: &str, change: fn(&mut Stmt)| assert_breaks(objective(), rule, |kernel| change_each(kernel, change));
    in_each("there is no such variable", |stmt| {
        if let Stmt::Set(var, _) = stmt {
            *var = Var(99);
        }
    });
    in_each("there is no such array", |stmt| stmt.array_mut().into_iter().for_each(|array| *array = Array(99)));
    in_each("there is no such site", |stmt| stmt.site_mut().into_iter().for_each(|site| *site = Site(99)));
    in_each("a break is outside its block", |stmt| {
        if let Stmt::Break(label) = stmt {
            *label = Label(99);
        }
    });
    in_each("an operand has the wrong type", |stmt| {
        if let Stmt::Store { index, value, .. } = stmt {
            std::mem::swap(index, value);
        }
    });
    assert_breaks(objective(), "a value is used where it is not defined", |kernel| kernel.body.reverse());
    assert_breaks(objective(), "a value is defined twice", |kernel| kernel.body.extend(kernel.body.clone()));
    assert_breaks(objective(), "it writes to what is not its own", |kernel| {
        kernel.arrays.iter_mut().for_each(|array| array.home = Home::Data(0));
    });
}

#[test]
fn a_value_does_not_outlive_its_block() {
    for kernel in [objective(), template().kernel] {
        assert_breaks(kernel, "a value is used where it is not defined", |kernel| {
            let last = kernel.body.pop().unwrap();
            let label = kernel.new_label();
            kernel.body = vec![Stmt::Block { label, body: std::mem::take(&mut kernel.body) }, last];
        });
    }
}

#[test]
fn an_effect_needs_its_operands() {
    assert_breaks(template().kernel, "an effect does not fit its types", |kernel| {
        change_each(kernel, |stmt| {
            if let Stmt::Effect { effect: Effect::Shuffle, operands, .. } = stmt {
                operands.pop();
            }
        });
    });
}

#[test]
fn the_optimiser_is_not_blamed_for_its_input() {
    let mut kernel = objective();
    kernel.body.push(Stmt::Check { holds: Value(999), site: Site(0) });
    assert_caught("the code that called `reduce`", "a value is used", move || reduce(&mut kernel, Unrolling::NONE));
}

/// Masking takes every operation without operands for uniform, so it gets a second `Occupied` wrong.
#[test]
fn masking_is_held_to_its_own_rules() {
    let mut kernel = objective();
    let occupied = kernel.new_value(Type::Bool);
    kernel.body.push(Stmt::Let(occupied, Expr::Lanes(LaneOp::Occupied)));
    assert_caught("masking", "an operation mixes uniform and varying values", || Masked::new(&kernel));
}

#[test]
fn linking_is_held_to_its_own_rules() {
    let maths = Maths::translate().unwrap();
    let constants = Scalars::<f32>::default();
    let linker = Linker { constants: &constants, code: &[], group_size: None, has_shuffles: false, maths: &maths };
    let mut template = template();
    linker.link(entry(&template));
    template.declared.memories[0].ty = Type::F32;
    assert_caught("`legalise`", "a memory holds another type", || linker.link(entry(&template)));
}
