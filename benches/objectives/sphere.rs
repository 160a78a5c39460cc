fn sphere(x: &[f32]) -> f32 {
    x.iter().map(|v| v * v).sum()
}
