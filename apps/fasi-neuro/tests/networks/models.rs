use crate::{figure, quick, run, table, text};
use fasi_neuro::{Model, Prediction};
use std::path::Path;
use std::process::Command;

fn trained(target: &str, ignored: &str) -> Model {
    run(&table(&text(100, 1)), target, quick(&[], ignored)).model
}

fn respelt(text: &str) -> String {
    text.replacen("red", "RED", 6).replace("blue", "None")
}

#[test]
fn columns_are_matched_by_name() {
    let model = trained("y", "size");
    let [plain, shuffled] = ["a,colour,noise,junk\n0.3,red,,1\n", "junk,other,Colour,noise,a\n1,x,red,NA,0.3\n"]
        .map(|text| model.predict(&table(text)).unwrap().rows);
    assert_eq!(plain, shuffled);
    assert!(model.predict(&table("a,noise,junk\n1,2,3\n")).unwrap_err().to_string().contains("no column `colour`"));
    assert!(model.predict(&table("a,colour,noise,junk\n0.3,pink,1,1\n")).unwrap().warnings[0].contains("`colour`"));
}

#[test]
fn a_model_survives_its_file_and_a_damaged_one_is_refused() {
    let model = trained("size", "y");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    model.save(&path).unwrap();
    assert_eq!(Model::load(&path).unwrap(), model);
    let whole = std::fs::read_to_string(&path).unwrap();
    let damages = [
        (whole.replace("\"version\":2", "\"version\":9"), "version 9"),
        (whole.replace("\"sizes\":[", "\"sizes\":[3,"), "do not fit"),
        (whole[..whole.len() / 2].to_owned(), "damaged"),
    ];
    for (text, cause) in damages {
        std::fs::write(&path, text).unwrap();
        assert!(Model::load(&path).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
#[ignore = "needs onnxruntime"]
fn onnxruntime_gives_the_same_predictions() {
    let folder = tempfile::tempdir().unwrap();
    let rows = respelt(&text(40, 2)).replace("green", "pink").replace("\n105,0.", "\n105,90.");
    let respelt_model = run(&table(&respelt(&text(100, 1))), "y", quick(&[], "size")).model;
    for (model, rows) in [(respelt_model, rows.clone()), (trained("size", "y"), rows.replace("RED", "red"))] {
        std::fs::write(folder.path().join("rows.csv"), &rows).unwrap();
        std::fs::write(folder.path().join("model.onnx"), model.to_onnx()).unwrap();
        let output =
            Command::new("python3").args(["-c", include_str!("run_onnx.py")]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let theirs: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let is_near = |theirs: &serde_json::Value, ours: f64| (theirs.as_f64().unwrap() - ours).abs() < 1e-4;
        for (row, ours) in model.predict(&table(&rows)).unwrap().rows.into_iter().enumerate() {
            match ours {
                Prediction::Number(number) => assert!(is_near(&theirs[0][row][0], number)),
                Prediction::Class { label, probabilities, .. } => {
                    assert!(theirs[0][row][0] == label && is_near(&theirs[1][row][0], probabilities[0]))
                }
                _ => unreachable!(),
            }
        }
    }
}

#[test]
fn a_first_row_of_words_is_predicted_for_unless_it_names_the_columns() {
    let rows = (0..60).map(|row| ["red,round,yes\n", "blue,flat,no\n", "red,flat,no\n", "blue,round,no\n"][row % 4]);
    let model = run(&table(&format!("colour,shape,y\n{}", rows.collect::<String>())), "y", quick(&[], "y")).model;
    let [named, bare] = ["colour,shape\nred,round\nblue,flat\n", "red,round\nblue,flat\n"]
        .map(|text| model.predict(&table(text)).unwrap().rows);
    assert_eq!((named.len(), &named), (2, &bare));
}

#[test]
fn measurements_with_placeholders_are_refused_and_a_flag_with_gaps_is_kept() {
    let text = |cell: &dyn Fn(usize) -> String| {
        table(&format!(
            "a,b,c,y\n{}",
            (0..90).map(|row| format!("{row}.5,{},1,{row}.1\n", cell(row))).collect::<String>()
        ))
    };
    for data in [
        text(&|row| format!("{}{row}.25", ["$", "€"][row % 2])),
        text(&|row| if row % 4 == 1 { "x".into() } else { format!("{row}.5") }),
    ] {
        let error = fasi_neuro::search(&data, "y").run(&fasi_cpu::Cpu::default()).unwrap_err().to_string();
        assert!(error.contains("`b`") && error.contains("categories"), "{error}");
    }
    assert_eq!(run(&text(&|row| ["1", ""][row % 2].to_owned()), "y", quick(&[], "c")).model.inputs(), ["a", "b"]);
}

#[test]
fn a_model_of_version_1_takes_cells_as_it_did() {
    let model = Model::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/networks/stored/1/y.model")).unwrap();
    let rows = model
        .predict(&table("a,colour,noise,junk\n0.3,RED,1,1\n0.3,pink,1,1\n0.3,None,1,1\n0.3,red,1,1\n"))
        .unwrap()
        .rows;
    assert!(rows[0] == rows[1] && rows[1] == rows[2] && rows[2] != rows[3], "{rows:?}");
}

/// A sample is never changed: a new version adds a folder.
#[test]
fn the_models_of_version_2_predict_what_they_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/networks/stored/2");
    let rows =
        table("day,at,mass,share,damage\n2024-02-03,08:30:00,4 kg,12%,NONE\n2024-03-01,17:00:00,9.5 kg,3%,mild\n");
    for target in ["price", "grade"] {
        let path = folder.join(target);
        let then: Vec<f64> = serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let now = Model::load(path.with_extension("model")).unwrap().predict(&rows).unwrap().rows;
        assert!(
            now.len() == then.len() && now.iter().zip(&then).all(|(now, then)| (figure(now) - then).abs() < 1e-6),
            "{now:?}"
        );
    }
}

/// A sample is never changed: a new version adds a folder.
#[test]
fn the_models_of_version_1_predict_what_they_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/networks/stored/1");
    let rows = table(&text(8, 2));
    for target in ["y", "size"] {
        let path = folder.join(target);
        let then: Vec<f64> = serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let now: Vec<f64> = Model::load(path.with_extension("model"))
            .unwrap()
            .predict(&rows)
            .unwrap()
            .rows
            .iter()
            .map(figure)
            .collect();
        assert!(
            now.len() == then.len() && now.iter().zip(&then).all(|(now, then)| (now - then).abs() < 1e-6),
            "{now:?}"
        );
    }
}
