//! Sets of integers: an interval with a stride.

/// The integers from `lo` to `hi` that are `rest` modulo `step`. The ends of `i64` stand for no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ints {
    pub lo: i64,
    pub hi: i64,
    /// Zero for a single number, which is then `rest`.
    step: i64,
    rest: i64,
}

/// Far enough to stay endless under one sum or product, and near enough not to overflow.
const ENDLESS: i128 = 1 << 100;

fn extended(end: i64) -> i128 {
    match end {
        i64::MIN => -ENDLESS,
        i64::MAX => ENDLESS,
        _ => end.into(),
    }
}

fn clamped(end: i128) -> i64 {
    end.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn gcd(a: i128, b: i128) -> i128 {
    if a == 1 || b == 1 {
        1
    } else if b == 0 {
        a.abs()
    } else {
        gcd(b, a % b)
    }
}

impl Ints {
    pub const ALL: Self = Self { lo: i64::MIN, hi: i64::MAX, step: 1, rest: 0 };
    pub const NATURAL: Self = Self { lo: 0, ..Self::ALL };

    pub fn just(number: i64) -> Self {
        Self { lo: number, hi: number, step: 0, rest: number }
    }

    pub fn between(lo: i64, hi: i64) -> Self {
        if lo == hi { Self::just(lo) } else { Self { lo, hi, ..Self::ALL } }
    }

    fn strided(lo: i128, hi: i128, step: i128, rest: i128) -> Self {
        let (lo, hi) = (clamped(lo), clamped(hi));
        match i64::try_from(step) {
            Ok(step @ 2..) if lo != hi => Self { lo, hi, step, rest: rest.rem_euclid(step.into()) as i64 },
            _ => Self::between(lo, hi),
        }
    }

    pub fn least(self) -> Option<i64> {
        (self.lo != i64::MIN).then_some(self.lo)
    }

    pub fn most(self) -> Option<i64> {
        (self.hi != i64::MAX).then_some(self.hi)
    }

    pub fn single(self) -> Option<i64> {
        self.least().and(self.most()).filter(|_| self.lo == self.hi)
    }

    pub fn contains(self, number: i64) -> bool {
        (self.lo..=self.hi).contains(&number) && (self.step <= 1 || number.rem_euclid(self.step) == self.rest)
    }

    /// Those of them from `lo` to `hi`, if there are any.
    pub fn within(self, lo: i64, hi: i64) -> Option<Self> {
        if self.step <= 1 {
            let (lo, hi) = (lo.max(self.lo), hi.min(self.hi));
            return (lo <= hi).then(|| Self::between(lo, hi));
        }
        let (step, rest) = (i128::from(self.step.max(1)), i128::from(self.rest));
        let (lo, hi) = (extended(lo.max(self.lo)), extended(hi.min(self.hi)));
        let (lo, hi) = (lo + (rest - lo).rem_euclid(step), hi - (hi - rest).rem_euclid(step));
        (clamped(lo) <= clamped(hi)).then(|| Self::strided(lo, hi, step, rest))
    }

    pub fn meet(self, other: Self) -> Option<Self> {
        if other.step == 1 {
            return self.within(other.lo, other.hi);
        }
        let common = gcd(self.step.into(), other.step.into()).max(1);
        let strides_agree = (i128::from(self.rest) - i128::from(other.rest)) % common == 0;
        let (coarse, fine) = if self.step >= other.step { (self, other) } else { (other, self) };
        coarse.within(fine.lo, fine.hi).filter(|_| strides_agree)
    }

    pub fn without(self, number: i64) -> Option<Self> {
        match self.least().zip(self.most()) {
            Some(ends) if ends == (number, number) => None,
            _ if self.least() == Some(number) => self.within(number.saturating_add(1), i64::MAX),
            _ if self.most() == Some(number) => self.within(i64::MIN, number.saturating_sub(1)),
            _ => Some(self),
        }
    }

    pub fn join(self, other: Self) -> Self {
        let apart = i128::from(self.rest) - i128::from(other.rest);
        let step = gcd(gcd(self.step.into(), other.step.into()), apart);
        Self::strided(
            extended(self.lo.min(other.lo)),
            extended(self.hi.max(other.hi)),
            step,
            self.rest.into(),
        )
    }

    /// Sends each end that has moved since `before` to zero, or else to infinity.
    pub fn widened_from(self, before: Self) -> Self {
        let lo = match self.lo {
            lo if lo >= before.lo => lo,
            0.. => 0,
            _ => i64::MIN,
        };
        let hi = if self.hi <= before.hi { self.hi } else { i64::MAX };
        Self { lo, hi, step: self.step.max(1), ..self }.within(lo, hi).unwrap_or(self)
    }

    pub fn plus(self, other: Self) -> Self {
        let sum = |a, b, endless| if a == endless || b == endless { endless } else { a + b };
        let lo = sum(extended(self.lo), extended(other.lo), -ENDLESS);
        let hi = sum(extended(self.hi), extended(other.hi), ENDLESS);
        let step = gcd(self.step.into(), other.step.into());
        Self::strided(lo, hi, step, i128::from(self.rest) + i128::from(other.rest))
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(Self::just(-1)))
    }

    pub fn times(self, other: Self) -> Self {
        let corner = |a, b| extended(a).saturating_mul(extended(b));
        let corners = [self.lo, self.hi].map(|a| [corner(a, other.lo), corner(a, other.hi)]);
        let all = || corners.into_iter().flatten();
        let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let step = gcd(product(self.step, other.rest), product(self.rest, other.step));
        let step = gcd(step, product(self.step, other.step));
        Self::strided(
            all().min().unwrap_or(0),
            all().max().unwrap_or(0),
            step,
            product(self.rest, other.rest),
        )
    }

    /// `divisor` is positive.
    pub fn floor_divided(self, divisor: i64) -> Self {
        let end = |end: Option<i64>, endless| end.map_or(endless, |end| end.div_euclid(divisor));
        Self::between(end(self.least(), i64::MIN), end(self.most(), i64::MAX))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stride_survives_widening() {
        let evens = Ints::just(0).join(Ints::just(2)).widened_from(Ints::just(0)).plus(Ints::just(2));
        assert_eq!((evens.least(), evens.most()), (Some(2), None));
        assert!(evens.contains(1000) && !evens.contains(5));
        assert_eq!(evens.within(3, 5), Some(Ints::just(4)));
        assert_eq!(evens.meet(Ints::just(7)), None);
    }

    #[test]
    fn every_operation_holds_all_its_results() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut some = || {
            let members = [(); 3].map(|()| random.i64(-9..10));
            let set = members.map(Ints::just).into_iter().reduce(Ints::join).unwrap();
            (members[0], if random.bool() { set.widened_from(Ints::just(members[1])) } else { set })
        };
        for _ in 0..5000 {
            let ((a, left), (b, right)) = (some(), some());
            assert!(left.plus(right).contains(a + b) && left.minus(right).contains(a - b));
            assert!(left.times(right).contains(a * b) && left.floor_divided(3).contains(a.div_euclid(3)));
            assert!(!right.contains(a) || left.meet(right).unwrap().contains(a));
            assert!(a == b || left.without(b).unwrap().contains(a));
        }
    }
}
