//! Makes a schedule span a time limit.

/// How far the progress may stray from its course before the horizon is revised.
pub const TOLERANCE: f64 = 0.05;

/// Revises the horizon so that the progress reaches 1 as the time runs out.
///
/// From each revision the progress should climb evenly to 1 over the time that is left. It is never set above the
/// share of the time that has passed, since a swarm that has cooled too soon does not recover.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pacer {
    /// How things stood at the last revision: the next iteration, the share of the time, and the progress.
    iteration: f64,
    share: f64,
    progress: f64,
}

impl Pacer {
    /// The horizon for iteration `next` and those after it, when this share of the time has passed.
    #[inline]
    pub fn horizon(&mut self, next: u64, share: f64, horizon: u64) -> u64 {
        let expected = self.progress + (1.0 - self.progress) * (share - self.share) / (1.0 - self.share);
        let is_on_course = (next as f64 / horizon as f64 - expected).abs() <= TOLERANCE;
        if is_on_course { horizon } else { self.revise(next, share) }
    }

    /// A new horizon, from the speed since the last.
    pub fn revise(&mut self, next: u64, share: f64) -> u64 {
        let iteration = next as f64;
        let speed = (iteration - self.iteration) / (share - self.share);
        let horizon = f64::max(iteration + speed * (1.0 - share), iteration / share).ceil();
        *self = Pacer { iteration, share, progress: iteration / horizon };
        (horizon as u64).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Schedule;

    /// The share of the time and the progress at each iteration, when `cost` gives the share that one takes.
    fn paced(cost: impl Fn(u64, f64) -> f64) -> (Vec<(f64, f64)>, Schedule) {
        let mut pacer = Pacer::default();
        let mut schedule = Schedule::endless();
        let mut course = Vec::new();
        let mut share = cost(0, 0.0);
        let mut next = 1;
        while share < 1.0 {
            schedule.change(next, pacer.horizon(next, share, schedule.horizon_at(next)));
            course.push((share, next as f64 / schedule.horizon_at(next) as f64));
            share += cost(next, share);
            next += 1;
        }
        (course, schedule)
    }

    #[test]
    fn the_progress_spans_the_time_however_the_speed_changes() {
        type Cost = fn(u64, f64) -> f64;
        let costs: [(&str, Cost); 7] = [
            ("steady", |_, _| 1e-5),
            ("few", |_, _| 0.03),
            ("slow to start", |iteration, _| if iteration < 2 { 0.2 } else { 1e-5 }),
            ("far slower later", |_, share| if share < 0.1 { 1e-6 } else { 1e-3 }),
            ("far quicker later", |_, share| if share < 0.5 { 1e-3 } else { 1e-5 }),
            ("ever quicker", |_, share| 1e-2 * 1e-4f64.powf(share)),
            ("held up now and then", |iteration, _| if iteration % 9000 == 0 { 0.08 } else { 1e-5 }),
        ];
        for (name, cost) in costs {
            let (course, schedule) = paced(cost);
            assert!(course.iter().all(|(share, progress)| *progress <= share + TOLERANCE + 1e-9), "{name}");
            assert!(course.last().unwrap().1 > 0.9, "{name}: {:?}", course.last());
            assert!(schedule.changes.len() < 40, "{name}: {schedule}");
            assert_eq!(schedule.to_string().parse(), Ok(schedule), "{name}");
        }
        assert_eq!(paced(costs[0].1).1.changes.len(), 1);
    }
}
