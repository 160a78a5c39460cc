//! A fit: the data and the curve with its band, above the residuals.

use super::axis::Axis;
use super::canvas::{
    self, BLUE, CHAR_WIDTH, Canvas, Chart, DrawResult, Figure, GREY, HEADING_HEIGHT, INK, ORANGE, X_LABELS_HEIGHT,
};
use plotters::prelude::*;
use std::collections::HashSet;

const SIZE: (u32, u32) = (900, 720);
const GAP: u32 = 16;
const RESIDUALS_HEIGHT: u32 = 150;
/// With more points than this, they are drawn small and without their error bars.
const CROWD: usize = 400;

pub struct FitPlot<'a> {
    pub title: &'a str,
    pub notes: Vec<String>,
    pub x_label: &'a str,
    /// A function of residuals has no observations, and so only its residuals are drawn.
    pub y_label: Option<&'a str>,
    pub is_logarithmic: bool,
    pub confidence: f64,
    pub observations: Vec<Observation>,
    /// From left to right.
    pub curve: Vec<CurvePoint>,
}

pub struct Observation {
    pub x: f64,
    pub y: f64,
    pub sigma: Option<f64>,
    /// Over its sigma, if it has one.
    pub residual: f64,
}

pub struct CurvePoint {
    pub x: f64,
    pub y: f64,
    /// How far the band reaches to each side.
    pub margin: f64,
}

impl Figure for FitPlot<'_> {
    fn size(&self) -> (u32, u32) {
        SIZE
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        canvas.heading(self.title, &self.notes)?;
        let xs = self.observations.iter().map(|point| point.x);
        let x =
            self.is_logarithmic.then(|| Axis::log(xs.clone(), 10)).flatten().unwrap_or_else(|| Axis::linear(xs, 10));
        let x = x.thinned((SIZE.0 - 120) / CHAR_WIDTH);
        let y = Axis::linear(self.heights(), 8);
        let residuals = Axis::linear(self.observations.iter().flat_map(|point| [point.residual, -point.residual]), 5);

        // The panels share their left edge, whatever the widths of their labels.
        let left = GAP + canvas::y_labels_width(&y).max(canvas::y_labels_width(&residuals));
        let panel = |axis: &Axis, top: u32, height: u32| {
            let start = left - canvas::y_labels_width(axis);
            canvas.part((start, top), (SIZE.0 - start - 2 * GAP, height))
        };
        let bottom = SIZE.1 - 12;
        let divide = if self.y_label.is_some() { bottom - X_LABELS_HEIGHT - RESIDUALS_HEIGHT } else { HEADING_HEIGHT };
        if let Some(label) = self.y_label {
            let part = panel(&y, HEADING_HEIGHT, divide - HEADING_HEIGHT - GAP);
            self.draw_fit(&mut part.chart((&x, None), (&y, Some(label)))?, &x, &y, canvas)?;
        }
        let has_sigmas = self.observations.iter().any(|point| point.sigma.is_some());
        let part = panel(&residuals, divide, bottom - divide);
        let label = if has_sigmas { "residual / sigma" } else { "residual" };
        let mut chart = part.chart((&x, Some(self.x_label)), (&residuals, Some(label)))?;
        let zero = residuals.place(0.0);
        chart.draw_series([PathElement::new([(0.0, zero), (1.0, zero)], GREY.stroke_width(canvas.zoom))])?;
        chart.draw_series(self.dots(|point| (x.place(point.x), residuals.place(point.residual)), canvas.zoom)).map(drop)
    }
}

impl FitPlot<'_> {
    fn bars(&self) -> impl Iterator<Item = (f64, [f64; 2])> {
        let bar = |point: &Observation| Some((point.x, [point.y - point.sigma?, point.y + point.sigma?]));
        self.observations.iter().filter(|_| self.observations.len() <= CROWD).filter_map(bar)
    }

    /// What the vertical axis must show. A curve that shoots off between the points does not stretch it far.
    fn heights(&self) -> impl Iterator<Item = f64> {
        let data = || self.observations.iter().map(|point| point.y).chain(self.bars().flat_map(|(_, ends)| ends));
        let least = data().fold(f64::INFINITY, f64::min);
        let greatest = data().fold(f64::NEG_INFINITY, f64::max);
        let room = 0.5 * (greatest - least);
        let band = self.curve.iter().flat_map(|point| [point.y, point.y - point.margin, point.y + point.margin]);
        data().chain(band.filter(move |y| (least - room..=greatest + room).contains(y))).filter(|y| y.is_finite())
    }

    fn dots(&self, place: impl Fn(&Observation) -> (f64, f64), zoom: u32) -> Vec<Circle<(f64, f64), u32>> {
        let radius = if self.observations.len() <= CROWD { 3 } else { 1 };
        let mut taken = HashSet::new();
        let places = self.observations.iter().map(place).filter(|place| taken.insert(canvas::cell(*place, 500)));
        places.map(|place| Circle::new(place, radius * zoom, BLUE.mix(0.8).filled())).collect()
    }

    fn draw_fit<'a, B: DrawingBackend + 'a>(
        &self,
        chart: &mut Chart<'a, B>,
        x: &Axis,
        y: &Axis,
        canvas: &Canvas<B>,
    ) -> DrawResult<B> {
        let zoom = canvas.zoom;
        let reach = 22 * zoom as i32;
        let place = |across: f64, up: f64| (x.place(across).clamp(0.0, 1.0), y.place(up).clamp(0.0, 1.0));
        let thinned = |points: &mut dyn Iterator<Item = (f64, f64)>| {
            let mut points: Vec<_> = points.collect();
            points.dedup_by_key(|point| canvas::cell(*point, 800));
            points
        };
        let shade = ORANGE.mix(0.3).filled();
        let line = INK.stroke_width(zoom + zoom / 2);

        let bands =
            self.curve.split(|point| !(point.y + point.margin).is_finite()).filter(|part| part.len() > 1).map(|part| {
                let upper = part.iter().map(|point| place(point.x, point.y + point.margin));
                let lower = part.iter().rev().map(|point| place(point.x, point.y - point.margin));
                Polygon::new(thinned(&mut upper.chain(lower)), shade)
            });
        let bands: Vec<_> = bands.collect();
        if !bands.is_empty() {
            let label = format!("{}% band", (1e6 * self.confidence).round() / 1e4);
            let sample = move |(x, y)| Rectangle::new([(x, y - reach / 4), (x + reach, y + reach / 4)], shade);
            chart.draw_series(bands)?.label(label).legend(sample);
        }
        let bars = self
            .bars()
            .map(|(across, ends)| PathElement::new(ends.map(|up| place(across, up)), BLUE.mix(0.6).stroke_width(zoom)));
        chart.draw_series(bars)?;
        let sample = move |(x, y)| Circle::new((x + reach / 2, y), 3 * zoom, BLUE.filled());
        chart.draw_series(self.dots(|point| place(point.x, point.y), zoom))?.label("data").legend(sample);
        // A thick line with very short segments would have spikes, so each segment is drawn alone.
        let parts = self.curve.split(|point| !point.y.is_finite());
        let parts: Vec<_> = parts.map(|part| thinned(&mut part.iter().map(|point| place(point.x, point.y)))).collect();
        let paths: Vec<_> = match zoom {
            1 => parts.into_iter().map(|part| PathElement::new(part, INK.stroke_width(2))).collect(),
            _ => parts.iter().flat_map(|part| part.windows(2)).map(|pair| PathElement::new(pair, line)).collect(),
        };
        chart.draw_series(paths)?.label("fit").legend(move |(x, y)| PathElement::new([(x, y), (x + reach, y)], line));

        chart
            .configure_series_labels()
            .position(self.emptiest_corner(|point| place(point.x, point.y)))
            .margin(12 * zoom)
            .legend_area_size(30 * zoom)
            .label_font(canvas.label_style())
            .background_style(WHITE.mix(0.85))
            .draw()
    }

    fn emptiest_corner(&self, place: impl Fn(&Observation) -> (f64, f64)) -> SeriesLabelPosition {
        use SeriesLabelPosition::{LowerLeft, LowerRight, UpperLeft, UpperRight};
        let corners = [(UpperRight, 1.0, 1.0), (UpperLeft, 0.0, 1.0), (LowerRight, 1.0, 0.0), (LowerLeft, 0.0, 0.0)];
        let crowd = |(_, across, up): &(_, f64, f64)| {
            let is_near = |(x, y): &(f64, f64)| (x - across).abs() < 0.22 && (y - up).abs() < 0.25;
            self.observations.iter().map(&place).filter(is_near).count()
        };
        corners.into_iter().min_by_key(crowd).map_or(UpperRight, |(corner, ..)| corner)
    }
}
