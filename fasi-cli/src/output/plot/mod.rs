//! Writes `--plot FILE`: how a search converged, a Pareto front, a fit or a map, as SVG or PNG.

mod axis;
mod canvas;
mod convergence;
mod embedding;
mod fit;
mod front;
mod image;
mod map;
mod recognise;
#[cfg(test)]
mod tests;

pub use embedding::embed;
pub use fit::{CurvePoint, FitPlot, Observation};
pub use map::Map;

use crate::failure::{Failure, bad_input};
use crate::output::files::OutputFiles;
use canvas::Figure;
use convergence::Convergence;
use fasi_core::output::OutputFile;
use front::Front;
use std::path::{Path, PathBuf};

/// Each command gives the flag its help, which says what is drawn.
#[derive(clap::Args)]
pub struct PlotFlag {
    #[arg(id = "plot", long = "plot", value_name = "FILE.svg|png")]
    pub path: Option<PathBuf>,
}

impl PlotFlag {
    /// Checks the file, if the user asked for a plot, so that a mistake is found before the search begins.
    pub fn claim(&self, outputs: &mut OutputFiles) -> Result<Option<PlotFile>, Failure> {
        self.path.as_deref().map(|path| PlotFile::claim(path, outputs)).transpose()
    }
}

#[derive(Debug, Clone, Copy)]
enum Format {
    Svg,
    Png,
}

/// A place to write a plot.
pub struct PlotFile {
    file: OutputFile,
    format: Format,
}

impl PlotFile {
    fn claim(path: &Path, outputs: &mut OutputFiles) -> Result<PlotFile, Failure> {
        let format = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Format::Svg,
            Some(extension) if extension.eq_ignore_ascii_case("png") => Format::Png,
            _ => bad_input!("cannot write the plot {}: its name must end in .svg or .png", path.display()),
        };
        Ok(PlotFile { file: outputs.claim(path, recognise::kind())?, format })
    }

    /// Each point is a count of evaluations, the best value by then, and whether that is feasible.
    pub fn convergence(&self, title: &str, value_label: &str, points: &[(u64, f64, bool)]) -> Result<(), Failure> {
        self.write(&Convergence { title, value_label, points })
    }

    /// Each point has one value for each objective. Those with no name are numbered.
    pub fn front(&self, title: &str, names: &[&str], points: &[Vec<f64>]) -> Result<(), Failure> {
        self.write(&Front { title, names, points })
    }

    pub fn fit(&self, fit: &FitPlot<'_>) -> Result<(), Failure> {
        self.write(fit)
    }

    pub fn map(&self, map: &Map<'_>) -> Result<(), Failure> {
        self.write(map)
    }

    fn write(&self, figure: &impl Figure) -> Result<(), Failure> {
        let bytes = match self.format {
            Format::Svg => image::svg(figure),
            Format::Png => image::png(figure),
        };
        let undrawn = |cause| Failure::other(format!("cannot draw {}: {cause}", self.file.path().display()));
        Ok(self.file.write(&bytes.map_err(undrawn)?)?)
    }
}
