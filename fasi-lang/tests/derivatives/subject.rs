//! An objective from text, and the ways to differentiate it.

use fasi_lang::derive::{Care, Shape, forward, reverse};
use fasi_lang::front::{Role, Source};
use fasi_lang::ir::{Kernel, Scalar, SiteInfo, Type};
use fasi_lang::passes::Masked;
use fasi_lang::{Column, Inputs, interpret};

pub const MODES: [fn(&Kernel, Shape, Care) -> Kernel; 2] = [forward, reverse];

pub struct Subject {
    text: String,
    pub kernel: Kernel,
    real: Type,
    outputs: usize,
    data: Vec<Column>,
}

impl Subject {
    /// The function `f` in `f64`, with this body over `x`.
    pub fn of(body: &str) -> Subject {
        Subject::with_data(&format!("fn f(x: &[f64]) -> f64 {{ {body} }}"), &[])
    }

    /// The function `f` of this source, whose data are slices of `f64`.
    pub fn with_data(text: &str, slices: &[&[f64]]) -> Subject {
        let source = Source::from_text(text).unwrap();
        let entry = source.functions().into_iter().find(|entry| entry.function.sig.ident == "f").unwrap();
        let translated = source.translate(&entry, Role::Objective).unwrap_or_else(|error| panic!("{text}: {error}"));
        let column = |slice: &&[f64]| {
            let mut column = Column::new(Type::F64);
            slice.iter().for_each(|number| column.push(*number));
            column
        };
        Subject {
            text: text.to_owned(),
            kernel: translated.kernel,
            real: translated.interface.real.held_as(),
            outputs: translated.interface.outputs.count(),
            data: slices.iter().map(column).collect(),
        }
    }

    pub fn shape(&self, x: &[f64]) -> Shape {
        Shape { dims: x.len(), outputs: self.outputs }
    }

    /// Runs the objective or a kernel derived from it. What it does not write stays at 77.
    pub fn run(&self, kernel: &Kernel, x: &[f64], width: usize) -> Result<Vec<f64>, SiteInfo> {
        let word = |number: f64| Scalar::from(number).cast(self.real).bits;
        let mut rows = [x.iter().copied().map(word).collect(), vec![word(77.0); width]];
        let inputs = Inputs { seed: 1, iteration: 2, step_cap: 1 << 21, member: 3 };
        interpret(kernel, inputs, &mut rows, &self.data).map_err(|site| kernel[site].clone())?;
        Ok(rows[1].iter().map(|&bits| f64::from_bits(Scalar { ty: self.real, bits }.cast(Type::F64).bits)).collect())
    }

    pub fn values(&self, x: &[f64]) -> Vec<f64> {
        self.run(&self.kernel, x, self.outputs).unwrap()
    }

    /// The Jacobian by forward and by reverse mode, each of which must give the objective's own bits.
    pub fn slopes(&self, x: &[f64], care: Care) -> [Vec<f64>; 2] {
        MODES.map(|derive| {
            let kernel = derive(&self.kernel, self.shape(x), care);
            // Masking verifies what the CPU relies on.
            Masked::new(&kernel);
            let mut values = self.run(&kernel, x, self.outputs * (1 + x.len())).unwrap();
            let slopes = values.split_off(self.outputs);
            assert_eq!(bits(&values), bits(&self.values(x)), "{}", self.text);
            slopes
        })
    }

    /// Both modes must agree with each other, with their guarded forms, and with central differences.
    pub fn check(&self, x: &[f64]) {
        let plain = self.slopes(x, Care::Plain);
        let context = format!("{} at {x:?}", self.text);
        assert_eq!(plain, self.slopes(x, Care::Guarded), "{context}");
        let (step, rounding, truncation) =
            if self.real == Type::F32 { (1e-2, 1e-5, 1e-2) } else { (1e-6, 1e-12, 1e-6) };
        assert_close(&plain[0], &plain[1], rounding, &context);
        let difference = |entry: usize| {
            let [above, below] = [step, -step].map(|step| {
                let mut moved = x.to_vec();
                moved[entry % x.len()] += step;
                self.values(&moved)[entry / x.len()]
            });
            (above - below) / (2.0 * step)
        };
        let differences: Vec<f64> = (0..plain[0].len()).map(difference).collect();
        assert!(differences.iter().any(|slope| *slope != 0.0), "{context} is flat");
        assert_close(&plain[0], &differences, truncation, &context);
    }
}

fn bits(numbers: &[f64]) -> Vec<u64> {
    numbers.iter().map(|number| number.to_bits()).collect()
}

pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    let scale = expected.iter().fold(1.0, |scale: f64, number| scale.max(number.abs()));
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * scale);
    assert!(is_close && found.len() == expected.len(), "{context}: {found:?} is not {expected:?}");
}

/// A point with no two coordinates alike, all from 0.2 to 1.2.
pub fn point(dims: usize) -> Vec<f64> {
    (1..=dims).map(|index| 0.2 + (index as f64 * 0.618_034).fract()).collect()
}
