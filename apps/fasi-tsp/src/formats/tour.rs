//! TSPLIB's tour files.

use super::scanner::Scanner;
use crate::{Instance, Label};
use fasi_core::Error;
use fasi_core::platform::require;
use std::collections::HashMap;
use std::path::Path;

impl Instance {
    /// The cities' labels, unless one of them cannot stand in a tour file. They are then counted from 1.
    fn node_numbers(&self) -> Vec<i64> {
        let number = |label: &Label| if let Label::Number(number @ 0..) = label { Some(*number) } else { None };
        self.labels.iter().map(number).collect::<Option<_>>().unwrap_or_else(|| (1..=self.cities() as i64).collect())
    }

    /// The text of a TSPLIB tour file. Cities that have names are counted from 1.
    ///
    /// # Errors
    ///
    /// Unless `order` has each city once.
    pub fn tour_file(&self, order: &[usize]) -> Result<String, Error> {
        let mut sorted = order.to_vec();
        sorted.sort_unstable();
        require!(sorted.into_iter().eq(0..self.cities()), "a tour must have each of the {} cities once", self.cities());
        let numbers = self.node_numbers();
        let name = self.name.replace(char::is_control, " ");
        let nodes: String = order.iter().map(|city| format!("{}\n", numbers[*city])).collect();
        Ok(format!(
            "NAME : {name}.tour\nCOMMENT : Length = {}\nTYPE : TOUR\nDIMENSION : {}\nTOUR_SECTION\n{nodes}-1\nEOF\n",
            self.length(order),
            order.len()
        ))
    }

    /// Reads the first tour of a TSPLIB tour file, which must visit each of these cities once.
    pub fn read_tour(&self, path: impl AsRef<Path>) -> Result<Vec<usize>, Error> {
        let file = path.as_ref().display().to_string();
        let text = fasi_table::read_text(path.as_ref()).map_err(Error::input)?;
        let mut scanner = Scanner::new(&file, &text);
        require!(text.to_ascii_uppercase().contains("TOUR_SECTION"), "{file} is not a tour: it has no TOUR_SECTION");
        while scanner.keyword()?.is_some_and(|keyword| keyword != "TOUR_SECTION") {
            scanner.rest_of_line();
        }
        let nodes = scanner.nodes()?;
        let numbers = self.node_numbers();
        let mut unvisited: HashMap<i64, usize> = numbers.iter().copied().zip(0..).collect();
        let visit = |(node, line): (i64, usize)| {
            let cause = || {
                format!(
                    "node {node} {}",
                    if numbers.contains(&node) { "is visited twice" } else { "is not in the instance" }
                )
            };
            unvisited.remove(&node).ok_or_else(|| scanner.error_at(line, cause()))
        };
        let order = nodes.into_iter().map(visit).collect::<Result<Vec<_>, _>>()?;
        match unvisited.keys().min() {
            Some(node) => Err(scanner.error(format!(
                "the tour has {} of the {} nodes; {node} is missing",
                order.len(),
                self.cities()
            ))),
            None if !self.fixed.are_all_in(&order, !self.is_symmetric()) => {
                Err(scanner.error("the tour leaves out a fixed edge"))
            }
            None => Ok(order),
        }
    }
}
