//! What people type in a short list of variables, and would be a fault in a table of data.

const SEPARATORS: [u8; 3] = *b",;\t";

fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start().first(), Some(b'#' | b'%'))
}

fn cells(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    line.split(move |byte| {
        is_quoted ^= *byte == b'"';
        *byte == separator && !is_quoted
    })
}

/// The text with empty cells added to rows that have a name and bounds, but stop short of the first.
pub fn padded(text: &[u8]) -> Vec<u8> {
    let lines = || text.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let widths = |separator| lines().filter(|line| !is_comment(line)).map(move |line| cells(line, separator).count());
    let separator = SEPARATORS
        .into_iter()
        .max_by_key(|separator| widths(*separator).filter(|width| *width >= 3).count())
        .unwrap_or(b',');
    let header = widths(separator).find(|width| *width >= 3).unwrap_or(0);
    let pad = |line: &[u8]| {
        let width = cells(line, separator).count();
        [line, &vec![separator; if width >= 3 { header.saturating_sub(width).min(8) } else { 0 }], b"\n"].concat()
    };
    lines().flat_map(pad).collect()
}

/// The numbers of the lines that are skipped as comments but read like variables, as `% solids,0,100` does.
pub fn doubtful_comments(text: &[u8]) -> impl Iterator<Item = usize> {
    let is_number = |cell: &&[u8]| String::from_utf8_lossy(cell).trim().replace(',', ".").parse::<f64>().is_ok();
    let has_bounds =
        move |line: &[u8]| SEPARATORS.iter().any(|separator| cells(line, *separator).filter(is_number).count() >= 2);
    (1..)
        .zip(text.split(|byte| *byte == b'\n'))
        .filter(move |(_, line)| is_comment(line) && has_bounds(line))
        .map(|(number, _)| number)
}
