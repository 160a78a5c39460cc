//! Known tables, written in seeded random layouts. Each is read exactly or refused with its cause.

use crate::{options, try_read};
use fasi_table::Error;
use fastrand::Rng;

const CASES: u64 = 4000;

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A word of no language, so that no list of words can help.
fn word(rng: &mut Rng) -> String {
    let syllable =
        |_| format!("{}{}", pick(rng, &['b', 'k', 'l', 'p', 'r', 'v', 'z']), pick(rng, &['a', 'e', 'i', 'o', 'u']));
    let word: String = (0..4).map(syllable).collect();
    word[..1].to_uppercase() + &word[1..rng.usize(4..=8)]
}

/// What all the blocks of a file share.
struct Style {
    separator: &'static str,
    has_decimal_comma: bool,
    /// Whether every line has all its separators, as a spreadsheet writes them.
    is_padded: bool,
    has_labels: bool,
    has_header: bool,
    columns: usize,
    decimals: usize,
}

impl Style {
    fn random(rng: &mut Rng) -> Self {
        let separator = pick(rng, &[",", ", ", ";", "\t", "|", " ", "   "]);
        Self {
            separator,
            has_decimal_comma: rng.u8(..3) == 0,
            is_padded: rng.u8(..3) == 0 && !separator.starts_with(' '),
            has_labels: rng.bool(),
            has_header: rng.u8(..4) > 0,
            columns: rng.usize(2..6),
            decimals: rng.usize(..5),
        }
    }

    fn number(&self, value: f64, decimals: usize) -> String {
        let text = format!("{value:.decimals$}");
        match (self.has_decimal_comma && decimals > 0, self.separator.starts_with(',')) {
            (false, _) => text,
            (true, false) => text.replace('.', ","),
            (true, true) => format!("\"{}\"", text.replace('.', ",")),
        }
    }

    fn line(&self, mut cells: Vec<String>) -> String {
        if self.is_padded {
            cells.resize(cells.len().max(self.columns + usize::from(self.has_labels)), String::new());
        }
        cells.join(self.separator)
    }

    fn text(&self, rng: &mut Rng) -> String {
        let a = word(rng);
        let b = word(rng);
        self.line(match rng.u8(..7) {
            0 => vec![a],
            1 => vec![format!("{a} {} {}", b.to_lowercase(), word(rng).to_lowercase())],
            2 => vec![format!("{a}: {}", rng.u32(..5000))],
            3 => vec![format!("{a}:"), self.number(rng.f64() * 50.0, 2)],
            4 => vec![format!("<<<{a} {b}>>>")],
            5 => vec![format!("# {a} {}", rng.u8(..))],
            _ => vec![format!("{a}={}", rng.u8(..))],
        })
    }

    fn summary(&self, rng: &mut Rng, columns: &[Vec<f64>], is_mean: bool) -> String {
        let known = if is_mean { ["Mean", "Average"] } else { ["Total", "Subtotal"] };
        let label = if rng.bool() { pick(rng, &known).to_owned() } else { word(rng) };
        let figure = |column: &Vec<f64>| match column.iter().sum::<f64>() {
            sum if is_mean => self.number(sum / column.len() as f64, self.decimals + 2),
            sum => self.number(sum, self.decimals),
        };
        // Without a column of labels, the label takes the first column's place.
        self.line([label].into_iter().chain(columns.iter().skip(usize::from(!self.has_labels)).map(figure)).collect())
    }

    /// The lines of a block, and its columns of numbers.
    fn block(&self, rng: &mut Rng) -> (Vec<String>, Vec<Vec<f64>>) {
        let rows = rng.usize(4..14);
        let scale = 10f64.powi(self.decimals as i32);
        let mut draw = |column: usize, row: usize| match column {
            0 => (scale * 7.25 * (row + 1) as f64).round() / scale,
            _ => (scale * (rng.f64() * 2000.0 - 200.0)).round() / scale + 0.0,
        };
        let columns: Vec<Vec<f64>> =
            (0..self.columns).map(|column| (0..rows).map(|row| draw(column, row)).collect()).collect();
        let label = |text: &str| self.has_labels.then(|| text.to_owned()).into_iter();

        let mut lines = Vec::new();
        if self.has_header {
            lines.push(self.line(label("name").chain((0..self.columns).map(|column| format!("c{column}"))).collect()));
            if rng.u8(..3) == 0 {
                let unit = |column| {
                    pick(rng, &["s", "[mm]", "kg/m3", "furlongs", "1"][..if column == 0 { 4 } else { 5 }]).to_owned()
                };
                lines.push(self.line(label("-").chain((0..self.columns).map(unit)).collect()));
            }
        }
        let prefix = pick(rng, &["S", "#", "run-"]);
        let subtotal_after = (rng.u8(..5) == 0).then(|| rng.usize(2..rows - 1));
        for row in 0..rows {
            let numbers = columns.iter().map(|column| self.number(column[row], self.decimals));
            lines.push(self.line(label(&format!("{prefix}{}", row + 1)).chain(numbers).collect()));
            if subtotal_after == Some(row) {
                let part: Vec<Vec<f64>> = columns.iter().map(|column| column[..=row].to_vec()).collect();
                lines.push(self.summary(rng, &part, false));
            }
        }
        for is_mean in [false, true] {
            if rng.u8(..5) == 0 {
                lines.extend(rng.bool().then(|| self.line(Vec::new())));
                lines.push(self.summary(rng, &columns, is_mean));
            }
        }
        (lines, columns)
    }
}

struct Written {
    text: String,
    has_labels: bool,
    /// The columns of numbers of each block.
    blocks: Vec<Vec<Vec<f64>>>,
}

fn write(seed: u64) -> Written {
    let rng = &mut Rng::with_seed(seed);
    let style = Style::random(rng);
    let mut lines = Vec::new();
    let mut blocks = Vec::new();
    for block in 0..pick(rng, &[1, 1, 1, 2, 3]) {
        // Without a header, only a title can part two blocks.
        lines.extend((block > 0 && !style.has_header).then(|| style.line(vec![word(rng)])));
        (0..rng.usize(..4)).for_each(|_| lines.push(style.text(rng)));
        lines.extend(rng.bool().then(|| style.line(Vec::new())));
        let (own, columns) = style.block(rng);
        lines.extend(own);
        blocks.push(columns);
    }
    lines.extend(rng.bool().then(|| style.line(Vec::new())));
    (0..rng.usize(..3)).for_each(|_| lines.push(style.text(rng)));
    Written { text: lines.join(pick(rng, &["\n", "\r\n"])), has_labels: style.has_labels, blocks }
}

fn read(written: &Written, block: Option<usize>) -> Result<Vec<Result<Vec<f64>, Error>>, Error> {
    let table = try_read(&written.text, &block.map_or(options(), |block| options().block(block)))?;
    table.check_not_one_column()?;
    Ok((usize::from(written.has_labels)..table.width()).map(|column| Ok(table.numbers(column)?.values)).collect())
}

#[test]
fn no_layout_is_misread() {
    let mut faults = Vec::new();
    let mut tables = 0;
    let mut read_exactly = 0;
    for seed in 0..CASES {
        let written = write(seed);
        let mut fault = |what: String| faults.push(format!("seed {seed}: {what}\n{}\n", written.text));
        let is_several = written.blocks.len() > 1;
        if is_several && read(&written, None).is_ok_and(|columns| columns.iter().any(Result::is_ok)) {
            fault("several blocks were read as one".to_owned());
        }
        for (number, expected) in (1..).zip(&written.blocks) {
            tables += 1;
            let columns = read(&written, is_several.then_some(number)).unwrap_or_else(|error| vec![Err(error)]);
            read_exactly += usize::from(columns.len() == expected.len() && columns.iter().all(Result::is_ok));
            for (column, found) in columns.iter().enumerate() {
                match found {
                    Ok(values) if expected.get(column) != Some(values) => fault(format!("block {number}: {values:?}")),
                    Err(error) if !error.to_string().contains(" --") => fault(format!("no flag is named: {error}")),

                    Ok(_) | Err(_) => continue,
                }
                break;
            }
        }
    }
    faults.sort_by_key(String::len);
    println!("{read_exactly} of {tables} tables were read, and the rest were refused");
    assert!(faults.is_empty(), "{} faults, such as\n{}", faults.len(), faults[..faults.len().min(3)].join("\n"));
    // Refusing everything would be no use.
    assert!(10 * read_exactly > 7 * tables, "{read_exactly} of {tables}");
}
