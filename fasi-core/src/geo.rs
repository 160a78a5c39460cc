//! The Earth, for the applications.

const MEAN_RADIUS_KM: f64 = 6371.0088;

/// Between two places, each in degrees of latitude and longitude.
pub fn great_circle_km(places: [[f64; 2]; 2]) -> f64 {
    let [[north_a, east_a], [north_b, east_b]] = places.map(|place| place.map(f64::to_radians));
    let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
    let share = haversine(north_a - north_b) + north_a.cos() * north_b.cos() * haversine(east_a - east_b);
    2.0 * MEAN_RADIUS_KM * share.sqrt().min(1.0).asin()
}
