//! Files of networks. Each format is read into a [`Draft`], which then gets its costs.

mod draft;
mod edge_list;
mod gml;
mod lookalikes;
mod sndlib;
mod xml;

use crate::Network;
use draft::Draft;
use fasi_core::Error;
use std::fmt;
use std::path::Path;

/// What a link costs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cost {
    /// The great-circle distance between its ends.
    Kilometres,
    /// 1.
    Hops,
    /// Its attribute, or its column, of this name.
    Attribute(String),
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Cost::Kilometres => "km",
            Cost::Hops => "hops",
            Cost::Attribute(name) => name,
        })
    }
}

/// Reads SNDlib (native or XML), GML, GraphML or an edge list. The content says which.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    cost: Option<Cost>,
    is_directed: Option<bool>,
}

impl Reader {
    /// By default the cost is kilometres if every node has coordinates, or else an attribute with a name such as
    /// `weight`, or else hops.
    pub fn cost(self, cost: Cost) -> Reader {
        Reader { cost: Some(cost), ..self }
    }

    /// Makes every link one-way, or two-way, whatever the file says.
    pub fn directed(self, is_directed: bool) -> Reader {
        Reader { is_directed: Some(is_directed), ..self }
    }

    /// Reads a file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Network, Error> {
        let path = path.as_ref();
        self.parse(&path.display().to_string(), &fasi_table::read_text(path).map_err(Error::input)?)
    }

    /// As [`Reader::read`], from the text of a file with this name.
    pub fn parse(&self, file: &str, text: &str) -> Result<Network, Error> {
        let (mut draft, text) = (Draft::new(file), text.trim_start_matches('\u{feff}'));
        let parse = match text {
            _ if text.trim_start().starts_with('<') => xml::parse,
            _ if sndlib::recognises(text) => sndlib::parse,
            _ if gml::recognises(text) => gml::parse,
            _ => edge_list::parse,
        };
        parse(text, &mut draft)?;
        draft.into_network(self)
    }
}
