use crate::folder::Folder;
use serde_json::json;

fn circle() -> String {
    let row = |city: i32| {
        let (y, x) = (f64::from(city * 7 % 20) * std::f64::consts::TAU / 20.0).sin_cos();
        format!("<c{city}>,{x},{y}\n")
    };
    "name,x,y\n".to_owned() + &(0..20).map(row).collect::<String>()
}

#[test]
fn a_tour_is_printed_written_drawn_and_scored() {
    let folder = Folder::with(&[("circle.csv", &circle())]);
    let found = folder.json("tsp circle.csv --seed 1 --iterations 20 --out best.tour --plot best.svg");
    approx::assert_relative_eq!(found["length"].as_f64().unwrap(), 40.0 * 9f64.to_radians().sin(), epsilon = 1e-12);
    assert_eq!((&found["tour"][0], found["seconds"].is_number()), (&json!("<c0>"), true));
    let scored = folder.json("tsp circle.csv --score best.tour");
    assert_eq!((&scored["length"], &scored["tour"]), (&found["length"], &found["tour"]));
    let picture = folder.read("best.svg");
    assert!(
        roxmltree::Document::parse(&picture)
            .unwrap()
            .descendants()
            .any(|node| node.text().map(str::trim) == Some("<c19>"))
    );
}

#[test]
fn a_matrix_keeps_its_numbers_and_can_be_drawn() {
    let matrix = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 9 1\n1 0 9\n9 1 0\n";
    let folder = Folder::with(&[("three.atsp", matrix)]);
    let found = folder.json("tsp three.atsp --plot three.svg");
    assert_eq!((&found["length"], &found["tour"]), (&json!(3), &json!([1, 3, 2])));
    assert!(folder.read("three.svg").contains("placed by their distances"));
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with(&[("circle.csv", &circle())]);
    folder.fails("tsp nothing.tsp", 2, "nothing.tsp");
    folder.fails("tsp circle.csv --out circle.csv", 2, "would destroy it");
    folder.fails("tsp circle.csv --set alpha=2", 2, "ant-system");
    folder.fails("tsp circle.csv --algorithm ant-system --set width=48", 2, "32 or 64");
    folder.fails("tsp circle.csv --platform fpga", 2, "cpu, cuda, opencl");
}
