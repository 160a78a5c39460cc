#[fasi::algorithm]
mod own {
    pub fn step(#[position] x: Real, #[word(half)] jump: u32) -> Real {
        x + jump as Real
    }

    fn half(word: u32) -> u32 {
        word / 2
    }
}

fn main() {}
