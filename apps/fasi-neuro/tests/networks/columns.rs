//! How cells become classes, categories and numbers.

use crate::{figure, quick, table};
use fasi_core::Error;
use fasi_cpu::Cpu;
use fasi_neuro::{Data, Found, Progress, Score, Settings, Task, search};
use std::ops::ControlFlow;

const ROWS: usize = 120;

/// The columns are `x`, `other` and `y`.
fn rows(x: impl Fn(usize) -> String, y: impl Fn(usize) -> String) -> Data {
    let rows: String = (0..ROWS).map(|row| format!("{};{}.5;{}\n", x(row), row * 7 % 11, y(row))).collect();
    table(&format!("x;other;y\n{rows}"))
}

fn in_turn(words: &'static [&str]) -> impl Fn(usize) -> String {
    |row| words[row % words.len()].to_owned()
}

fn half(row: usize) -> String {
    format!("{row}.5")
}

fn settings() -> Settings {
    let mut settings = quick(&[], "");
    settings.ignore.clear();
    settings
}

/// With the warnings, a line each.
fn searched(data: &Data, test: Option<&Data>, settings: Settings) -> Result<(Found, String), Error> {
    let mut warnings = String::new();
    let collect = |progress: &Progress| {
        if let Progress::Warning(warning) = progress {
            warnings += &format!("{warning}\n");
        }
        ControlFlow::Continue(())
    };
    let search = search(data, "y").settings(settings).seed(1).on_progress(collect);
    let found = test.into_iter().fold(search, |search, test| search.test(test)).run(&Cpu::default())?;
    Ok((found, warnings))
}

fn learnt(data: &Data) -> (Found, String) {
    searched(data, None, settings()).unwrap()
}

fn predicted(found: &Found, cell: &str) -> Result<f64, Error> {
    Ok(figure(&found.model.predict(&table(&format!("x;other\n{cell};5.5\n")))?.rows[0]))
}

#[test]
fn words_for_nothing_are_classes_among_words() {
    for classes in [&["Mild", "None", "Severe"], &["AS", "EU", "NA"], &["N/A", "null", "wild"], &["4G", "5G", "None"]] {
        let data = rows(|row| half(row % 3), in_turn(classes));
        let (found, warnings) = searched(&data, Some(&data), settings()).unwrap();
        assert_eq!(found.model.classes(), classes);
        assert!(found.rows.test == ROWS && found.test == Score::Accuracy(1.0), "{found:?}");
        assert!(warnings.contains("is taken as a class"), "{warnings}");
    }
}

#[test]
fn rows_without_a_target_are_named_in_both_tables() {
    for targets in [&["a", "b", "", "?"], &["0", "1", "NA", "None"]] {
        let data = rows(half, in_turn(targets));
        let (found, warnings) = searched(&data, Some(&data), settings()).unwrap();
        assert!(found.model.classes().len() == 2 && found.rows.test == ROWS / 2);
        assert_eq!(warnings.matches("60 of the 120 rows have no target, and are left out: lines 4, 5, 8").count(), 2);
    }
}

#[test]
fn words_for_nothing_are_categories_of_their_own() {
    let (found, _) = learnt(&rows(in_turn(&["None", "NA", "", "EU"]), |row| half(10 * (row % 4))));
    for (cell, value) in [("None", 0.5), ("NA", 10.5), ("", 20.5), ("EU", 30.5), ("null", 20.5), ("none", 0.5)] {
        assert!((predicted(&found, cell).unwrap() - value).abs() < 2.0, "{cell}");
    }
}

#[test]
fn spellings_are_merged_with_a_warning() {
    let towns = in_turn(&["New York", "Ürümqi", "New York", "Ürümqi", "new  york", "ÜRÜMQI"]);
    let data = rows(towns, in_turn(&["yes", "no", "yes", "no", "Yes", "NO"]));
    let test = rows(in_turn(&["NEWYORK", "u\u{308}rümqi"]), in_turn(&["ＹＥＳ", "No."]));
    let (found, warnings) = searched(&data, Some(&test), settings()).unwrap();
    assert!(found.model.classes() == ["no", "yes"] && found.test == Score::Accuracy(1.0), "{found:?}");
    assert!(warnings.contains("`yes` and `Yes`") && warnings.contains("`Ürümqi` and `ÜRÜMQI`"), "{warnings}");
    let mut apart = settings();
    apart.merge_spellings = false;
    assert_eq!(searched(&data, None, apart).unwrap().0.model.classes().len(), 4);
}

#[test]
fn short_codes_keep_their_case() {
    let (found, warnings) = learnt(&rows(|row| half(row % 3), in_turn(&["AA", "Aa", "aa"])));
    assert!(found.model.classes() == ["AA", "Aa", "aa"] && warnings.contains("kept apart"), "{warnings}");
}

/// The cell that is predicted for is first in its file, where it would be 0 if files did not agree.
#[test]
fn units_dates_and_times_are_the_same_numbers_in_every_file() {
    let forms: [fn(usize) -> String; 6] = [
        |row| format!("{row}.5 kg"),
        |row| format!("${row}.25"),
        |row| format!("{row}%"),
        |row| format!("{}-{:02}-15", 2000 + row / 12, 1 + row % 12),
        |row| format!("{:02}:{}0:00", row / 6, row % 6),
        |row| format!("2024-03-{:02} {:02}:00", 1 + row / 24, row % 24),
    ];
    for form in forms {
        let (found, _) = learnt(&rows(form, half));
        assert!((predicted(&found, &form(90)).unwrap() - 90.5).abs() < 8.0, "{}", form(90));
        let (found, _) = learnt(&rows(half, form));
        assert!(found.model.task() == Task::Regression && found.model.unit().is_some(), "{}", form(90));
    }
}

#[test]
fn a_column_in_another_unit_is_refused() {
    let in_unit = |unit: &'static str| move |row: usize| format!("{row}.5{unit}");
    for (unit, others) in [(" kg", &["3 g", "5%", "2024-01-31"][..]), ("%", &["5", "5 kg"]), ("", &["5%", "5 kg"])] {
        let (found, _) = learnt(&rows(in_unit(unit), half));
        for cell in others {
            let error = predicted(&found, cell).unwrap_err().to_string();
            assert!(error.contains("`x`") && error.contains("the model learnt from"), "{error}");
        }
    }
    let data = rows(in_unit(" kg"), in_unit(" m"));
    for test in [rows(in_unit(" lb"), in_unit(" m")), rows(in_unit(" kg"), in_unit(" ft"))] {
        assert!(searched(&data, Some(&test), settings()).unwrap_err().to_string().contains("the model learnt from"));
    }
    let bare = learnt(&data).0.model.predict(&table("x;other\n3;5.5\n")).unwrap();
    assert!(bare.warnings[0].contains("`kg`"), "{:?}", bare.warnings);
}

#[test]
fn amounts_that_are_not_read_are_neither_ids_nor_classes() {
    let forms: [fn(usize) -> String; 7] = [
        |row| format!("{row} {}", ["kg", "g"][row % 2]),
        |row| format!("USD {row}.50"),
        |row| format!("Rs {}", 37 * (row % 40)),
        |row| format!("{} sq ft", row % 40),
        |row| format!("{} ft {} in", row / 12, row % 12),
        |row| format!("week {} of {}", row % 30, 2020 + row / 30),
        |row| if row % 3 == 0 { ["<1", ">500", "trace", "low"][row % 4].to_owned() } else { row.to_string() },
    ];
    for form in forms {
        for (data, name) in [(rows(form, half), "`x`"), (rows(half, form), "`y`")] {
            let error = searched(&data, None, settings()).expect_err(&form(1)).to_string();
            assert!(error.contains(name), "{error}");
        }
    }
}

#[test]
fn ids_and_ranks_are_not_taken_for_amounts() {
    let ids: [fn(usize) -> String; 3] =
        [|row| format!("Sample {row}"), |row| format!("P{}", 37 * row), |row| format!("img_{row}_2.png")];
    for id in ids {
        assert_eq!(learnt(&rows(id, half)).0.model.inputs(), ["other"], "{}", id(1));
    }
    for ranks in [&["1st", "2nd", "3rd"], &["2", "4", "5more"], &["10-19", "20-29", "30-39"]] {
        let (found, _) = learnt(&rows(in_turn(ranks), in_turn(ranks)));
        assert!(found.model.classes().len() == 3 && found.test == Score::Accuracy(1.0), "{ranks:?}");
    }
}

#[test]
fn a_measurement_is_no_id_for_its_name() {
    let rows: String = (0..ROWS).map(|row| format!("{row},{},{},{row}.5\n", row * row, 1000 - 7 * row)).collect();
    let (found, _) = learnt(&table(&format!("No,price index,LIPID,y\n{rows}")));
    assert_eq!(found.model.inputs(), ["price index", "LIPID"]);
}
