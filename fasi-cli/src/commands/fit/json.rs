//! A fit as JSON.

use crate::input::variables::Variables;
use crate::output::report::{self, Object, object};
use fasi::{Fit, Real, Rival};
use serde_json::json;

/// The keys of `fasi run`, and then the statistics. JSON writes a number that is not finite as `null`.
pub fn fit<T: Real>(fit: &Fit<T>, variables: &Variables) -> Object {
    let mut fields = report::solution(fit.solution(), None, variables, None);
    // Those flags repeat a search, which is only a part of a fit.
    fields.shift_remove("repeat");
    let rival = |Rival { position, value, .. }: &Rival<T>| json!({"value": (*value).into(), "position": report::widened(position)});
    fields.extend(object([
        ("standard_errors", json!(fit.standard_errors())),
        ("standings", fit.standings().iter().map(ToString::to_string).collect()),
        ("confidence", json!(fit.confidence())),
        ("intervals", json!(fit.intervals())),
        ("correlations", json!(fit.correlations())),
        ("covariance", json!(fit.covariance())),
        ("rows", json!(fit.rows())),
        ("rows_left_out", json!(fit.rows_left_out())),
        ("degrees_of_freedom", json!(fit.degrees_of_freedom())),
        ("loss", json!(fit.loss().to_string())),
        ("chi_square", json!(fit.chi_square())),
        ("reduced_chi_square", json!(fit.reduced_chi_square())),
        ("r_squared", json!(fit.r_squared())),
        ("aic", json!(fit.aic())),
        ("bic", json!(fit.bic())),
        ("global", json!(fit.is_global())),
        ("rivals", fit.rivals().iter().map(rival).collect()),
        ("warnings", json!(fit.warnings())),
    ]));
    fields.extend(fit.loss_scale().map(|scale| ("loss_scale".to_owned(), json!(scale))));
    fields.extend(fit.profile_intervals().map(|intervals| ("profile_intervals".to_owned(), json!(intervals))));
    fields
}
