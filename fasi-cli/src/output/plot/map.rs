//! Places, the links between them, and a route through some of them.

use super::canvas::{BLUE, Canvas, DrawResult, Figure, GREY, HEADING_HEIGHT, MARGIN, ORANGE};
use plotters::prelude::*;

const SIZE: (u32, u32) = (1000, 860);
const LINK: RGBColor = RGBColor(200, 200, 200);
const NAME_WIDTH: u32 = 110;
/// With more places than these, the names would hide each other and the dots would hide the route, so they are left
/// out.
const MOST_NAMES: usize = 100;
const MOST_DOTS: usize = 5000;

pub struct Map<'a> {
    pub title: &'a str,
    pub notes: Vec<String>,
    /// The x and y of each place. Both are drawn to the same scale.
    pub places: &'a [[f64; 2]],
    /// A name for each place. It is empty if the places have no names.
    pub names: Vec<String>,
    pub links: Vec<[usize; 2]>,
    /// The places on the route, in order. The first and the last are marked.
    pub route: &'a [usize],
}

impl Map<'_> {
    fn pixels(&self, zoom: u32) -> Vec<(i32, i32)> {
        let ends = [0, 1].map(|axis| {
            let along = self.places.iter().map(|place| place[axis]);
            along.fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)))
        });
        let room = [SIZE.0 - 2 * MARGIN - NAME_WIDTH, SIZE.1 - HEADING_HEIGHT - 2 * MARGIN].map(f64::from);
        let span = |axis: usize| (ends[axis].1 - ends[axis].0).max(1e-300) / room[axis];
        let offset =
            |place: &[f64; 2], axis: usize| (place[axis] - ends[axis].0.midpoint(ends[axis].1)) / span(0).max(span(1));
        let pixel = |corner: u32, along: f64| ((f64::from(corner) + along) * f64::from(zoom)).round() as i32;
        let of_place = |place| {
            (
                pixel(MARGIN, room[0] / 2.0 + offset(place, 0)),
                pixel(HEADING_HEIGHT + MARGIN, room[1] / 2.0 - offset(place, 1)),
            )
        };
        self.places.iter().map(of_place).collect()
    }
}

impl Figure for Map<'_> {
    fn size(&self) -> (u32, u32) {
        SIZE
    }

    fn draw<B: DrawingBackend>(&self, canvas: &Canvas<B>) -> DrawResult<B> {
        canvas.heading(self.title, &self.notes)?;
        let Canvas { area, zoom } = canvas;
        let pixels = self.pixels(canvas.zoom);
        let count = self.places.len();
        let (width, radius) = if count <= MOST_NAMES { (3, 4) } else { (1, 2) };
        let line =
            |ends: &[usize], style: ShapeStyle| area.draw(&PathElement::new([pixels[ends[0]], pixels[ends[1]]], style));
        self.links.iter().try_for_each(|ends| line(ends, LINK.stroke_width(*zoom)))?;
        self.route.windows(2).try_for_each(|ends| line(ends, BLUE.stroke_width(width * zoom)))?;
        for pixel in pixels.iter().filter(|_| count <= MOST_DOTS) {
            area.draw(&Circle::new(*pixel, radius * zoom, GREY.filled()))?;
        }
        for end in self.route.first().into_iter().chain(self.route.last()) {
            area.draw(&Circle::new(pixels[*end], (radius + 3) * zoom, ORANGE.filled()))?;
        }
        let style = canvas.style(13, GREY);
        let gap = (7 * zoom) as i32;
        for (name, (x, y)) in self.names.iter().zip(&pixels).filter(|_| count <= MOST_NAMES) {
            area.draw_text(&canvas.fitted(name, &style, NAME_WIDTH * zoom), &style, (x + gap, y - 2 * gap))?;
        }
        Ok(())
    }
}
