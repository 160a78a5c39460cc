//! The study's pictures: a panel for each function, and one legend.

use super::{Dataflow, GROUPS, Row};
use crate::measure::Outcome;
use plotters::prelude::*;
use std::collections::HashSet;
use std::path::Path;

const FONT: &str = "sans-serif";
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    BLACK,
];
const LEGEND_LINE: i32 = 18;

/// A figure of some row, on the line with this label.
struct Point<'a> {
    row: &'a Row,
    label: String,
    figure: f64,
}

pub(super) fn run_times(path: &Path, rows: &[Row]) -> Outcome<()> {
    let points = rows.iter().map(|row| {
        let dataflow = if row.dataflow == Dataflow::ThreePass { ", three-pass" } else { "" };
        Point { row, label: label(row, dataflow), figure: row.seconds }
    });
    draw(path, "Seconds for 2000 iterations of QPSO, by the number of groups", &points.collect::<Vec<_>>())
}

pub(super) fn dataflows(path: &Path, rows: &[Row]) -> Outcome<()> {
    let gains = rows.iter().filter(|row| row.dataflow == Dataflow::ThreePass).filter_map(|row| {
        let is_twin = |other: &&Row| {
            (&other.function, other.groups, &other.platform, other.dataflow)
                == (&row.function, row.groups, &row.platform, Dataflow::Rescheduled)
        };
        Some(Point { row, label: label(row, ""), figure: row.seconds / rows.iter().find(is_twin)?.seconds })
    });
    draw(
        path,
        "Speed of the rescheduled dataflow over the three-pass one, by the number of groups",
        &gains.collect::<Vec<_>>(),
    )
}

fn label(row: &Row, detail: &str) -> String {
    format!("{}{detail} ({})", row.platform, format!("{:?}", row.basis).to_lowercase())
}

fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(*text)).collect()
}

fn draw(path: &Path, title: &str, points: &[Point<'_>]) -> Outcome<()> {
    let labels = distinct(points.iter().map(|point| &point.label));
    let functions = distinct(points.iter().map(|point| &point.row.function));
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| "the font is unreadable")?;
    let legend_height = LEGEND_LINE * (labels.len() as i32 + 1);
    let page = SVGBackend::new(path, (1000, 480 + legend_height as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let (charts, legend) = page.titled(title, (FONT, 20))?.split_vertically(450);
    for (line, (label, colour)) in (0..).zip(labels.iter().zip(COLOURS)) {
        let y = LEGEND_LINE * line + 12;
        legend.draw(&PathElement::new([(50, y), (80, y)], colour.stroke_width(2)))?;
        legend.draw(&Text::new(label.as_str(), (90, y - 6), (FONT, 15)))?;
    }
    // Plotters' own logarithmic axis marks only powers of ten.
    let heights = || points.iter().map(|point| point.figure.log10());
    let span = heights().fold(0.0, f64::min) - 0.02..heights().fold(0.0, f64::max) + 0.02;
    for (area, function) in charts.split_evenly((2, 4)).iter().zip(functions) {
        let mut chart = ChartBuilder::on(area)
            .caption(function, (FONT, 16))
            .margin(6)
            .margin_right(16)
            .x_label_area_size(20)
            .y_label_area_size(42)
            .build_cartesian_2d(0..GROUPS[GROUPS.len() - 1], span.clone())?;
        chart
            .configure_mesh()
            .x_labels(5)
            .y_labels(6)
            .light_line_style(TRANSPARENT)
            .y_label_formatter(&|y| format!("{:.2}", 10f64.powf(*y)))
            .draw()?;
        for (label, colour) in labels.iter().zip(COLOURS) {
            let line = points.iter().filter(|point| point.row.function == *function && point.label == **label);
            let points: Vec<_> = line.map(|point| (point.row.groups, point.figure.log10())).collect();
            chart.plotting_area().draw(&PathElement::new(points, colour.stroke_width(2)))?;
        }
    }
    Ok(page.present()?)
}
