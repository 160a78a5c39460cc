//! A solution as text and as JSON.

use crate::arguments::Place;
use crate::failure::tell;
use crate::platform::AnyPlatform;
use fasi::{DeviceReport, Real, Solution};
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

pub fn object<const N: usize>(fields: [(&str, Value); N]) -> Object {
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// An objective's value for JSON, with a warning if JSON cannot hold it.
pub fn json_number<T: Real>(value: T) -> f64 {
    let value: f64 = value.into();
    if !value.is_finite() {
        tell("warning", &format!("the value is {value}, which JSON writes as null"));
    }
    value
}

pub fn solution<T: Real>(found: &Solution<T>) -> Object {
    // As f64, an f32 reads back exactly whichever of the two the reader parses it as.
    let position: Vec<f64> = found.position().iter().map(|x| (*x).into()).collect();
    let mut fields = object([
        ("value", json!(json_number(found.value()))),
        ("position", json!(position)),
        ("evaluations", json!(found.evaluations())),
        ("iterations", json!(found.iterations())),
        ("seconds", json!(found.elapsed().as_secs_f64())),
        ("evals_per_second", json!(found.evaluations_per_second())),
        ("seed", json!(found.seed())),
        ("stop", json!(found.stop().to_string())),
    ]);
    if let Some(DeviceReport { initialisation, transfer, kernel, group_size, .. }) = found.device_report() {
        fields.extend(object([
            ("initialisation_seconds", json!(initialisation.as_secs_f64())),
            ("transfer_seconds", json!(transfer.as_secs_f64())),
            ("kernel_seconds", json!(kernel.as_secs_f64())),
            ("group_size", json!(group_size)),
        ]));
    }
    fields
}

/// Where a search ran.
pub fn place(place: &Place, platform: &AnyPlatform) -> Object {
    let mut fields = object([("platform", json!(place.platform.name()))]);
    fields.extend(platform.accelerator().map(|device| ("device".to_owned(), json!(device.properties().name))));
    fields
}

pub fn text<T: Real>(found: &Solution<T>, platform: &AnyPlatform) -> String {
    let (seconds, speed) = (found.elapsed().as_secs_f64(), found.evaluations_per_second());
    let position: Vec<_> = found.position().iter().map(|x| format!("{x:?}")).collect();
    let mut lines = vec![
        format!("value        {:?}", found.value()),
        format!("position     {}", position.join(",")),
        format!("stopped by   {}, after {} iterations", found.stop(), found.iterations()),
        format!("evaluations  {} in {seconds:.3} s ({speed:.3e} a second)", found.evaluations()),
        format!("seed         {}", found.seed()),
    ];
    if let Some((report, device)) = found.device_report().zip(platform.accelerator()) {
        let [initialisation, transfer, kernel] =
            [report.initialisation, report.transfer, report.kernel].map(|time| time.as_secs_f64());
        lines.push(format!("device       {}, in groups of {}", device.properties().name, report.group_size));
        lines.push(format!(
            "time         initialisation {initialisation:.3} s, transfer {transfer:.4} s, kernels {kernel:.4} s"
        ));
    }
    lines.join("\n")
}
