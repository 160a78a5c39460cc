// The methods of numbers and `bool`. Like the rest of the prelude, this is read by the translator and
// not by rustc: a parameter of type `_` takes anything, integers wrap, an `if` on a question about
// types keeps only one arm, and a name that is defined nowhere is one of `intrinsics.rs`.

impl number {
    fn sqrt(self) { sqrt(self) }
    fn floor(self) { floor(self) }
    fn ceil(self) { ceil(self) }
    fn trunc(self) { trunc(self) }
    fn round_ties_even(self) { round_ties_even(self) }
    fn fract(self) { self - trunc(self) }
    fn abs_sub(self, other: _) { if self <= other { 0.0 } else { self - other } }
    fn recip(self) { 1.0 / self }
    fn copysign(self, sign: _) { copysign(self, sign) }
    fn mul_add(self, a: _, b: _) { fma(self, a, b) }
    fn to_degrees(self) { self * 57.295779513082320876798 }
    fn to_radians(self) { self * (3.14159265358979323846 / 180.0) }
    fn to_bits(self) { to_bits(self) }

    fn sin(self) { sin(self) }
    fn cos(self) { cos(self) }
    fn tan(self) { tan(self) }
    fn sin_cos(self) { (sin(self), cos(self)) }
    fn asin(self) { asin(self) }
    fn acos(self) { acos(self) }
    fn atan(self) { atan(self) }
    fn atan2(self, x: _) { atan2(self, x) }
    fn sinh(self) { sinh(self) }
    fn cosh(self) { cosh(self) }
    fn tanh(self) { tanh(self) }
    fn asinh(self) { asinh(self) }
    fn acosh(self) { acosh(self) }
    fn atanh(self) { atanh(self) }
    fn exp(self) { exp(self) }
    fn exp2(self) { exp2(self) }
    fn exp_m1(self) { exp_m1(self) }
    fn ln(self) { ln(self) }
    fn ln_1p(self) { ln_1p(self) }
    fn log2(self) { log2(self) }
    fn log10(self) { log10(self) }
    fn log(self, base: _) { ln(self) / ln(base) }
    fn cbrt(self) { cbrt(self) }
    fn hypot(self, other: _) { hypot(self, other) }

    fn powf(self, exponent: _) {
        // rustc makes the same substitution, and one multiplication rounds correctly.
        if is_two(exponent) { same_type(exponent, self * self) } else { pow(self, exponent) }
    }

    fn powi(self, exponent: i32) {
        let power = whole_power(self, exponent);
        if exponent < 0 { 1.0 / power } else { power }
    }

    fn pow(self, exponent: u32) { whole_power(self | 0, exponent) }

    fn round(self) {
        let whole = trunc(self);
        if abs(self - whole) >= 0.5 { whole + copysign(1.0, self) } else { whole }
    }

    fn abs(self) {
        if is_float(self) { abs(self) } else if self < 0 { 0 - self } else { self }
    }

    fn signum(self) {
        if is_float(self) {
            if self != self { self } else { copysign(1.0, self) }
        } else {
            cast_like(self > 0, self) - cast_like(self < 0, self)
        }
    }

    // Only NaN differs from itself, so for integers that test folds away.
    fn min(self, other: _) { if (other < self) | (self != self) { *other } else { self } }
    fn max(self, other: _) { if (other > self) | (self != self) { *other } else { self } }

    fn clamp(self, least: _, greatest: _) {
        assert!(least <= greatest, "`clamp` needs min <= max, and neither may be NaN");
        let raised = if self < least { least } else { self };
        if raised > greatest { greatest } else { raised }
    }

    fn midpoint(self, other: _) {
        if is_float(self) {
            let half = MAX(self) / 2.0;
            if (abs(self) <= half) & (abs(other) <= half) { (self + other) / 2.0 } else { self / 2.0 + other / 2.0 }
        } else {
            let below = (self & other) + ((self ^ other) >> 1);
            if below < 0 { below + ((self ^ other) & 1) } else { below }
        }
    }

    fn rem_euclid(self, divisor: _) {
        let remainder = self % divisor;
        if remainder < zero() { remainder + divisor.abs() } else { remainder }
    }

    fn div_euclid(self, divisor: _) {
        let quotient = if is_float(self) { trunc(self / divisor) } else { self / divisor };
        let adjusted = if divisor > zero() { quotient - one() } else { quotient + one() };
        if self % divisor < zero() { adjusted } else { quotient }
    }

    fn is_nan(self) { self != self }
    fn is_finite(self) { abs(self) < 1e999 }
    fn is_infinite(self) { abs(self) == 1e999 }
    fn is_normal(self) { (abs(self) >= MIN_POSITIVE(self)) & self.is_finite() }
    fn is_subnormal(self) { (abs(self) < MIN_POSITIVE(self)) & (self != 0.0) }
    fn is_sign_negative(self) { copysign(1.0, self) < 0.0 }
    fn is_sign_positive(self) { copysign(1.0, self) > 0.0 }

    fn next_up(self) {
        let bits = to_bits(self);
        let next = if self == 0.0 { 1 } else if self > 0.0 { bits + 1 } else { bits - 1 };
        if self < 1e999 { from_bits_like(next, self) } else { self }
    }

    fn classify(self) {
        if self != self { FpCategory::Nan } else if self == 0.0 { FpCategory::Zero } else if self.is_infinite() { FpCategory::Infinite }
        else if self.is_normal() { FpCategory::Normal } else { FpCategory::Subnormal }
    }

    fn next_down(self) { -(-self).next_up() }

    fn cmp(self, other: _) {
        if self < other { Ordering::Less } else if self == other { Ordering::Equal } else { Ordering::Greater }
    }

    fn partial_cmp(self, other: _) { some_if((self == self) & (other == other), self.cmp(other)) }
    fn total_cmp(self, other: _) { ordered_bits(same_type(other, self)).cmp(ordered_bits(other)) }

    fn is_positive(self) { self > 0 }
    fn is_negative(self) { self < 0 }
    fn unsigned_abs(self) { unsigned(self.abs()) }
    fn abs_diff(self, other: _) { unsigned(if self < other { other - self } else { self - other }) }
    fn div_ceil(self, divisor: _) { self / divisor + cast_like(self % divisor > 0, self) }
    fn is_multiple_of(self, divisor: _) { if divisor == 0 { self == 0 } else { self % divisor == 0 } }
    fn next_multiple_of(self, step: _) { self.div_ceil(step) * step }

    fn wrapping_add(self, other: _) { wrapping(self) + other }
    fn wrapping_sub(self, other: _) { wrapping(self) - other }
    fn wrapping_mul(self, other: _) { wrapping(self) * other }
    fn wrapping_neg(self) { 0 - wrapping(self) }
    fn wrapping_abs(self) { wrapping(self).abs() }
    fn wrapping_pow(self, exponent: u32) { whole_power(wrapping(self), exponent) }
    fn wrapping_shl(self, distance: u32) { self << distance }
    fn wrapping_shr(self, distance: u32) { self >> distance }
    fn wrapping_add_signed(self, offset: _) { wrapping(self) + cast_like(offset, self) }

    fn checked_add(self, other: _) { some_if((wrapping(self) + other < self) == (other < 0), self + other) }
    fn checked_sub(self, other: _) { some_if((wrapping(self) - other > self) == (other < 0), self - other) }
    fn checked_div(self, other: _) { if divides(self, other) { Some(self / other) } else { None } }
    fn checked_rem(self, other: _) { if divides(self, other) { Some(self % other) } else { None } }

    fn checked_mul(self, other: _) {
        let product = self * other;
        some_if(other == 0 || (divides(product, other) && product / other == self), product)
    }

    fn checked_add_signed(self, offset: _) {
        let sum = self.wrapping_add_signed(offset);
        some_if((sum < self) == (offset < 0), sum)
    }

    fn saturating_add(self, other: _) { self.checked_add(other).unwrap_or(if other < 0 { MIN(self) } else { MAX(self) }) }
    fn saturating_sub(self, other: _) { self.checked_sub(other).unwrap_or(if other < 0 { MAX(self) } else { MIN(self) }) }
    fn saturating_mul(self, other: _) { self.checked_mul(other).unwrap_or(if (self < 0) == (other < 0) { MAX(self) } else { MIN(self) }) }

    fn saturating_add_signed(self, offset: _) { self.checked_add_signed(offset).unwrap_or(if offset < 0 { MIN(self) } else { MAX(self) }) }
    fn overflowing_add(self, other: _) { (self + other, self.checked_add(other).is_none()) }
    fn overflowing_sub(self, other: _) { (self - other, self.checked_sub(other).is_none()) }
    fn overflowing_mul(self, other: _) { (self * other, self.checked_mul(other).is_none()) }

    // Past 64 factors, only 0, 1 and -1 have not overflowed, and for those the exponent's parity decides.
    fn checked_pow(self, exponent: u32) { (0..exponent.min(64 + exponent % 2)).try_fold(same_type(self, 1), |power, _| power.checked_mul(self)) }
    fn ilog10(self) { self.ilog(10) }

    fn ilog(self, base: _) {
        assert!((self > 0) & (base > 1), "`ilog` needs a positive number and a base above 1");
        std::iter::successors(Some(self), |rest| Some(rest / base)).take_while(|rest| rest >= base).count() as u32
    }

    fn reverse_bits(self) { (0..BITS(self)).fold(same_type(self, 0), |reversed, bit| reversed << 1 | self >> bit & 1) }
    fn leading_ones(self) { (!self).leading_zeros() }
    fn trailing_ones(self) { (!self).trailing_zeros() }
    fn count_ones(self) { count_ones(unsigned(self) as u64) as u32 }
    fn count_zeros(self) { (!self).count_ones() }
    fn leading_zeros(self) { leading_zeros(unsigned(self) as u64) as u32 - (64 - BITS(self)) }
    fn trailing_zeros(self) { (!self & (self - 1)).count_ones() }
    fn rotate_left(self, distance: u32) { self << distance | cast_like(unsigned(self) >> (0 - distance), self) }
    fn rotate_right(self, distance: u32) { self.rotate_left(0 - distance) }
    fn is_power_of_two(self) { self.count_ones() == 1 }
    fn next_power_of_two(self) { if self <= 1 { 1 } else { (MAX(self) >> (self - 1).leading_zeros()) + 1 } }

    fn ilog2(self) {
        assert!(self > 0, "`ilog2` needs a positive number");
        BITS(self) - 1 - self.leading_zeros()
    }

    fn isqrt(self) {
        assert!(self >= 0, "`isqrt` needs a number that is not negative");
        let root = (sqrt(self as f64) as u64).min(0xffff_ffff);
        cast_like(if root * root > self as u64 { root - 1 } else { root }, self)
    }

    fn into(self) { converted(self) }

    fn try_into(self) {
        let narrowed = converted(self | 0);
        some_if((cast_like(narrowed, self) == self) & ((narrowed < 0) == (self < 0)), narrowed).ok_or(())
    }

    fn then(self, make: _) { if self { Some(make()) } else { None } }
    fn then_some(self, value: _) { some_if(self, value) }
}

fn whole_power(base: _, exponent: _) {
    if is_constant(exponent) { constant_power(base, exponent) } else { repeated_squares(base, exponent) }
}

fn repeated_squares(base: _, exponent: _) {
    let mut power = same_type(base, one());
    let mut square = base;
    let mut rest = exponent.unsigned_abs();
    for _ in 0..BITS(rest) - rest.leading_zeros() {
        if rest & 1 == 1 {
            power *= square;
        }
        square *= square;
        rest >>= 1;
    }
    power
}

// Whether integer division has a result.
fn divides(a: _, b: _) { (b != 0) & !((a == MIN(a)) & (a < 0) & (b + 1 == 0)) }

// Unsigned integers that sort as `total_cmp` sorts the floats.
fn ordered_bits(x: _) {
    let bits = to_bits(x);
    let sign = !(MAX(bits) >> 1);
    if bits >= sign { !bits } else { bits | sign }
}
