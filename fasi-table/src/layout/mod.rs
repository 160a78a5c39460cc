//! Which records are a table's rows, decided by structure.
//!
//! Records of one width form runs, and text divides those into blocks. One block is chosen, its header is found
//! above it, and rows that summarise others are left out. Whatever else was skipped is reported.

mod blocks;
mod choice;
mod first_row;
mod header;
mod labels;
mod marked;
mod names;
mod runs;
mod shape;
mod skipped;
mod statistics;
mod summaries;
mod words;

pub(crate) use choice::TableLikeness;
pub(crate) use header::Heading;
pub(crate) use words::IsHeader;

use crate::cell::Kind;
use crate::decimal::{self, Decimals};
use crate::error::{Cause, Problem, Warnings};
use crate::grid::Grid;
use crate::limits::MAX_CELLS;
use crate::options::{Header, TableOptions};
use blocks::Block;
use choice::Candidate;
use summaries::Rows;

/// What the caller expects of a table.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    /// Measurements: at least one column holds values.
    Numbers,
    /// A list that somebody typed. A row may stop short, and have any name.
    List,
    /// Every cell may be a word.
    Words(IsHeader<'a>),
    /// A typed list in which every cell may be a word.
    ListOfWords(IsHeader<'a>),
}

pub(crate) struct Layout {
    pub(crate) heading: Heading,
    /// The indices of the records that are rows. There is at least one.
    pub(crate) rows: Vec<u32>,
    /// What most cells of each column hold.
    pub(crate) kinds: Vec<Kind>,
    pub(crate) decimals: Vec<Decimals>,
}

fn rivals(grid: &Grid, form: Form, options: &TableOptions) -> Vec<Candidate> {
    let candidates = match form {
        Form::Words(is_header) | Form::ListOfWords(is_header) => words::candidates(grid, options, is_header),
        Form::Numbers | Form::List => {
            blocks::find(grid, options).into_iter().map(|block| Candidate::of_numbers(grid, block, options)).collect()
        }
    };
    choice::rivals(grid, candidates)
}

/// How much the best block looks like a table, if there is any.
pub(crate) fn likeness(grid: &Grid, form: Form) -> Option<TableLikeness> {
    let of = |rival: &Candidate| match form {
        // A sheet of notes is a column of words.
        Form::Words(_) | Form::ListOfWords(_) if rival.block.shape.width() == 1 => TableLikeness::Settings,
        _ => rival.likeness,
    };
    rivals(grid, form, &TableOptions::default()).iter().map(of).max()
}

impl Layout {
    pub(crate) fn of(
        grid: &Grid,
        form: Form,
        options: &TableOptions,
        warnings: &mut Warnings,
    ) -> Result<Self, Problem> {
        let rivals = rivals(grid, form, options);
        if rivals.is_empty() {
            return Err(match (form, grid.iter().rfind(|record| record.is_content())) {
                (Form::Numbers | Form::List, Some(last)) => Cause::NoNumbers(last.excerpt()).at(last.line()),
                _ => Cause::Empty.into(),
            });
        }
        let chosen = choice::choose(grid, rivals, options, |candidate, rivals| match form {
            Form::Words(_) | Form::ListOfWords(_) => words::check_edges(grid, candidate, rivals, options),
            Form::Numbers | Form::List => choice::check_edges(grid, &candidate.block, rivals, options),
        })?;
        let mut block = marked::settle(grid, chosen.block, warnings)?;
        let heading = match form {
            Form::Words(is_header) | Form::ListOfWords(is_header) => {
                words::heading(grid, &block, chosen.header, options, is_header)?
            }
            Form::Numbers | Form::List => {
                choice::check_other_separators(grid, options)?;
                header::find(grid, &mut block, options, matches!(form, Form::List), warnings)?
            }
        };

        let named = heading.names.iter().flatten().enumerate().filter(|(_, name)| !name.is_empty());
        let filled = block.records(grid).map(|row| row.filled()).max().unwrap_or(0);
        let width = named.last().map_or(0, |(last, _)| last + 1).max(filled);
        if let (Some(Header::Line(line)), Some(names)) = (options.header, &heading.names)
            && names.len() < width
        {
            warnings.add(line, format!("this line names only the first {} of {width} columns", names.len()));
        }
        if width.saturating_mul(block.rows.len()) > MAX_CELLS {
            return Err(Cause::TooMany(MAX_CELLS, "cells").into());
        }
        let decimals = decimal::of_columns(grid, &block.rows, width, options, warnings);
        let marks: Vec<_> = decimals.iter().map(|decimals| decimals.likeliest()).collect();
        let with_summaries = block.rows.len();
        let rows = match form {
            Form::Numbers => Rows::Measurements,
            Form::List | Form::ListOfWords(_) => Rows::Variables,
            Form::Words(_) => Rows::Names,
        };
        let summaries = summaries::remove(grid, &mut block, &marks, rows, warnings)?;
        if block.rows.is_empty() {
            return Err(Cause::Empty.into());
        }
        if block.rows.len() < with_summaries {
            block = Block::new(grid, block.rows);
        }
        skipped::report(grid, &block, &heading, &summaries, options, warnings);

        let mut layout = Self { heading, rows: block.rows, kinds: block.shape.columns, decimals };
        layout.kinds.resize(width, Kind::Empty);
        layout.heading.names.iter_mut().for_each(|names| names.resize(width, String::new()));
        Ok(layout)
    }
}
