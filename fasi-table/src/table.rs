//! The table that callers see.

use std::ops::Range;
use std::sync::OnceLock;

use crate::cell::{self, Kind};
use crate::column::{ColumnKind, Epoch, Format};
use crate::content::{Body, Content};
use crate::decimal::Decimals;
use crate::error::{Cause, Error, Problem, Warnings, count, excerpt, line_span};
use crate::grid::{self, Cell, Cells, Grid};
use crate::layout::{Form, Layout};
use crate::options::{DateOrder, Separator, TableOptions};
use crate::workbook;

const MAX_LINES_AROUND: usize = 1000;

/// A table with at least one row and one column. Cells stay text until a column is asked for, so
/// columns of names do no harm.
#[derive(Debug, Clone)]
pub struct Table {
    /// The file's name, and in a workbook the sheet's.
    name: String,
    header: Option<Vec<String>>,
    header_line: Option<usize>,
    /// The names in the other lines of a header that has several.
    aliases: Vec<Vec<String>>,
    cells: Cells,
    rows: Vec<Row>,
    columns: Vec<Column>,
    date_order: Option<DateOrder>,
    may_be_one_column: bool,
    around: Vec<(usize, String)>,
    warnings: Vec<String>,
}

#[derive(Debug, Clone)]
struct Row {
    line: u32,
    cells: Range<u32>,
}

#[derive(Debug, Clone)]
struct Column {
    kind: Kind,
    decimals: Decimals,
    format: OnceLock<Format>,
}

/// One column as numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Numbers {
    /// One value for each row, NaN where the cell is missing.
    pub values: Vec<f64>,
    /// How many cells are missing. [`Table::warnings`] leaves it to the caller to report them.
    pub missing: usize,
    /// How dates, times, percentages or units were converted, for the caller to report.
    pub note: Option<String>,
}

impl Table {
    /// Reads a table that has a column of values.
    ///
    /// # Errors
    /// If the content holds no such table, is past a limit, or leaves it unclear which lines are the rows.
    pub fn of(content: &Content, options: &TableOptions) -> Result<Self, Error> {
        Self::of_form(content, Form::Numbers, options)
    }

    /// Reads a list that somebody typed: a row may stop short, and have any name.
    ///
    /// # Errors
    /// As for [`Table::of`].
    pub fn of_list(content: &Content, options: &TableOptions) -> Result<Self, Error> {
        Self::of_form(content, Form::List, options)
    }

    /// Reads a table whose cells may all be words. `is_header` says whether the first of some lines names the columns.
    ///
    /// # Errors
    /// As for [`Table::of`].
    pub fn of_words(
        content: &Content,
        options: &TableOptions,
        is_header: impl Fn(&[Vec<&str>]) -> bool,
    ) -> Result<Self, Error> {
        Self::of_form(content, Form::Words(&is_header), options)
    }

    /// Reads a typed list whose rows may be all words, and whose cells may hold lists such as `a|b|c`.
    ///
    /// Such rows do not show their separator, so it is the one under which `is_header` accepts some line. If there is no
    /// such line, this gives `None`.
    ///
    /// # Errors
    /// As for [`Table::of`].
    pub fn of_list_under(
        content: &Content,
        options: &TableOptions,
        is_header: impl Fn(&[&str]) -> bool,
    ) -> Option<Result<Self, Error>> {
        let usual = [Separator::Comma, Separator::Semicolon, Separator::Tab, Separator::Spaces].map(Some);
        let is_settled = options.separator.is_some() || matches!(content.body, Body::Binary(_));
        let separators = if is_settled { &[options.separator] } else { &usual[..] };
        separators.iter().find_map(|&separator| {
            let was_seen = std::cell::Cell::new(false);
            let is_first = |lines: &[Vec<&str>]| {
                let is_accepted = is_header(&lines[0]);
                was_seen.set(was_seen.get() || is_accepted);
                is_accepted
            };
            let options = TableOptions { separator, ..options.clone() };
            let read = Self::of_form(content, Form::ListOfWords(&is_first), &options);
            let is_found = match &read {
                Ok(table) => {
                    table.header().is_some_and(|names| is_header(&names.iter().map(String::as_str).collect::<Vec<_>>()))
                }
                Err(_) => was_seen.into_inner(),
            };
            is_found.then_some(read)
        })
    }

    fn of_form(content: &Content, form: Form, options: &TableOptions) -> Result<Self, Error> {
        let file = content.name();
        let mut warnings = Warnings::default();
        let in_file = |problem: Problem| problem.in_file(file);
        let mut may_be_one_column = false;
        let (name, mut grid) = match (&content.body, form) {
            (Body::Binary(bytes), _) => {
                let (sheet, grid) = workbook::read(bytes, form, options).map_err(in_file)?;
                (format!("{file}[{}]", excerpt(&sheet).trim_matches('`')), grid)
            }
            (Body::Text(text), Form::Words(_) | Form::ListOfWords(_)) => {
                (file.to_owned(), grid::of_words(text, options).map_err(in_file)?)
            }
            (Body::Text(text), _) => {
                let split = grid::of_numbers(text, options, &mut warnings).map_err(in_file)?;
                may_be_one_column = split.may_be_one_column;
                (file.to_owned(), split.grid)
            }
        };
        grid.is_padded |=
            matches!(form, Form::List | Form::ListOfWords(_)) && grid.separator != Some(Separator::Spaces);
        let layout = Layout::of(&grid, form, options, &mut warnings).map_err(|problem| problem.in_file(&name))?;
        let warnings = warnings.in_file(&name);
        Ok(Self { may_be_one_column, warnings, date_order: options.date_order, ..Self::assemble(name, grid, layout) })
    }

    fn assemble(name: String, grid: Grid, layout: Layout) -> Self {
        let records = layout.rows.iter().map(|index| grid.get(*index as usize));
        let above = grid.range(0..layout.rows[0] as usize).take(MAX_LINES_AROUND);
        let below = grid.range(layout.rows[layout.rows.len() - 1] as usize + 1..grid.len()).take(MAX_LINES_AROUND);
        let around =
            above.chain(below).filter(|record| Some(record.index) != layout.heading.index && record.filled() > 0);
        let columns = layout.kinds.into_iter().zip(layout.decimals);
        Self {
            name,
            around: around.map(|record| (record.line(), record.text().into_owned())).collect(),
            header: layout.heading.names,
            header_line: layout.heading.index.map(|index| grid.get(index).line()),
            aliases: layout.heading.aliases,
            rows: records.map(|record| Row { line: record.line() as u32, cells: record.cell_range() }).collect(),
            columns: columns.map(|(kind, decimals)| Column { kind, decimals, format: OnceLock::new() }).collect(),
            cells: grid.cells,
            date_order: None,
            may_be_one_column: false,
            warnings: Vec::new(),
        }
    }

    /// One line that says what was read: the file, its lines, the rows and the columns.
    pub fn summary(&self) -> String {
        let header = self.header_line.map_or("no header".to_owned(), |line| format!("the header on line {line}"));
        format!(
            "{}: read {} of {} from {}, with {header}",
            self.name,
            count(self.rows(), "row"),
            count(self.width(), "column"),
            line_span(self.line(0), self.line(self.rows() - 1))
        )
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The number of data rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// One name for each column, if the file has a header. Names may be empty or repeated.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_deref()
    }

    /// What the user should be told about how the file was read, each as `file:line: message`.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number and text of the first titles, comments and notes above the rows and below them.
    pub fn text_around(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.around.iter().map(|(line, text)| (*line, text.as_str()))
    }

    /// The line of the file, from 1, on which a row, from 0, starts.
    ///
    /// # Panics
    /// If `row` is not less than [`Table::rows`].
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line as usize
    }

    /// The index, from 0, of the column with this name or this number from 1. `#2` is the second
    /// column even if another is named `2`. A name in another case counts if none is exact.
    ///
    /// # Errors
    /// If no column matches, or several do.
    pub fn column(&self, selector: &str) -> Result<usize, Error> {
        let selector = selector.trim();
        let position = |text: &str| text.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < self.width());
        if let Some(index) = selector.strip_prefix('#').and_then(position) {
            return Ok(index);
        }
        let mut matches = position(selector).into_iter().chain(self.columns_named(selector));
        let first = matches.next().ok_or_else(|| self.no_such_column(excerpt(selector)))?;
        match matches.find(|&other| other != first) {
            None => Ok(first),
            Some(second) => {
                Err(Cause::AmbiguousColumn { selector: excerpt(selector), first: first + 1, second: second + 1 }
                    .in_file(&self.name))
            }
        }
    }

    /// Whether any column has this name, in any case.
    pub fn has_column_named(&self, name: &str) -> bool {
        !self.columns_named(name.trim()).is_empty()
    }

    fn columns_named(&self, wanted: &str) -> Vec<usize> {
        let folded = |name: &str| name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let wanted_folded = folded(wanted);
        let tests: [&dyn Fn(&str) -> bool; 2] = [&|name| name == wanted, &|name| folded(name) == wanted_folded];
        let aliases = self.aliases.iter().filter(|_| wanted.parse::<usize>().is_err());
        let searches = self.header.iter().chain(aliases).flat_map(|names| tests.map(|test| (names, test)));
        let mut found = searches.map(|(names, test)| {
            let columns = (0..names.len().min(self.width())).filter(|column| !names[*column].is_empty());
            columns.filter(|column| test(&names[*column])).collect::<Vec<_>>()
        });
        found.find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// What most cells of a column hold. It panics if there is no such column.
    pub fn kind(&self, column: usize) -> ColumnKind {
        match self.format(column) {
            Format::Dates { .. } => ColumnKind::Date,
            Format::Times { .. } => ColumnKind::Time,
            _ if self.columns[column].kind == Kind::Word => ColumnKind::Text,
            _ => ColumnKind::Number,
        }
    }

    /// The unit, currency or percent sign of a column's numbers. It panics if there is no such column.
    pub fn unit(&self, column: usize) -> Option<&str> {
        if let Format::Unit(unit) = self.format(column) { Some(unit) } else { None }
    }

    /// Whether the first column only names the rows, as in a matrix with labels or a table from pandas.
    pub fn has_row_labels(&self) -> bool {
        let labels = || (0..self.rows()).map(|row| self.text(row, 0));
        let counts_from = |first: usize| labels().zip(first..).all(|(label, number)| label.parse() == Ok(number));
        let is_index = |names: &[String]| {
            (names[0].is_empty() && (counts_from(0) || counts_from(1))) || (self.rows() > 1 && labels().eq(&names[1..]))
        };
        self.width() > 1 && (self.columns[0].kind == Kind::Word || self.header().is_some_and(is_index))
    }

    /// Refuses a table of rows such as `1,5`, in which nothing says whether the comma is a decimal mark.
    ///
    /// A caller that uses the second column need not ask, since its user knows that there is one.
    pub fn check_not_one_column(&self) -> Result<(), Error> {
        if !self.may_be_one_column || self.width() < 2 {
            return Ok(());
        }
        let text = excerpt(&format!("{},{}", self.text(0, 0), self.text(0, 1)));
        Err(Cause::CommaOrColumns(text).at(self.line(0)).in_file(&self.name))
    }

    /// The values of a column, given by its index from 0. Dates and times count from the first.
    ///
    /// # Errors
    /// If there is no such column, or a cell is neither missing nor clearly one value of the column's kind.
    pub fn numbers(&self, column: usize) -> Result<Numbers, Error> {
        self.numbers_in(column, 0..self.rows())
    }

    /// As [`Table::numbers`], for some of the rows. It panics if there is no such row.
    pub fn numbers_in(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<Numbers, Error> {
        self.convert(column, rows, Epoch::FirstRow)
    }

    /// As [`Table::numbers_in`], with dates as days since 1970 and times as seconds since midnight, so that files agree.
    pub fn absolute_numbers_in(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<Numbers, Error> {
        self.convert(column, rows, Epoch::Fixed)
    }

    fn convert(&self, column: usize, rows: impl Iterator<Item = usize>, epoch: Epoch) -> Result<Numbers, Error> {
        if column >= self.width() {
            return Err(self.no_such_column(column.saturating_add(1).to_string()));
        }
        let format = self.format(column);
        let mut first = None;
        let mut read = Vec::with_capacity(rows.size_hint().0);
        for row in rows {
            let cell = self.cell(row, column);
            let value = format.read(cell, self.columns[column].decimals).map_err(|fault| {
                let cause = Cause::Cell { text: excerpt(cell.text), column: self.label(column), fault };
                cause.at(self.line(row)).in_file(&self.name)
            })?;
            first = first.or((!value.1.is_nan()).then_some(cell.text));
            read.push(value);
        }
        let (values, note) = format.convert(read, epoch, first.unwrap_or_default());
        Ok(Numbers {
            missing: values.iter().filter(|value| value.is_nan()).count(),
            note: note.map(|note| format!("{}: column {} holds {note}", self.name, self.label(column))),
            values,
        })
    }

    fn format(&self, column: usize) -> &Format {
        let Column { kind, format, .. } = &self.columns[column];
        format.get_or_init(|| Format::of(*kind, (0..self.rows()).map(|row| self.cell(row, column)), self.date_order))
    }

    fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        assert!(column < self.width());
        self.cells.get(&self.rows[row].cells, column)
    }

    /// A cell as it is written, less its quotes. It panics if there is no such cell.
    pub fn text(&self, row: usize, column: usize) -> &str {
        self.cell(row, column).text
    }

    /// Whether a cell is empty, or says that it has no value. It panics if there is no such cell.
    pub fn is_missing(&self, row: usize, column: usize) -> bool {
        cell::is_missing(self.text(row, column))
    }

    /// Whether a cell is a number, with or without a unit, or a date or a time. It panics if there is no such cell.
    pub fn is_number(&self, row: usize, column: usize) -> bool {
        let cell = self.cell(row, column);
        cell.kind.is_value() || (cell.kind == Kind::Neutral && cell::number::is_number(cell.text))
    }

    /// The column's number, and its name if it has one.
    fn label(&self, column: usize) -> String {
        match self.header().map(|names| &names[column]) {
            Some(name) if !name.is_empty() => format!("{} ({})", column + 1, excerpt(name)),
            _ => (column + 1).to_string(),
        }
    }

    fn no_such_column(&self, selector: String) -> Error {
        const MAX_LISTED: usize = 50;
        let width = self.width();
        let columns = if self.header.is_some() {
            let mut labels: Vec<_> = (0..width.min(MAX_LISTED)).map(|column| self.label(column)).collect();
            if width > MAX_LISTED {
                labels.push(format!("and {} more", width - MAX_LISTED));
            }
            format!("the columns are {}", labels.join(", "))
        } else {
            let table = format!("the table from line {} has {} and no header", self.line(0), count(width, "column"));
            format!("{table}, so give a number from 1 to {width}, or the line of the names with --header-line")
        };
        Cause::NoSuchColumn { selector, columns }.in_file(&self.name)
    }
}
