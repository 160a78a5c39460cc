//! Why a report could not be read.

/// A file that could not be read as a synthesis report. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct ReportError {
    name: String,
    problem: Problem,
}

impl ReportError {
    pub(super) fn new(name: &str, problem: Problem) -> ReportError {
        ReportError { name: name.into(), problem }
    }
}

const WHICH_FILE: &str = "give the csynth.xml that Vitis HLS wrote in syn/report";

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("cannot read the file: {0}")]
    Unreadable(std::io::Error),
    #[error("this is a folder; {WHICH_FILE}")]
    Folder,
    #[error("the file is empty; {WHICH_FILE}")]
    Empty,
    #[error("this is the text form of a report; {WHICH_FILE}, beside the .rpt file")]
    TextReport,
    #[error("the file is not XML; {WHICH_FILE}")]
    NotXml,
    #[error("this XML is not a synthesis report: its root is <{0}>, not <profile>; {WHICH_FILE}")]
    OtherXml(String),
    #[error("the report is cut short, before </profile>; let synthesis finish, or copy the file again")]
    Truncated,
    #[error("the file has a DTD (<!DOCTYPE>), which a synthesis report never has; {WHICH_FILE}")]
    Dtd,
    #[error("the XML is damaged: {0}")]
    Malformed(String),
    #[error("the file is over the limit of {0} {1}; {WHICH_FILE}")]
    OverLimit(usize, &'static str),
    #[error("the report has no {0}; {WHICH_FILE}")]
    Missing(String),
    #[error("line {line}: <{element}> holds `{text}`, which is not {expected}")]
    BadNumber { line: u32, element: String, text: String, expected: &'static str },
}
