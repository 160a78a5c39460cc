//! `fasi nn`.

use crate::folder::Folder;

const QUICK: &str =
    "nn search rows.csv --target kind --seed 1 --generations 1 --population 4 --hidden 6,3 --set steps=120";

fn folder() -> Folder {
    let rows: String =
        (0..80).map(|row| format!("@{row},{},{}\n", row % 10, if row % 10 < 5 { "=low" } else { "high" })).collect();
    Folder::with(&[("rows.csv", &format!("name,x,kind\n{rows}")), ("new.csv", "x,name\n1,=a\n9,b\n")])
}

#[test]
fn a_search_reports_and_its_model_predicts_text() {
    let folder = folder();
    let found = folder.json(&format!("{QUICK} --out model --onnx first.onnx --plot front.svg"));
    assert!(
        found["test"]["accuracy"] == 1.0 && found["hidden"][1].is_u64() && found["connections"].is_u64(),
        "{found}"
    );
    assert!(folder.read("front.svg").contains("connections"));
    let sheet = String::from_utf8(folder.fasi("nn predict model new.csv").stdout).unwrap();
    let ends: Vec<_> =
        sheet.lines().map(|line| (line.split(',').next().unwrap(), line.rsplit(',').next().unwrap())).collect();
    assert_eq!(ends, [("prediction", "name"), ("'=low", "'=a"), ("high", "b")]);
    assert!(folder.fasi("nn export model --out second.onnx").status.success());
    assert_eq!(
        std::fs::read(folder.path().join("first.onnx")).unwrap(),
        std::fs::read(folder.path().join("second.onnx")).unwrap()
    );
}

#[test]
fn the_table_flags_apply_and_each_table_is_summarised() {
    let rows: String = (0..80)
        .map(|row| format!("{:02}/{:02}/2024,{}\n", 1 + row % 10, 1 + row / 10, ["low", "high"][row / 40]))
        .collect();
    let folder =
        Folder::with(&[("rows.csv", &format!("day,kind\n{rows}")), ("new.csv", "day\n02/08/2024\n08/02/2024\n")]);
    folder.fails(QUICK, 2, "--date-order");
    folder.fails(&format!("{QUICK} --date-order new.csv=dmy"), 2, "reads no such table");
    let notes = folder.fasi(&format!("{QUICK} --date-order dmy --test rows.csv --out model")).stderr;
    assert_eq!(String::from_utf8(notes).unwrap().matches("rows.csv: read 80 rows").count(), 2);
    for (order, classes) in [("dmy", ["high", "low"]), ("mdy", ["low", "high"])] {
        let found = folder.json(&format!("nn predict model new.csv --date-order {order}"));
        assert_eq!(found["predictions"], serde_json::json!(classes));
    }
    let notes = folder.fasi("nn predict model new.csv --date-order dmy").stderr;
    assert!(String::from_utf8(notes).unwrap().contains("new.csv: read 2 rows"));
}

#[test]
fn the_kernel_is_emitted_for_an_fpga() {
    let folder = folder();
    folder.json("emit opencl nn --out kernel --set tile=8 --set simd=4");
    let source = folder.read("kernel/train.cl");
    assert!(source.contains("num_simd_work_items(4)") && source.contains("reqd_work_group_size(64, 1, 1)"));
}

#[test]
fn mistakes_are_named() {
    let folder = folder();
    folder.fails("nn search rows.csv --target size", 2, "`size`");
    folder.fails("nn search new.csv --target x", 2, "too few rows");
    folder.fails(&format!("{QUICK} --task regression"), 2, "low");
    folder.fails(&format!("{QUICK} --out rows.csv"), 2, "would destroy it");
    folder.fails("nn predict rows.csv new.csv", 2, "not a FASI model");
}

#[test]
fn each_output_replaces_only_its_own_kind() {
    let folder = folder();
    folder.json(&format!("{QUICK} --out model --onnx onnx"));
    for _ in 0..2 {
        assert!(folder.fasi("nn predict model new.csv --out predicted.csv").status.success());
    }
    folder.json(&format!("{QUICK} --out model --onnx onnx"));
    folder.fails(&format!("{QUICK} --out onnx"), 2, "not a model");
    folder.fails("nn export model --out predicted.csv", 2, "not an ONNX file");
    std::fs::write(folder.path().join("predicted.csv"), "prediction,truth\nhigh,low\n").unwrap();
    folder.fails("nn predict model new.csv --out predicted.csv", 2, "--force");
}
