//! Turns a figure into the bytes of a file.

use super::canvas::{Canvas, FONT, Figure};
use super::recognise::SOFTWARE;
use plotters::prelude::*;
use plotters::style::register_font;
use std::error::Error;

/// Pixels drawn for each unit of a figure. Squares of four are then averaged, since plotters
/// does not smooth thick lines.
const ZOOM: u32 = 3;

pub fn svg(figure: &impl Figure) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut text = String::new();
    draw(figure, SVGBackend::with_string(&mut text, figure.size()), 1)?;
    Ok(text.into_bytes())
}

pub fn png(figure: &impl Figure) -> Result<Vec<u8>, Box<dyn Error>> {
    let width = figure.size().0 * ZOOM;
    let height = figure.size().1 * ZOOM;
    let mut pixels = vec![0; 3 * width as usize * height as usize];
    draw(figure, BitMapBackend::with_buffer(&mut pixels, (width, height)), ZOOM)?;

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width / 2, height / 2);
    encoder.set_color(png::ColorType::Rgb);
    let [keyword, text] = SOFTWARE.map(String::from);
    encoder.add_text_chunk(keyword, text)?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&halved(&pixels, 3 * width as usize))?;
    writer.finish()?;
    Ok(bytes)
}

fn draw<B: DrawingBackend>(figure: &impl Figure, backend: B, zoom: u32) -> Result<(), Box<dyn Error>> {
    register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).map_err(|_| "the built-in font is damaged")?;
    let canvas = Canvas { area: backend.into_drawing_area(), zoom };
    let drawn = canvas.area.fill(&WHITE).and_then(|()| figure.draw(&canvas)).and_then(|()| canvas.area.present());
    Ok(drawn.map_err(|error| error.to_string())?)
}

fn halved(pixels: &[u8], row_bytes: usize) -> Vec<u8> {
    let mut halved = Vec::with_capacity(pixels.len() / 4);
    for rows in pixels.chunks_exact(2 * row_bytes) {
        let (upper, lower) = rows.split_at(row_bytes);
        for (above, below) in upper.chunks_exact(6).zip(lower.chunks_exact(6)) {
            for colour in 0..3 {
                let sum = |pair: &[u8]| u16::from(pair[colour]) + u16::from(pair[colour + 3]);
                halved.push(((sum(above) + sum(below)) / 4) as u8);
            }
        }
    }
    halved
}
