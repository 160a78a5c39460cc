//! The study's pictures: a panel for each function, and one legend.

use super::{Contender, GROUPS, Sweep};
use crate::measure::Outcome;
use plotters::prelude::*;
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

pub(super) fn run_times(path: &Path, contenders: &[Contender], sweeps: &[(&str, Sweep)]) -> Outcome<()> {
    let labels = contenders.iter().map(|each| format!("{}, {} ({})", each.platform, each.dataflow, each.basis.name()));
    draw(path, "Seconds for 2000 iterations of QPSO, by the number of groups", labels.collect(), sweeps)
}

pub(super) fn dataflows(path: &Path, contenders: &[Contender], sweeps: &[(&str, Sweep)]) -> Outcome<()> {
    let pairs = || (1..contenders.len()).filter(|index| contenders[*index].platform == contenders[index - 1].platform);
    let gains = |sweep: &Sweep| -> Sweep {
        pairs()
            .map(|index| sweep[index].iter().zip(&sweep[index - 1]).map(|(before, after)| before / after).collect())
            .collect()
    };
    let labels = pairs().map(|index| format!("{} ({})", contenders[index].platform, contenders[index].basis.name()));
    let gains: Vec<_> = sweeps.iter().map(|(function, sweep)| (*function, gains(sweep))).collect();
    draw(
        path,
        "Speed of the rescheduled dataflow over the three-pass one, by the number of groups",
        labels.collect(),
        &gains,
    )
}

fn draw(path: &Path, title: &str, labels: Vec<String>, panels: &[(&str, Sweep)]) -> Outcome<()> {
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
    let all = || panels.iter().flat_map(|(_, sweep)| sweep.iter().flatten().copied());
    let span = all().fold(f64::INFINITY, f64::min).min(1.0) / 1.1..all().fold(1.0, f64::max) * 1.1;
    for (area, (function, sweep)) in charts.split_evenly((2, 4)).iter().zip(panels) {
        let mut chart = ChartBuilder::on(area)
            .caption(function, (FONT, 16))
            .margin(6)
            .margin_right(16)
            .x_label_area_size(20)
            .y_label_area_size(42)
            .build_cartesian_2d(0..GROUPS[GROUPS.len() - 1], span.clone().log_scale())?;
        chart.configure_mesh().x_labels(5).max_light_lines(0).y_label_formatter(&|y| format!("{y:.2}")).draw()?;
        for (figures, colour) in sweep.iter().zip(COLOURS) {
            let points: Vec<_> = GROUPS.into_iter().zip(figures.iter().copied()).collect();
            chart.plotting_area().draw(&PathElement::new(points, colour.stroke_width(2)))?;
        }
    }
    Ok(page.present()?)
}
