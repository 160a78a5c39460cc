use super::PlotFile;
use super::axis::Axis;
use crate::failure::Failure;
use crate::output::files::{Force, OutputFiles};
use std::fs;
use std::path::Path;

const AWKWARD: &[&[f64]] = &[
    &[],
    &[3.0],
    &[0.0, 0.0, -0.0],
    &[7.0, 7.0],
    &[-1.0, -1e9],
    &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY],
    &[f64::INFINITY, 2.0, f64::NAN, 1.0],
    &[1e308, 1.0, 1e-320, 0.0],
    &[1e-320, 5e-324],
    &[5e-324],
    &[f64::MAX, f64::MIN],
    &[f64::MAX],
    &[1.0 + f64::EPSILON, 1.0],
    &[1e9 + 0.01, 1e9],
];

fn claim(path: &Path) -> Result<PlotFile, Failure> {
    let mut outputs = OutputFiles::new(None::<&Path>, Force { force: false });
    PlotFile::claim(path, &mut outputs)
}

fn plotted(name: &str, plot: impl Fn(&PlotFile)) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    plot(&claim(&path).unwrap());
    assert!(claim(&path).is_ok(), "a plot must be known for one");
    fs::read(path).unwrap()
}

/// The texts of the plot as SVG, which must be well-formed.
fn texts(plot: impl Fn(&PlotFile)) -> Vec<String> {
    let svg = String::from_utf8(plotted("plot.svg", plot)).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

fn history(values: &[f64]) -> Vec<(u64, f64, bool)> {
    (1..).zip(values).map(|(n, &value)| (50 * n, value, true)).collect()
}

fn has(texts: &[String], wanted: &str) -> bool {
    texts.iter().any(|text| text == wanted)
}

#[test]
fn paths_are_checked_at_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.svg")).unwrap();
    for (name, cause) in
        [("a.pdf", ".svg or .png"), ("a", ".svg or"), ("no/a.png", "no folder"), ("folder.svg", "is a")]
    {
        let error = claim(&folder.path().join(name)).err().unwrap().message;
        assert!(error.contains(cause), "{error}");
    }
    claim(&folder.path().join("here.SVG")).unwrap();
}

#[test]
fn any_values_fall_on_their_axis() {
    for values in AWKWARD {
        let finite = values.iter().copied().filter(|value| value.is_finite());
        for axis in Axis::log(finite.clone(), 10).into_iter().chain([Axis::linear(finite.clone(), 10)]) {
            assert!(finite.clone().all(|value| (0.0..=1.0).contains(&axis.place(value))), "{values:?}");
            assert!((1..25).contains(&axis.label_len()), "{values:?}");
        }
    }
}

#[test]
fn any_values_can_be_plotted() {
    for values in AWKWARD {
        let convergence = |file: &PlotFile| file.convergence("title", "value", &history(values)).unwrap();
        assert!(has(&texts(convergence), "title"));
        assert!(plotted("plot.PNG", convergence).starts_with(b"\x89PNG"));
        for objectives in [0, 1, 2, 3] {
            let points: Vec<_> = values.iter().map(|&value| vec![value; objectives]).collect();
            assert!(has(&texts(|file| file.front("title", &[], &points).unwrap()), "objective 2"));
        }
    }
    texts(|file| file.convergence("", "", &[(u64::MAX, 1.0, false), (0, 2.0, true)]).unwrap());
}

#[test]
fn a_title_stays_text() {
    let title = "</text><script>&amp; \"]]>\0\x1b\u{ffff}\nµ";
    let shown = "</text><script>&amp; \"]]>\u{fffd}\u{fffd}\u{fffd} µ";
    let texts = texts(|file| file.convergence(title, title, &history(&[1.0])).unwrap());
    assert_eq!(texts.iter().filter(|text| *text == shown).count(), 2);
    for title in [title, "\u{301}j Ẫ 最適化 🐝", &"long ".repeat(100_000)] {
        plotted("plot.png", |file| file.convergence(title, title, &[]).unwrap());
    }
}

#[test]
fn values_that_span_decades_get_a_log_axis() {
    let labels = |values: &[f64]| texts(|file| file.convergence("", "", &history(values)).unwrap());
    assert!(has(&labels(&[1.0, 1e-8]), "1e-4"));
    assert!(has(&labels(&[1.0, 1e-8, 0.0]), "1e-4"));
    assert!(has(&labels(&[1.0, 1e-8, -1.0]), "0.5"));
    assert!(has(&labels(&[2.0, 1.0]), "1.4"));
}

#[test]
fn infeasible_points_get_a_legend() {
    let labels = |feasible| texts(|file| file.convergence("", "", &[(1, 1.0, feasible), (2, 3.0, true)]).unwrap());
    assert!(has(&labels(false), "infeasible") && !has(&labels(true), "infeasible"));
}

#[test]
fn a_front_says_what_it_leaves_out() {
    let texts = texts(|file| file.front("", &[], &[vec![1.0; 9], vec![f64::NAN; 9]]).unwrap());
    assert!(has(&texts, "1 point; the first 6 of 9 objectives; 1 point with no finite value left out"), "{texts:?}");
}

#[test]
fn a_long_history_makes_a_small_file() {
    let values: Vec<_> = (1..1_000_000).map(|n| 1.0 / f64::from(n)).collect();
    assert!(plotted("plot.svg", |file| file.convergence("", "", &history(&values)).unwrap()).len() < 300_000);
}
