//! One row of `--params`, and what makes it valid. Every message here reads on from the name of the variable.

use crate::input::choices::Choices;
use fasi_table::excerpt;

/// How a variable's range is searched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    Log,
    Integer,
    /// In steps of this size from the lower bound.
    Step(f64),
    /// Among the variable's choices.
    Choice,
}

/// Whether a range needs both of its ends. A search does, and a fit does not.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Finite,
    MayBeOpen,
}

/// One row of the table. Its bounds are in order, but may be equal.
#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub scale: Scale,
    /// A fixed variable keeps these, so that its value can be shown as a word.
    pub choices: Option<Choices>,
}

impl Scale {
    pub(super) fn parse(text: &str) -> Result<Scale, String> {
        match text.trim().to_lowercase().as_str() {
            "" | "na" | "n/a" | "-" | "linear" | "lin" | "real" | "continuous" | "float" | "double" => {
                Ok(Scale::Linear)
            }
            "log" | "log10" | "logarithmic" => Ok(Scale::Log),
            "integer" | "int" => Ok(Scale::Integer),
            "choice" | "categorical" | "category" => Ok(Scale::Choice),
            number if number.parse::<f64>().is_ok() => Err(format!(
                "has the scale {}; write linear, log, integer or choice, or if it is the start, head its column `start`",
                excerpt(text)
            )),
            _ => Err(format!("has the unknown scale {}; write linear, log, integer or choice", excerpt(text))),
        }
    }
}

impl Variable {
    /// Takes the cells of the columns `step` and `values`. NaN is a step or a bound that was not given.
    pub(super) fn restrict(&mut self, step: f64, choices: Option<Choices>) -> Result<(), String> {
        match choices {
            Some(_) if !step.is_nan() => Err("has both a step and a list of values; keep one".to_owned()),
            Some(choices) => self.choose_among(choices),
            None if self.scale == Scale::Choice => {
                Err("is a choice, but has no values; list them as a|b|c in a column `values`".to_owned())
            }
            None if step.is_nan() => Ok(()),
            None => self.step_by(step),
        }
    }

    fn step_by(&mut self, step: f64) -> Result<(), String> {
        if !step.is_finite() || step <= 0.0 {
            return Err(format!("has the step {step:?}; give one above 0, or leave the cell empty"));
        } else if self.scale == Scale::Log {
            return Err("has both a step and a log scale; keep one, or list its values as a|b|c".to_owned());
        } else if self.scale == Scale::Integer && (step.fract() != 0.0 || self.low.fract().abs() > 0.0) {
            return Err("is an integer, so its step and its lower bound must be whole numbers".to_owned());
        }
        self.scale = Scale::Step(step);
        Ok(())
    }

    fn choose_among(&mut self, choices: Choices) -> Result<(), String> {
        let (least, greatest) = choices.range().into_inner();
        match &choices {
            Choices::Words(_) if (self.low - least).abs() > 0.0 || (self.high - greatest).abs() > 0.0 => {
                return Err(format!("is given as the index of a word, from 0 to {greatest}; leave its bounds empty"));
            }
            Choices::Numbers(_) if least < self.low || greatest > self.high => {
                let outside = if least < self.low { least } else { greatest };
                return Err(format!("has the value {outside:?}, outside its bounds; widen them, or leave them empty"));
            }
            Choices::Numbers(numbers) if self.scale == Scale::Integer && numbers.iter().any(|x| x.fract() != 0.0) => {
                return Err("is an integer, but not all of its values are whole numbers".to_owned());
            }
            _ => {}
        }
        self.low = if self.low.is_finite() { self.low } else { least };
        self.high = if self.high.is_finite() { self.high } else { greatest };
        self.scale = Scale::Choice;
        self.choices = Some(choices);
        Ok(())
    }

    /// Makes both bounds this value. NaN is a value that was not given.
    pub(super) fn fix_at(&mut self, value: f64) -> Result<(), String> {
        if value.is_nan() && self.low != self.high {
            return Err("is fixed, but has no value; give one in a column `start` or `value`".to_owned());
        }
        self.check_start(value)?;
        self.low = if value.is_nan() { self.low } else { value };
        self.high = self.low;
        self.scale = Scale::Linear;
        Ok(())
    }

    /// Checks the bounds. Where they may be open, one that was not given becomes infinite.
    pub(super) fn close(&mut self, ends: Ends) -> Result<(), String> {
        for (bound, side, open) in
            [(&mut self.low, "lower", f64::NEG_INFINITY), (&mut self.high, "upper", f64::INFINITY)]
        {
            if ends == Ends::MayBeOpen {
                *bound = if bound.is_nan() { open } else { *bound };
            } else if bound.is_nan() {
                return Err(format!("has no {side} bound"));
            } else if bound.is_infinite() {
                return Err(format!("has an infinite {side} bound; give a finite one, however wide"));
            }
        }
        let Variable { low, high, scale, .. } = *self;
        if low > high {
            Err(format!("has its lower bound, {low:?}, above its upper bound, {high:?}"))
        } else if scale == Scale::Log && low <= 0.0 && ends == Ends::Finite {
            Err(format!("is on a log scale, so its lower bound must be above 0, not {low:?}"))
        } else if scale == Scale::Integer && low.ceil() > high {
            Err(format!("is an integer, but there is none from {low:?} to {high:?}"))
        } else {
            Ok(())
        }
    }

    /// Checks that the start suits the variable. NaN means that no start was given, and passes.
    pub(super) fn check_start(&self, start: f64) -> Result<(), String> {
        if start < self.low || start > self.high {
            Err(format!("starts at {start:?}, outside its bounds of {:?} to {:?}", self.low, self.high))
        } else if self.scale == Scale::Integer && start.fract().abs() > 0.0 {
            Err(format!("is an integer, but starts at {start:?}"))
        } else {
            Ok(())
        }
    }

    pub(super) fn middle(&self) -> f64 {
        let is_open =
            self.low.is_infinite() || self.high.is_infinite() || (self.scale == Scale::Log && self.low <= 0.0);
        match self.scale {
            _ if is_open => 1f64.max(self.low).min(self.high),
            Scale::Linear | Scale::Step(_) | Scale::Choice => self.low.midpoint(self.high),
            Scale::Log => (self.low.sqrt() * self.high.sqrt()).max(self.low).min(self.high),
            Scale::Integer => self.low.ceil().midpoint(self.high.floor()).floor(),
        }
    }
}
