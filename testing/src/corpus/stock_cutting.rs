//! Steel bars used when pieces are cut first-fit in the order of their priorities.

#[fasi::fitness]
pub mod model {
    const KERF: u32 = 3;

    fn used(bar: &[u32]) -> u32 {
        bar.iter().map(|piece| piece + KERF).sum()
    }

    pub fn cost(priority: &[f64], pieces: &[u32], bar_length: u32) -> f64 {
        let mut queue: Vec<(f64, u32)> = priority.iter().cloned().zip(pieces.iter().cloned()).collect();
        queue.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        let mut bars: Vec<Vec<u32>> = Vec::new();
        while let Some((_, piece)) = queue.pop() {
            match bars.iter().position(|bar| used(bar) + piece + KERF <= bar_length) {
                Some(i) => bars[i].push(piece),
                None => bars.push(vec![piece]),
            }
        }

        // The longest offcut goes back on the rack; short ones are scrap.
        let mut offcuts: Vec<u32> = bars.iter().map(|bar| bar_length - used(bar)).collect();
        let longest = offcuts.iter().max().copied().unwrap_or(0);
        offcuts.retain(|&length| length < 300);
        let scrap: u32 = offcuts.iter().sum();
        let busiest = bars.iter().map(Vec::len).max().unwrap_or(0);
        bars.len() as f64 + (scrap as f64 - longest as f64) / bar_length as f64 + 0.01 * busiest as f64
    }
}

case! {
    bounds: vec![0.0..=1.0; 14],
    data: { pieces: &pieces(), bar_length: 3000 },
    exact: true,
}

fn pieces() -> Vec<u32> {
    (0..14).map(|i| 350 + i * 433 % 1500).collect()
}
