//! Distances between points.

pub type Point = [f64; 3];

/// The Earth's mean radius, and the one that TSPLIB uses, in kilometres.
const TSPLIB_EARTH: f64 = 6378.388;
#[allow(clippy::approx_constant, reason = "TSPLIB's optima depend on these digits")]
const TSPLIB_PI: f64 = 3.141592;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// Not rounded.
    Straight,
    /// Not rounded, from degrees of latitude and longitude.
    GreatCircle,
    // The rest are TSPLIB's, and give whole numbers.
    Euclidean,
    Ceiling,
    Manhattan,
    Maximum,
    Att,
    Geo,
    /// With the speed of each of the diffractometer's motors.
    Xray([f64; 3]),
}

/// `floor`, for what is not negative. That one is a library call on some processors.
#[inline]
fn whole(x: f64) -> f64 {
    x as i64 as f64
}

/// From degrees and minutes.
fn tsplib_radians(x: f64) -> f64 {
    TSPLIB_PI * (x.trunc() + 5.0 * x.fract() / 3.0) / 180.0
}

impl Metric {
    #[inline]
    pub fn distance(self, a: &Point, b: &Point) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| (a[axis] - b[axis]).abs());
        let square = x * x + y * y + z * z;
        let ceiling = |d: f64| whole(d) + f64::from(whole(d) < d);
        match self {
            Metric::Straight => square.sqrt(),
            Metric::Euclidean => whole(square.sqrt() + 0.5),
            Metric::Ceiling => ceiling(square.sqrt()),
            Metric::Manhattan => whole(x + y + z + 0.5),
            Metric::Maximum => whole(x.max(y).max(z) + 0.5),
            Metric::Att => ceiling((square / 10.0).sqrt()),
            Metric::Xray(speed) => {
                whole(100.0 * (x.min((x - 360.0).abs()) / speed[0]).max(y / speed[1]).max(z / speed[2]) + 0.5)
            }
            Metric::GreatCircle => fasi_core::geo::great_circle_km([[a[0], a[1]], [b[0], b[1]]]),
            Metric::Geo => self.over_tsplibs_globe(a, b),
        }
    }

    fn over_tsplibs_globe(self, a: &Point, b: &Point) -> f64 {
        let [[north_a, east_a], [north_b, east_b]] = [a, b].map(|point| self.angles(point));
        let q1 = (east_a - east_b).cos();
        let q2 = (north_a - north_b).cos();
        let q3 = (north_a + north_b).cos();
        whole(TSPLIB_EARTH * (0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3)).clamp(-1.0, 1.0).acos() + 1.0)
    }

    fn angles(self, point: &Point) -> [f64; 2] {
        [point[0], point[1]].map(if self == Metric::Geo { tsplib_radians } else { f64::to_radians })
    }

    pub fn is_on_the_globe(self) -> bool {
        matches!(self, Metric::Geo | Metric::GreatCircle)
    }

    pub fn is_whole(self) -> bool {
        !matches!(self, Metric::Straight | Metric::GreatCircle)
    }

    /// A place in space whose straight-line neighbours are much like its neighbours by this metric.
    pub fn embed(self, point: &Point) -> Point {
        if !self.is_on_the_globe() {
            return *point;
        }
        let [north, east] = self.angles(point);
        [north.cos() * east.cos(), north.cos() * east.sin(), north.sin()]
    }

    /// No two of the points are further apart than this.
    pub fn diameter(self, points: &[Point]) -> f64 {
        let reach = points.iter().map(|point| self.distance(&points[0], point)).fold(0.0, f64::max);
        2.0 * reach + if self.is_whole() { 2.0 } else { 0.0 }
    }
}
