//! A `&mut` that is chosen at run time, and the order of slices.

use crate::refusal;

#[test]
fn a_reference_may_point_to_one_of_several_variables() {
    agrees! { 4, 0.0,
        struct Tank { level: f64, fills: u32 }
        fn lower<'t>(a: &'t mut Tank, b: &'t mut Tank) -> &'t mut Tank { if a.level < b.level { a } else { b } }
        fn f(x: &[f64]) -> [f64; 8] {
            let (mut gains, mut losses, mut bins) = (1.0, 2.0, [0.0; 3]);
            let (mut left, mut right) = (Tank { level: 0.1, fills: 0 }, Tank { level: 0.2, fills: 0 });
            for (i, v) in x.iter().enumerate() {
                let side = if *v > 0.0 { if i == 1 { &mut bins[i] } else { &mut gains } } else { &mut losses };
                *side = *side * 0.5 + v;
                let tank = lower(&mut left, &mut right);
                tank.fills += 1;
                let mut target = match i { 0 => &mut bins[2], _ => &mut tank.level };
                if *v < -0.9 {
                    target = &mut bins[0];
                }
                *target += v.abs();
            }
            std::mem::swap(if x[0] > x[1] { &mut gains } else { &mut losses }, &mut bins[1]);
            [gains, losses, bins[0], bins[1], bins[2], left.level, right.level, f64::from(left.fills)]
        }
    }
}

#[test]
fn a_reference_cannot_move_on_after_its_use_or_choose_a_vec() {
    for body in [
        "let (mut a, mut b) = (0.0, 0.0); let mut r = &mut a; for v in x { *r += v; r = &mut b; } a - b",
        "let (mut a, mut b) = (vec![0.0], vec![1.0]); let r = if x[0] > 0.0 { &mut a } else { &mut b }; r.push(x[0]); a[0]",
    ] {
        let error = refusal(&format!("fn f(x: &[f64]) -> f64 {{ {body} }}"));
        assert!(error.contains("cannot be chosen at run time"), "{error}");
    }
}

#[test]
fn slices_are_ordered_by_their_first_difference() {
    agrees! { 4, 0.0,
        fn f(x: &[f64]) -> [f64; 7] {
            let signs: Vec<i32> = x.iter().map(|v| v.signum() as i32).collect();
            let mut rows = [[signs[0], signs[1]], [signs[2], signs[3]], [0, 1]];
            rows.sort();
            let unordered = [f64::NAN, 0.0].partial_cmp(&[x[0], 1.0]).is_none();
            [x[..2] < x[2..], signs[..2] <= signs[2..], signs[..1] < signs[1..], signs[1..] > signs[..2], rows[1][1] > 0, unordered, x[..0] < x[..1]]
                .map(|holds| if holds { x[0] } else { x[1] })
        }
    }
}
