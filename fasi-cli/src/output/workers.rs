//! How much of a search each of a cluster's workers did.

use super::{report, tabular};
use crate::failure::tell;
use crate::platform::cluster;
use fasi::{Cluster, WorkerShare};
use serde_json::json;

pub fn shares_as_json(cluster: &Cluster) -> report::Object {
    let share = |share: WorkerShare| {
        let [loading, transfer, computing] =
            [share.loading, share.transfer, share.computing].map(|time| time.as_secs_f64());
        json!({ "name": share.name, "done": share.done, "loading_seconds": loading, "transfer_seconds": transfer, "computing_seconds": computing })
    };
    report::object([("platform", json!("cluster")), ("workers", cluster.shares().into_iter().map(share).collect())])
}

/// Prints a table of the workers' shares. It goes to stderr, because stdout may hold a batch's CSV.
pub fn tell_shares() {
    let shares = cluster::current().map(Cluster::shares).unwrap_or_default();
    let total: u64 = shares.iter().map(|share| share.done).sum();
    let row = |share: &WorkerShare| {
        let counts =
            [share.name.clone(), share.done.to_string(), format!("{:.1}%", 100.0 * share.done as f64 / total as f64)];
        [counts, [share.loading, share.transfer, share.computing].map(|time| format!("{:.3} s", time.as_secs_f64()))]
            .concat()
    };
    let header = tabular::names(["worker", "done", "share", "loading", "transfer", "computing"]);
    if total > 0 {
        tell(
            "note",
            &format!(
                "the workers' shares\n{}",
                tabular::aligned([header].into_iter().chain(shares.iter().map(row)).collect())
            ),
        );
    }
}
