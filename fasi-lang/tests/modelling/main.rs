//! Complex numbers, matrices, special functions and the like, against what rustc makes of the same text.

#[allow(dead_code, reason = "the tests of derivatives use the rest")]
#[path = "../derivatives/subject.rs"]
mod subject;

use fasi_lang::front::{Role, Source};
use subject::{Subject, assert_close, point};

/// Checks the function `f` among some items: its values to this tolerance, and then its slopes.
macro_rules! agrees {
    ($dims:expr, $tolerance:expr, $($item:item)*) => {{
        $($item)*
        crate::compare(stringify!($($item)*), $dims, $tolerance, f);
    }};
}

mod complex;
mod matrices;
mod references;
mod special;

trait Float: Copy + Into<f64> {
    fn nearest(x: f64) -> Self;
}

impl Float for f32 {
    fn nearest(x: f64) -> f32 {
        x as f32
    }
}

impl Float for f64 {
    fn nearest(x: f64) -> f64 {
        x
    }
}

fn compare<T: Float, const N: usize>(text: &str, dims: usize, tolerance: f64, function: fn(&[T]) -> [T; N]) {
    let subject = Subject::with_data(text, &[]);
    for (turn, size) in point(24 * dims).chunks(dims).enumerate() {
        let signed = size.iter().enumerate().map(|(dim, size)| if turn >> (dim % 4) & 1 == 1 { -size } else { *size });
        let x: Vec<T> = signed.map(T::nearest).collect();
        let wide: Vec<f64> = x.iter().map(|x| (*x).into()).collect();
        for (output, (found, expected)) in subject.values(&wide).into_iter().zip(function(&x)).enumerate() {
            assert_close(&[found], &[expected.into()], tolerance, &format!("output {output} at {wide:?} of {text}"));
        }
        if turn < 4 {
            subject.check(&wide);
        }
    }
}

/// The error for the last function of a source.
fn refusal(text: &str) -> String {
    let source = Source::from_text(text).unwrap();
    source.translate(&source.functions().pop().unwrap(), Role::Objective).err().expect(text).to_string()
}
