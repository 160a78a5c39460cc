//! A Pareto front, as a scatter for each pair of objectives.

use super::axis::Axis;
use super::canvas::{self, BLUE, CHAR_WIDTH, Canvas, DrawResult, Figure, HEADING_HEIGHT, X_LABELS_HEIGHT};
use plotters::prelude::*;
use std::collections::HashSet;

/// Only this many objectives are drawn, because more would make the panels too small to read.
const MAX_OBJECTIVES: usize = 6;
const GAP: u32 = 16;

pub struct Front<'a> {
    pub title: &'a str,
    pub names: &'a [&'a str],
    pub points: &'a [Vec<f64>],
}

impl Front<'_> {
    fn objectives(&self) -> usize {
        self.points.iter().map(Vec::len).max().unwrap_or(0)
    }

    fn shown(&self) -> usize {
        self.objectives().clamp(2, MAX_OBJECTIVES)
    }

    fn notes(&self, drawn: usize) -> Vec<String> {
        let shown = self.shown();
        let objectives = self.objectives();
        let cut = (objectives > shown).then(|| format!("the first {shown} of {objectives} objectives"));
        let left_out = canvas::note_left_out(self.points.len() - drawn);
        [canvas::count(drawn as u64, "point")].into_iter().chain(cut).chain(left_out).collect()
    }
}

impl Figure for Front<'_> {
    fn size(&self) -> (u32, u32) {
        let panels = self.shown() as u32 - 1;
        (620 + 160 * panels, 480 + 140 * panels)
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        let shown = self.shown();
        let points = self.points.iter().filter_map(|point| point.get(..shown));
        let points: Vec<_> = points.filter(|point| point.iter().all(|value| value.is_finite())).collect();
        canvas.heading(self.title, &self.notes(points.len()))?;

        let (max_ticks, radius) = if shown == 2 { (10, 4) } else { (6, 3) };
        let axis = |objective: usize| Axis::linear(points.iter().map(|point| point[objective]), max_ticks);
        let axes: Vec<Axis> = (0..shown).map(axis).collect();
        let left = GAP + axes[1..].iter().map(canvas::y_labels_width).max().unwrap_or(0);
        let panels = shown as u32 - 1;
        let pitch_x = (self.size().0 - left - GAP) / panels;
        let pitch_y = (self.size().1 - HEADING_HEIGHT - X_LABELS_HEIGHT) / panels;
        let name = |objective: usize| {
            self.names.get(objective).map_or_else(|| format!("objective {}", objective + 1), |name| (*name).to_owned())
        };

        // The panels form a lower triangle, in which each column and each row shares an axis.
        for (across, up) in (1..shown).flat_map(|up| (0..up).map(move |across| (across, up))) {
            let x = axes[across].clone().thinned(pitch_x / CHAR_WIDTH);
            let y = &axes[up];
            let x_name = (up == shown - 1).then(|| name(across));
            let y_name = (across == 0).then(|| name(up));
            let beside = y_name.as_ref().map_or(0, |_| canvas::y_labels_width(y));
            let below = x_name.as_ref().map_or(0, |_| X_LABELS_HEIGHT);
            let corner = (left + across as u32 * pitch_x - beside, HEADING_HEIGHT + (up as u32 - 1) * pitch_y);
            let panel = canvas.part(corner, (pitch_x - GAP + beside, pitch_y - GAP + below));

            let mut taken = HashSet::new();
            let places = points.iter().map(|point| (x.place(point[across]), y.place(point[up])));
            let dots = places
                .filter(|&place| taken.insert(canvas::cell(place, pitch_x / radius)))
                .map(|place| Circle::new(place, radius * canvas.zoom, BLUE.mix(0.75).filled()));
            panel.chart((&x, x_name.as_deref()), (y, y_name.as_deref()))?.draw_series(dots)?;
        }
        Ok(())
    }
}
