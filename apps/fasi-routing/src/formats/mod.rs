//! Files of networks. Each format is read into a [`Draft`], and the same rules then give its links a cost and a direction.

mod column;
mod cost;
mod dimacs;
mod direction;
mod draft;
mod edge_list;
mod gml;
mod graphml;
mod lookalikes;
mod matrix_market;
mod pajek;
mod sndlib;
mod tntp;
mod words;
mod xml;

use crate::{Cost, Network};
use draft::Draft;
use fasi_core::Error;
use fasi_table::{Content, TableOptions};
use std::path::Path;

/// Reads SNDlib (native or XML), GML, GraphML, Pajek, DIMACS, TNTP, Matrix Market, or an edge list in a text file or a
/// workbook. The content says which.
///
/// Where a file leaves a doubt, the error names the flag of `fasi route` that settles it. Each method here has its
/// flag's name.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    cost: Option<Cost>,
    is_directed: Option<bool>,
    ends: Option<[String; 2]>,
    table: TableOptions,
}

impl Reader {
    /// By default the cost is the number that the links carry, or else kilometres if every node has coordinates, or
    /// else hops.
    pub fn cost(self, cost: Cost) -> Reader {
        Reader { cost: Some(cost), ..self }
    }

    /// Makes every link one-way, or two-way, whatever the file says.
    pub fn directed(self, is_directed: bool) -> Reader {
        Reader { is_directed: Some(is_directed), ..self }
    }

    /// Says which columns of an edge list hold the ends of its links, by name or by number from 1.
    pub fn ends(self, from: impl Into<String>, to: impl Into<String>) -> Reader {
        Reader { ends: Some([from.into(), to.into()]), ..self }
    }

    /// Says how to read the table of an edge list.
    pub fn table(self, table: TableOptions) -> Reader {
        Reader { table, ..self }
    }

    /// Reads a file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Network, Error> {
        self.network_in(&Content::read(path.as_ref()).map_err(Error::input)?)
    }

    /// As [`Reader::read`], from the text of a file with this name.
    pub fn parse(&self, file: &str, text: &str) -> Result<Network, Error> {
        self.network_in(&Content::of_text(file, text.trim_start_matches('\u{feff}')).map_err(Error::input)?)
    }

    fn network_in(&self, content: &Content) -> Result<Network, Error> {
        let mut draft = Draft::new(content.name());
        match content.text().and_then(|text| Some((text, parser_of(text)?))) {
            Some((text, parse)) => {
                parse(text, &mut draft)?;
                if self.ends.is_some() || self.table != TableOptions::default() {
                    let cause = format!("this is {}; --ends and the flags for tables are for edge lists", draft.format);
                    return Err(draft.error_in_file(cause));
                }
            }
            None => edge_list::parse(content, &self.table, self.ends.as_ref(), &mut draft)?,
        }
        draft.into_network(self.cost.as_ref(), self.is_directed)
    }
}

type Parser = fn(&str, &mut Draft<'_>) -> Result<(), Error>;

/// An edge list is whatever has the marks of no other format.
fn parser_of(text: &str) -> Option<Parser> {
    Some(match text {
        _ if tntp::recognises(text) => tntp::parse,
        _ if xml::recognises(text) => xml::parse,
        _ if matrix_market::recognises(text) => matrix_market::parse,
        _ if pajek::recognises(text) => pajek::parse,
        _ if dimacs::recognises(text) => dimacs::parse,
        _ if sndlib::recognises(text) => sndlib::parse,
        _ if gml::recognises(text) => gml::parse,
        _ => return None,
    })
}
