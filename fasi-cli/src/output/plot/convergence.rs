//! The best value so far against evaluations, as a step line.

use super::axis::Axis;
use super::canvas::{self, BLUE, CHAR_WIDTH, Canvas, Chart, DrawResult, Figure, HEADING_HEIGHT, ORANGE};
use plotters::prelude::*;

const SIZE: (u32, u32) = (900, 560);
const CHART_SIZE: (u32, u32) = (SIZE.0 - 50, SIZE.1 - HEADING_HEIGHT - 12);
const MAX_TICKS: u32 = 10;

pub struct Convergence<'a> {
    pub title: &'a str,
    pub value_label: &'a str,
    pub points: &'a [(u64, f64, bool)],
}

/// A point's place on the axes, and whether it is feasible.
type Step = ((f64, f64), bool);

impl Figure for Convergence<'_> {
    fn size(&self) -> (u32, u32) {
        SIZE
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let finite = self.points.iter().filter(|point| point.1.is_finite());
        let left_out = canvas::note_left_out(self.points.len() - finite.clone().count());
        canvas.heading(self.title, &[self.outcome()].into_iter().chain(left_out).collect::<Vec<_>>())?;

        let evaluations = self.points.iter().map(|point| point.0).max().unwrap_or(0);
        let x = Axis::counting(evaluations, MAX_TICKS).thinned(CHART_SIZE.0 / CHAR_WIDTH);
        let values = finite.clone().map(|point| point.1);
        let y = Axis::log(values.clone(), MAX_TICKS).unwrap_or_else(|| Axis::linear(values, MAX_TICKS));
        let mut steps: Vec<Step> =
            finite.map(|&(spent, value, feasible)| ((x.place(spent as f64), y.place(value)), feasible)).collect();
        steps.dedup_by_key(|&mut (place, feasible)| (canvas::cell(place, 2000), feasible));

        let part = canvas.part((16, HEADING_HEIGHT), CHART_SIZE);
        let mut chart = part.chart((&x, Some("evaluations")), (&y, Some(self.value_label)))?;
        draw_steps(&mut chart, &steps, canvas.zoom)?;
        draw_legend(&mut chart, &steps, canvas)
    }
}

impl Convergence<'_> {
    fn outcome(&self) -> String {
        let Some(&(evaluations, value, feasible)) = self.points.last() else {
            return "no points".to_owned();
        };
        let rounded: f64 = format!("{value:.7e}").parse().ok().filter(|near: &f64| near.is_finite()).unwrap_or(value);
        let label = if feasible { "" } else { " (infeasible)" };
        format!("{rounded:?}{label} after {}", canvas::count(evaluations, "evaluation"))
    }
}

/// Feasible and infeasible lines differ in width as well as in colour, so that they can be told apart when printed in
/// grey.
fn line_style(feasible: bool, zoom: u32) -> ShapeStyle {
    if feasible { BLUE.stroke_width(2 * zoom) } else { ORANGE.stroke_width(4 * zoom) }
}

fn draw_steps<B: DrawingBackend>(chart: &mut Chart<B>, steps: &[Step], zoom: u32) -> DrawResult<B> {
    let area = chart.plotting_area();
    for pair in steps.windows(2) {
        let (from, feasible) = pair[0];
        let (to, _) = pair[1];
        let style = line_style(feasible, zoom);
        // Each step is drawn as rectangles, because plotters draws spikes at the corners of a thick line with very
        // short segments.
        let reach = style.stroke_width as i32 / 2;
        for (a, b) in [(from, (to.0, from.1)), ((to.0, from.1), to)] {
            let start = area.map_coordinate(&a);
            let end = area.map_coordinate(&b);
            let dx = end.0 - start.0;
            let dy = end.1 - start.1;
            if (dx, dy) != (0, 0) {
                let corners = [(dx.min(0) - reach, dy.min(0) - reach), (dx.max(0) + reach, dy.max(0) + reach)];
                area.draw(&(EmptyElement::at(a) + Rectangle::new(corners, style.filled())))?;
            }
        }
    }
    let last = steps.last().map(|&(place, feasible)| Circle::new(place, 4 * zoom, line_style(feasible, zoom).filled()));
    chart.draw_series(last).map(drop)
}

fn draw_legend<'a, B: DrawingBackend + 'a>(
    chart: &mut Chart<'a, B>,
    steps: &[Step],
    canvas: &Canvas<B>,
) -> DrawResult<B> {
    if steps.iter().all(|&(_, feasible)| feasible) {
        return Ok(());
    }
    let zoom = canvas.zoom;
    for (feasible, label) in [(false, "infeasible"), (true, "feasible")] {
        let sample = move |(x, y)| PathElement::new([(x, y), (x + 22 * zoom as i32, y)], line_style(feasible, zoom));
        chart.draw_series(None::<Circle<(f64, f64), u32>>)?.label(label).legend(sample);
    }
    let ends_high = steps.last().is_some_and(|&((_, height), _)| height > 0.5);
    chart
        .configure_series_labels()
        .position(if ends_high { SeriesLabelPosition::LowerRight } else { SeriesLabelPosition::UpperRight })
        .margin(12 * zoom)
        .legend_area_size(30 * zoom)
        .label_font(canvas.label_style())
        .background_style(WHITE.mix(0.85))
        .draw()
}
