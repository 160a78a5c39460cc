// What we support of `num_complex`. Sums, products, quotients and whole powers round as that crate's do.

pub mod num_complex {
    pub struct Complex<T> {
        re: T,
        im: T,
    }

    pub type Complex32 = Complex<f32>;
    pub type Complex64 = Complex<f64>;

    pub fn c32(re: _, im: _) -> Complex32 { of(re as f32, im as f32) }
    pub fn c64(re: _, im: _) -> Complex64 { of(re as f64, im as f64) }

    fn of(re: _, im: _) { Complex { re, im } }
    fn real(re: _) { of(re, zero()) }
    fn times_i(z: _) { of(-z.im, z.re) }
    fn over_i(z: _) { of(z.im, -z.re) }

    // The quotient as a product with the conjugate, over the square of the norm.
    fn quotient(a: _, b: _) { of(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im) / b.norm_sqr() }

    impl<T> Complex<T> {
        const ZERO: Self = real(zero());
        const ONE: Self = real(one());
        const I: Self = of(zero(), one());

        fn new(re: T, im: T) { of(re, im) }
        fn from(value: _) -> Self { if is_number(value) { real(*value) } else { *value } }
        fn zero() -> Self { real(zero()) }
        fn one() -> Self { real(one()) }
        fn i() -> Self { of(zero(), one()) }
        fn cis(angle: T) { of(cos(angle), sin(angle)) }
        fn from_polar(radius: T, angle: T) { radius * Self::cis(angle) }
        fn sum_of(items: _) -> Self { items.fold(real(zero()), |total, item| total + item) }
        fn product_of(items: _) -> Self { items.fold(real(one()), |total, item| total * item) }

        fn re(self) { self.re }
        fn im(self) { self.im }
        fn norm_sqr(self) { self.re * self.re + self.im * self.im }
        fn norm(self) { hypot(self.re, self.im) }
        fn abs(self) { self.norm() }
        fn l1_norm(self) { self.re.abs() + self.im.abs() }
        fn arg(self) { atan2(self.im, self.re) }
        fn to_polar(self) { (self.norm(), self.arg()) }
        fn conj(self) { of(self.re, -self.im) }
        fn scale(self, factor: T) { self * factor }
        fn unscale(self, divisor: T) { self / divisor }
        fn inv(self) { self.conj() / self.norm_sqr() }
        fn finv(self) { self.conj() / self.norm() / self.norm() }
        fn recip(self) { self.finv() }
        fn fdiv(self, divisor: _) { self * divisor.finv() }

        fn is_zero(self) { (self.re == zero()) & (self.im == zero()) }
        fn is_nan(self) { self.re.is_nan() | self.im.is_nan() }
        fn is_finite(self) { self.re.is_finite() & self.im.is_finite() }
        fn is_infinite(self) { !self.is_nan() & !self.is_finite() }
        fn is_normal(self) { self.re.is_normal() & self.im.is_normal() }

        fn exp(self) {
            let turned = Self::from_polar(exp(self.re), self.im);
            // A zero or an infinity as the radius would make NaN of a part that has a limit.
            let is_real = (self.im == 0.0) & !self.re.is_finite();
            if (self.re == -1e999) & !self.im.is_finite() { real(0.0) } else { of(turned.re, if is_real { self.im } else { turned.im }) }
        }

        fn exp2(self) { Self::from_polar(exp2(self.re), self.im * 0.69314718055994530942) }
        fn expf(self, base: T) { Self::from_polar(pow(base, self.re), self.im * ln(base)) }
        fn ln(self) { of(ln(self.norm()), self.arg()) }
        fn log(self, base: T) { self.ln() / ln(base) }
        fn log2(self) { self.ln() / 0.69314718055994530942 }
        fn log10(self) { self.ln() / 2.30258509299404568402 }

        // One formula serves on the axes too, so the slope across them is right.
        fn sqrt(self) {
            let larger = sqrt(0.5 * self.norm() + 0.5 * abs(self.re));
            let smaller = if (larger == 0.0) | self.im.is_infinite() { self.im } else { self.im / (larger + larger) };
            let sign = copysign(1.0, self.im);
            if self.re.is_sign_negative() { of(sign * smaller, sign * larger) } else { of(larger, smaller) }
        }

        fn cbrt(self) { Self::from_polar(cbrt(self.norm()), self.arg() / 3.0) }
        fn powf(self, exponent: T) { Self::from_polar(self.norm().powf(exponent), self.arg() * exponent) }

        fn powc(self, exponent: _) {
            if self.is_zero() & exponent.is_zero() { real(1.0) } else { (exponent * self.ln()).exp() }
        }

        fn powi(self, exponent: i32) { (if exponent < 0 { self.inv() } else { self }).powu(exponent.unsigned_abs()) }

        fn powu(self, exponent: u32) {
            let mut power = of(same_type(self.re, one()), zero());
            let mut square = self;
            for bit in 0..32 - exponent.leading_zeros() {
                if exponent >> bit & 1 == 1 {
                    power = if bit == exponent.trailing_zeros() { square } else { power * square };
                }
                square = square * square;
            }
            power
        }

        fn sin(self) { of(sin(self.re) * cosh(self.im), cos(self.re) * sinh(self.im)) }
        fn cos(self) { times_i(self).cosh() }
        fn tan(self) { over_i(times_i(self).tanh()) }
        fn sinh(self) { of(sinh(self.re) * cos(self.im), cosh(self.re) * sin(self.im)) }
        fn cosh(self) { of(cosh(self.re) * cos(self.im), sinh(self.re) * sin(self.im)) }

        fn tanh(self) {
            let twice = self + self;
            of(sinh(twice.re), sin(twice.im)) / (cosh(twice.re) + cos(twice.im))
        }

        fn asin(self) { over_i(((1.0 - self * self).sqrt() + times_i(self)).ln()) }
        fn acos(self) { over_i((self + times_i((1.0 - self * self).sqrt())).ln()) }
        fn atan(self) { over_i((real(1.0) + times_i(self)).ln() - (1.0 - times_i(self)).ln()) / 2.0 }
        fn asinh(self) { (self + (real(1.0) + self * self).sqrt()).ln() }
        fn acosh(self) { (((self + real(1.0)) / 2.0).sqrt() + ((self - 1.0) / 2.0).sqrt()).ln() * 2.0 }
        fn atanh(self) { ((real(1.0) + self).ln() - (1.0 - self).ln()) / 2.0 }
    }

    impl Neg for Complex {
        fn neg(self) { of(-self.re, -self.im) }
    }

    impl Add for Complex {
        fn add(self, other: _) {
            if is_number(other) { of(self.re + other, self.im) } else { of(self.re + other.re, self.im + other.im) }
        }
    }

    impl Sub for Complex {
        fn sub(self, other: _) {
            if is_number(other) { of(self.re - other, self.im) } else { of(self.re - other.re, self.im - other.im) }
        }
    }

    impl Mul for Complex {
        fn mul(self, other: _) {
            if is_number(other) {
                of(self.re * other, self.im * other)
            } else {
                of(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
            }
        }
    }

    impl Div for Complex {
        fn div(self, other: _) { if is_number(other) { of(self.re / other, self.im / other) } else { quotient(self, other) } }
    }

    impl AddAssign for Complex { fn add_assign(&mut self, other: _) { *self = *self + other; } }
    impl SubAssign for Complex { fn sub_assign(&mut self, other: _) { *self = *self - other; } }
    impl MulAssign for Complex { fn mul_assign(&mut self, other: _) { *self = *self * other; } }
    impl DivAssign for Complex { fn div_assign(&mut self, other: _) { *self = *self / other; } }

    // Subtracting from zero differs from negating in the sign of a zero, which picks the side of a branch cut.
    impl Add for number { fn add(self, z: Complex) { z + self } }
    impl Sub for number { fn sub(self, z: Complex) { real(self) - z } }
    impl Mul for number { fn mul(self, z: Complex) { z * self } }

    impl Div for number {
        fn div(self, z: Complex) {
            let scaled = z * self / z.norm_sqr();
            of(scaled.re, zero() - scaled.im)
        }
    }
}
