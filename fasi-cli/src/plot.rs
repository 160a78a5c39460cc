//! Writes `--plot FILE`: how a search converged, a Pareto front or a map, as SVG or PNG.

mod axis;
mod canvas;
mod convergence;
mod embedding;
mod front;
mod image;
mod map;
#[cfg(test)]
mod tests;

pub use embedding::embed;
pub use map::Map;

use canvas::Figure;
use convergence::Convergence;
use front::Front;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("cannot write the plot {}: {cause}", .path.display())]
pub struct PlotError {
    path: PathBuf,
    cause: String,
}

#[derive(Debug, Clone, Copy)]
enum Format {
    Svg,
    Png,
}

/// A place to write a plot.
#[derive(Debug, Clone)]
pub struct PlotFile {
    path: PathBuf,
    format: Format,
}

impl PlotFile {
    /// Checks the path without writing to it, so that a mistake is found before a search begins.
    pub fn new(path: &Path) -> Result<PlotFile, PlotError> {
        let refuse = |cause: &str| Err(PlotError { path: path.to_owned(), cause: cause.to_owned() });
        let format = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Format::Svg,
            Some(extension) if extension.eq_ignore_ascii_case("png") => Format::Png,
            _ => return refuse("its name must end in .svg or .png"),
        };
        match path.parent() {
            _ if path.is_dir() => refuse("it is a folder"),
            Some(folder) if folder != Path::new("") && !folder.is_dir() => {
                refuse(&format!("there is no folder {}", folder.display()))
            }
            _ => Ok(PlotFile { path: path.to_owned(), format }),
        }
    }

    /// Each point is a count of evaluations, the best value by then, and whether that is feasible.
    pub fn convergence(&self, title: &str, value_label: &str, points: &[(u64, f64, bool)]) -> Result<(), PlotError> {
        self.write(&Convergence { title, value_label, points })
    }

    /// Each point has one value for each objective. Those with no name are numbered.
    pub fn front(&self, title: &str, names: &[&str], points: &[Vec<f64>]) -> Result<(), PlotError> {
        self.write(&Front { title, names, points })
    }

    pub fn map(&self, map: &Map<'_>) -> Result<(), PlotError> {
        self.write(map)
    }

    fn write(&self, figure: &impl Figure) -> Result<(), PlotError> {
        let bytes = match self.format {
            Format::Svg => image::svg(figure),
            Format::Png => image::png(figure),
        };
        bytes
            .and_then(|bytes| Ok(std::fs::write(&self.path, bytes)?))
            .map_err(|cause| PlotError { path: self.path.clone(), cause: cause.to_string() })
    }
}
