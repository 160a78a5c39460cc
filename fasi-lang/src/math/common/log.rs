// Logarithms: with `x = 2^e (1 + f)`, `ln x = e ln 2 + f + tail(f)`.

/// `ln(2^e (1 + f)) + small`: lets a caller put back the rounding error of the argument.
#[inline]
fn ln_plus(e: Real, f: Real, small: Real) -> Real {
    e.mul_add(consts::LN_2, f) + ln_tail(f, e.mul_add(LN_2_LO, small))
}

#[inline]
fn log2_of_split(e: Real, f: Real) -> Real {
    let small = f * LOG2_E_LO;
    let tail = ln_tail(f, 0.0).mul_add(consts::LOG2_E, small);
    e + f.mul_add(consts::LOG2_E, tail)
}

#[inline]
fn log10_of_split(e: Real, f: Real) -> Real {
    let small = e.mul_add(LOG10_2_LO, f * LOG10_E_LO);
    let tail = ln_tail(f, 0.0).mul_add(consts::LOG10_E, small);
    e.mul_add(consts::LOG10_2, f.mul_add(consts::LOG10_E, tail))
}

/// A logarithm of `x`, given its value `finite` for the case that `x` is positive and finite.
#[inline]
fn log_special(x: Real, finite: Real) -> Real {
    if x == 0.0 {
        Real::NEG_INFINITY
    } else if x == Real::INFINITY {
        x
    } else if x > 0.0 {
        finite
    } else {
        Real::NAN
    }
}

/// The natural logarithm.
#[inline]
pub fn ln(x: Real) -> Real {
    if !is_positive_normal(x) {
        let (e, f) = split_any(x);
        return log_special(x, ln_of_split(e, f));
    }
    let (e, f) = split(x);
    ln_of_split(e, f)
}

/// The base-2 logarithm, exact for powers of two.
#[inline]
pub fn log2(x: Real) -> Real {
    if !is_positive_normal(x) {
        let (e, f) = split_any(x);
        return log_special(x, log2_of_split(e, f));
    }
    let (e, f) = split(x);
    log2_of_split(e, f)
}

/// The base-10 logarithm, exact for powers of ten.
#[inline]
pub fn log10(x: Real) -> Real {
    if !is_positive_normal(x) {
        let (e, f) = split_any(x);
        return log_special(x, log10_of_split(e, f));
    }
    let (e, f) = split(x);
    log10_of_split(e, f)
}

/// `ln(1 + x)`, accurate near zero.
#[inline]
pub fn ln_1p(x: Real) -> Real {
    // The error term is wrong only where x is so large that it no longer counts.
    let (u, error) = ordered_sum(1.0, x);
    if !is_positive_normal(u) {
        return log_special(u, 0.0);
    }
    let (e, f) = split(u);
    ln_plus(e, f, error / u).copysign(x)
}
