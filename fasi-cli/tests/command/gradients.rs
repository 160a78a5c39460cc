//! `fasi eval --gradient`.

use crate::folder::Folder;
use serde_json::json;

const SOURCE: &str = "fn one(x: &[f64]) -> f64 { x[0] * x[0] * x[1] }
    fn two(x: &[f64]) -> (f64, [f64; 1]) { (x[0] * x[1], [x[0] - x[1]]) }";

#[test]
fn the_gradient_follows_the_value() {
    let folder = Folder::with(&[("f.rs", SOURCE)]);
    let flags = "eval f.rs --function one --at 1.5,2.5 --gradient";
    assert_eq!(String::from_utf8_lossy(&folder.fasi(flags).stdout), "5.625\n7.5,2.25\n");
    assert_eq!(folder.json(flags), json!({ "value": 5.625, "gradient": [7.5, 2.25] }));
}

#[test]
fn several_outputs_also_get_a_jacobian() {
    let report = Folder::with(&[("f.rs", SOURCE)]).json("eval f.rs --function two --at 3,5 --gradient");
    assert_eq!([&report["gradient"], &report["jacobian"]], [&json!([5.0, 3.0]), &json!([[5.0, 3.0], [1.0, -1.0]])]);
}

#[test]
fn a_command_has_no_gradient() {
    Folder::with(&[]).fails("eval --command true --at 1 --gradient", 2, "no exact derivatives");
}
