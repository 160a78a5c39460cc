//! What all figures share: colours, text, and a framed pair of axes.

use super::axis::Axis;
use plotters::coord::Shift;
use plotters::prelude::*;

pub const FONT: &str = "sans-serif";
pub const BLUE: RGBColor = RGBColor(0, 104, 178);
pub const ORANGE: RGBColor = RGBColor(230, 140, 0);
pub const INK: RGBColor = RGBColor(30, 30, 30);
pub const GREY: RGBColor = RGBColor(100, 100, 100);
const GRID: RGBColor = RGBColor(228, 228, 228);

pub const HEADING_HEIGHT: u32 = 66;
pub const TITLE_TOP: u32 = 14;
pub const X_LABELS_HEIGHT: u32 = 50;
/// A generous width for a character of a tick's label.
pub const CHAR_WIDTH: u32 = 9;
pub const MARGIN: u32 = 20;

pub type DrawResult<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;
pub type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<Axis, Axis>>;

pub trait Figure {
    /// The width and the height. Both must be even, because a PNG is drawn large and then halved.
    fn size(&self) -> (u32, u32);
    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B>;
}

/// An area to draw on, with `zoom` pixels for each unit of length.
pub struct Canvas<B: DrawingBackend> {
    pub area: DrawingArea<B, Shift>,
    pub zoom: u32,
}

impl<B: DrawingBackend> Canvas<B> {
    pub fn part(&self, (left, top): (u32, u32), (width, height): (u32, u32)) -> Canvas<B> {
        let zoom = self.zoom;
        Canvas { area: self.area.clone().shrink((left * zoom, top * zoom), (width * zoom, height * zoom)), zoom }
    }

    pub fn label_style(&self) -> TextStyle<'static> {
        self.style(16, INK)
    }

    pub fn style(&self, size: u32, colour: RGBColor) -> TextStyle<'static> {
        (FONT, size * self.zoom).into_font().color(&colour)
    }

    pub fn heading(&self, title: &str, notes: &[String]) -> DrawResult<B> {
        let width = self.area.dim_in_pixel().0 - 2 * MARGIN * self.zoom;
        for (text, style, top) in
            [(title, self.style(23, INK), TITLE_TOP), (&notes.join("; "), self.style(16, GREY), 42)]
        {
            let corner = ((MARGIN * self.zoom) as i32, (top * self.zoom) as i32);
            self.area.draw_text(&self.fitted(text, &style, width), &style, corner)?;
        }
        Ok(())
    }

    /// A frame with a grid. An axis has labels only if it is given a name.
    pub fn chart<'a>(&self, x: (&Axis, Option<&str>), y: (&Axis, Option<&str>)) -> DrawResult<B, Chart<'a, B>> {
        let zoom = self.zoom;
        let mut chart = ChartBuilder::on(&self.area)
            .x_label_area_size(x.1.map_or(0, |_| X_LABELS_HEIGHT * zoom))
            .y_label_area_size(y.1.map_or(0, |_| y_labels_width(y.0) * zoom))
            .build_cartesian_2d(x.0.clone(), y.0.clone())?;
        let height = chart.plotting_area().dim_in_pixel().1;
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(zoom))
            .axis_style(TRANSPARENT)
            .set_all_tick_mark_size(4 * zoom)
            .label_style(self.style(15, GREY))
            .axis_desc_style(self.label_style())
            .x_desc(x.1.unwrap_or_default())
            .y_desc(self.fitted(y.1.unwrap_or_default(), &self.label_style(), height))
            .draw()?;
        chart.plotting_area().draw(&Rectangle::new([(0.0, 0.0), (1.0, 1.0)], GREY.stroke_width(zoom)))?;
        Ok(chart)
    }

    /// A user's text on one line of at most `width` pixels, without the characters that XML forbids.
    pub fn fitted(&self, text: &str, style: &TextStyle, width: u32) -> String {
        const MAX_CHARS: usize = 300;
        let printable = |c: char| match c {
            _ if c.is_whitespace() => ' ',
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
            _ => c,
        };
        let mut line: String = text.chars().take(MAX_CHARS).map(printable).collect();
        // In SVG the viewer chooses the font, which may be wider than the one measured.
        let is_too_wide = |line: &str| style.font.box_size(line).is_ok_and(|size| size.0 > width / 20 * 19);
        if !is_too_wide(&line) {
            return line;
        }
        while line.pop().is_some() && is_too_wide(&format!("{line}…")) {}
        line + "…"
    }
}

pub fn y_labels_width(axis: &Axis) -> u32 {
    36 + CHAR_WIDTH * axis.label_len()
}

/// The cell of a fine grid that a place falls in. A second mark there would add only to the file's size.
pub fn cell((x, y): (f64, f64), cells: u32) -> (u32, u32) {
    ((x * f64::from(cells)) as u32, (y * f64::from(cells)) as u32)
}

/// Writes a number with its noun, as in `1 point` and `2 points`.
pub fn count(n: u64, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

pub fn note_left_out(left_out: usize) -> Option<String> {
    (left_out > 0).then(|| format!("{} with no finite value left out", count(left_out as u64, "point")))
}
