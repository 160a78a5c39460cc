//! A tour as an array, with a journal of its changes.

use super::graph::Node;

/// Replaces the edges `a b` and `c d`, which point the same way, with `a c` and `b d`.
pub type Exchange = [Node; 4];

#[derive(Default)]
pub struct ArrayTour {
    pub order: Vec<Node>,
    places: Vec<u32>,
    /// Each with the start and the length of what it reversed.
    journal: Vec<(Exchange, u32, u32)>,
}

impl ArrayTour {
    pub fn new(order: Vec<Node>) -> ArrayTour {
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(node, place)| places[*node as usize] = place);
        ArrayTour { order, places, journal: Vec::new() }
    }

    pub fn copy_from(&mut self, other: &ArrayTour) {
        self.order.clone_from(&other.order);
        self.places.clone_from(&other.places);
    }

    #[inline]
    fn len(&self) -> u32 {
        self.order.len() as u32
    }

    #[inline]
    fn wrapped(&self, place: u32) -> u32 {
        if place >= self.len() { place - self.len() } else { place }
    }

    #[inline]
    pub fn after(&self, node: Node, forwards: bool) -> Node {
        self.order[self.wrapped(self.places[node as usize] + if forwards { 1 } else { self.len() - 1 }) as usize]
    }

    /// The steps from one node to another.
    #[inline]
    pub fn steps(&self, from: Node, to: Node, forwards: bool) -> u32 {
        let (from, to) = if forwards { (from, to) } else { (to, from) };
        self.wrapped(self.places[to as usize] + self.len() - self.places[from as usize])
    }

    /// The steps between two nodes by the shorter way, which is what an exchange at both has to reverse.
    #[inline]
    pub fn separation(&self, a: Node, b: Node) -> u32 {
        let steps = self.steps(a, b, true);
        steps.min(self.len() - steps)
    }

    pub fn allows(&self, [a, b, c, d]: Exchange) -> bool {
        [true, false].into_iter().any(|forwards| self.after(a, forwards) == b && self.after(c, forwards) == d)
    }

    pub fn exchange(&mut self, exchange @ [a, b, c, _]: Exchange) {
        let (first, last) = if self.after(a, true) == b { (b, c) } else { (c, b) };
        let mut start = self.places[first as usize];
        let mut len = self.steps(first, last, true) + 1;
        if 2 * len > self.len() {
            start = self.wrapped(start + len);
            len = self.len() - len;
        }
        self.reverse(start, len);
        self.journal.push((exchange, start, len));
    }

    fn reverse(&mut self, start: u32, len: u32) {
        let end = (start + len) as usize;
        let start = start as usize;
        if end <= self.order.len() {
            let stretch = &mut self.order[start..end];
            stretch.reverse();
            return stretch.iter().zip(start as u32..).for_each(|(node, place)| self.places[*node as usize] = place);
        }
        for step in 0..len / 2 {
            let low = self.wrapped(start as u32 + step);
            let high = self.wrapped(end as u32 - 1 - step);
            self.order.swap(low as usize, high as usize);
            [low, high].into_iter().for_each(|place| self.places[self.order[place as usize] as usize] = place);
        }
    }

    /// A moment that can be gone back to.
    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Puts every node back in the very place that it had.
    pub fn undo_to(&mut self, mark: usize) {
        while self.journal.len() > mark
            && let Some((_, start, len)) = self.journal.pop()
        {
            self.reverse(start, len);
        }
    }

    pub fn changes_since(&self, mark: usize) -> impl Iterator<Item = Exchange> {
        self.journal[mark..].iter().map(|(exchange, ..)| *exchange)
    }

    pub fn forget_changes(&mut self) {
        self.journal.clear();
    }
}
