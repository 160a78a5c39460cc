//! Knows an earlier plot from a user's own drawing or photo.

use super::canvas::{HEADING_HEIGHT, INK, MARGIN, TITLE_TOP};
use fasi_core::output::Kind;
use std::io::Cursor;

/// The text chunk that says who wrote a PNG.
pub const SOFTWARE: [&str; 2] = ["Software", "FASI"];
/// The sizes of the PNG plots of FASI 0.1, which have no such chunk.
const UNSIGNED_SIZES: [(u32, u32); 7] =
    [(1350, 840), (1500, 1290), (1170, 930), (1410, 1140), (1650, 1350), (1890, 1560), (2130, 1770)];

pub fn kind() -> Kind {
    Kind::new("a plot", |head| is_svg_plot(head) || is_png_plot(head).unwrap_or(false))
}

/// Every figure begins with a background and a title. An editor that saves the file lays it out anew.
fn is_svg_plot(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let title = format!("<text x=\"{MARGIN}\" y=\"{TITLE_TOP}\" dy=");
    let mut lines = text.lines();
    ["<svg width=", "<rect x=\"0\" y=\"0\" ", &title]
        .iter()
        .all(|start| lines.next().is_some_and(|line| line.starts_with(start)))
}

fn is_png_plot(head: &[u8]) -> Result<bool, png::DecodingError> {
    let mut reader = png::Decoder::new(Cursor::new(head)).read_info()?;
    let info = reader.info();
    if info.uncompressed_latin1_text.iter().any(|chunk| [&*chunk.keyword, &*chunk.text] == SOFTWARE) {
        return Ok(true);
    }
    if !UNSIGNED_SIZES.contains(&info.size()) || info.color_type != png::ColorType::Rgb {
        return Ok(false);
    }
    // Such a plot begins with a white margin, and then a title whose darkest pixels have the colour of our text, give
    // or take rounding.
    let mut darkest_in = |rows: u32| -> Result<u8, png::DecodingError> {
        let mut darkest = u8::MAX;
        for _ in 0..rows {
            darkest =
                reader.next_row()?.iter().flat_map(|row| row.data()).fold(darkest, |least, byte| least.min(*byte));
        }
        Ok(darkest)
    };
    Ok(darkest_in(TITLE_TOP)? == u8::MAX && darkest_in(HEADING_HEIGHT - TITLE_TOP)?.abs_diff(INK.0) <= 2)
}
