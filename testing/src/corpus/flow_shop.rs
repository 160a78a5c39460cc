//! Makespan and weighted tardiness of a permutation flow shop encoded by random keys.

#[fasi::fitness]
pub mod model {
    const MACHINES: usize = 4;

    #[derive(Clone, Copy, Debug)]
    pub struct Job {
        pub minutes: [u32; MACHINES],
        pub due: u32,
        pub rush: bool,
    }

    pub fn cost(keys: &[f32], jobs: &[Job], changeover: u32) -> f32 {
        assert_eq!(keys.len(), jobs.len(), "one key per job");
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap());

        let mut free_at = [0u32; MACHINES];
        let mut tardiness = 0;
        let mut previous: Option<usize> = None;
        for j in order {
            let job = &jobs[j];
            let same_family = previous.is_some_and(|p| p % 3 == j % 3);
            let mut ready = if same_family { 0 } else { free_at[0] + changeover };
            for (free, minutes) in free_at.iter_mut().zip(job.minutes) {
                ready = ready.max(*free) + minutes;
                *free = ready;
            }
            tardiness += ready.saturating_sub(job.due) * if job.rush { 3 } else { 1 };
            previous = Some(j);
        }
        free_at[MACHINES - 1] as f32 + 0.25 * tardiness as f32
    }
}

case! {
    bounds: vec![0.0..=1.0; 9],
    data: { jobs: &jobs(), changeover: 4 },
    exact: true,
}

fn jobs() -> Vec<model::Job> {
    (0..9)
        .map(|j| model::Job {
            minutes: [0, 1, 2, 3].map(|m| 3 + (j * 7 + m * 11 + j * m) % 17),
            due: 60 + j * 37 % 110,
            rush: j % 4 == 1,
        })
        .collect()
}
