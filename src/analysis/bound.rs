//! Upper bounds on counts, as formulas in a workflow's inputs.

use std::fmt;
use std::sync::Arc;

/// A formula with more products than this speaks only of its largest count.
const MOST_PRODUCTS: usize = 48;
const LARGEST: &str = "largest_count";

/// A sum of products of counts that are never negative, so that it only grows with each of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    constant: u64,
    /// The factors of each are sorted.
    products: Vec<(Vec<Arc<Count>>, u64)>,
    is_unbounded: bool,
    /// Worked out beside the formula, since a count may have a cap that the formula does not show.
    max: Option<u64>,
}

/// `ceil((parts + offset) / divisor)`, or zero if that is less.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    pub parts: Vec<(Quantity, i64)>,
    pub offset: i64,
    pub divisor: i64,
}

/// Something that only a run knows, such as `len(files)`: the largest that it gets or, where it is
/// subtracted, the least.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity {
    pub name: String,
    /// What the inputs' defaults make it, unless they only stand in for something to be given.
    pub default: Option<i64>,
}

impl Count {
    fn at(&self, given: &impl Fn(&Quantity) -> Option<i64>) -> Option<u64> {
        let add = |sum: i64, (quantity, times): &(Quantity, i64)| {
            Some(sum.saturating_add(given(quantity)?.saturating_mul(*times)))
        };
        let sum = self.parts.iter().try_fold(self.offset, add)?;
        Some((sum.max(0) as u64).div_ceil(self.divisor as u64))
    }

    /// `(k, c)` if it is `max(0, c - k)` for a count `c` of one quantity alone.
    fn lessened(&self) -> Option<(u64, Self)> {
        let is_plain =
            matches!(self.parts[..], [(_, 1..)]) && self.offset < 0 && self.offset % self.divisor == 0;
        is_plain.then(|| ((self.offset / self.divisor).unsigned_abs(), Self { offset: 0, ..self.clone() }))
    }
}

impl Default for Bound {
    fn default() -> Self {
        0.into()
    }
}

impl From<u64> for Bound {
    fn from(constant: u64) -> Self {
        Self { constant, products: Vec::new(), is_unbounded: false, max: Some(constant) }
    }
}

impl From<Count> for Bound {
    fn from(mut count: Count) -> Self {
        let max = count.at(&|quantity| quantity.default);
        if count.parts.is_empty() {
            return max.unwrap_or(0).into();
        }
        let is_sum =
            count.divisor == 1 && count.offset >= 0 && count.parts.iter().all(|(_, times)| *times > 0);
        if !is_sum {
            count.parts.sort_by_key(|(_, times)| *times < 0);
            return Self { products: vec![(vec![Arc::new(count)], 1)], max, ..0.into() };
        }
        let mut sum = Self { max, ..(count.offset as u64).into() };
        for (quantity, times) in count.parts {
            sum.merge(
                &[Arc::new(Count { parts: vec![(quantity, 1)], offset: 0, divisor: 1 })],
                times as u64,
                u64::saturating_add,
            );
        }
        sum
    }
}

impl Bound {
    pub const UNBOUNDED: Self = Self { constant: 0, products: Vec::new(), is_unbounded: true, max: None };

    /// The greatest number that it can be, if there is one.
    pub fn max(&self) -> Option<u64> {
        self.max.filter(|max| *max != u64::MAX)
    }

    pub fn is_unbounded(&self) -> bool {
        self.is_unbounded
    }

    /// The number, if it rests on no quantity.
    pub fn constant(&self) -> Option<u64> {
        (!self.is_unbounded && self.products.is_empty()).then_some(self.constant)
    }

    /// Each quantity that it rests on, once.
    pub fn quantities(&self) -> Vec<&Quantity> {
        let counts = self.products.iter().flat_map(|(factors, _)| factors);
        let mut quantities: Vec<_> =
            counts.flat_map(|count| &count.parts).map(|(quantity, _)| quantity).collect();
        quantities.sort_unstable();
        quantities.dedup();
        quantities
    }

    /// The formula's value, if each quantity is given.
    pub fn at(&self, given: impl Fn(&Quantity) -> Option<i64>) -> Option<u64> {
        let product = |(factors, times): &(Vec<Arc<Count>>, u64)| {
            factors.iter().try_fold(*times, |product, count| Some(product.saturating_mul(count.at(&given)?)))
        };
        let start = (!self.is_unbounded).then_some(self.constant)?;
        self.products.iter().try_fold(start, |sum, each| Some(sum.saturating_add(product(each)?)))
    }

    pub(super) fn capped(self, cap: Option<u64>) -> Self {
        let max = self.max.into_iter().chain(cap).min();
        match (self.constant(), max) {
            (Some(_), Some(max)) | (_, Some(max @ 0)) => max.into(),
            (_, Some(max)) if self.is_unbounded => max.into(),
            _ => Self { max, ..self },
        }
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        self.combine(other, u64::saturating_add)
    }

    /// A bound on both.
    pub(super) fn or(&self, other: &Self) -> Self {
        self.combine(other, u64::max)
    }

    /// What must be added to `other` to get a bound on this.
    pub(super) fn beyond(&self, other: &Self) -> Self {
        if other.is_unbounded {
            return self.clone();
        }
        let mut rest = self.combine(other, u64::saturating_sub);
        rest.products.retain(|(_, times)| *times > 0);
        Self {
            max: self.max.map(|max| max.saturating_sub(other.max.unwrap_or(0))).or(rest.constant()),
            ..rest
        }
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        if self.constant() == Some(0) || other.constant() == Some(0) {
            return 0.into();
        } else if self.is_unbounded || other.is_unbounded {
            return Self::UNBOUNDED;
        }
        let max = self.max.zip(other.max).map(|(a, b)| a.saturating_mul(b));
        let mut product = Self { max, ..0.into() };
        for (left, a) in self.summands() {
            for (right, b) in other.summands() {
                let mut factors = [left, right].concat();
                factors.sort();
                product.merge(&factors, a.saturating_mul(b), u64::saturating_add);
            }
        }
        product.shortened()
    }

    fn summands(&self) -> impl Iterator<Item = (&[Arc<Count>], u64)> {
        let products = self.products.iter().map(|(factors, times)| (&factors[..], *times));
        std::iter::once((&[][..], self.constant)).filter(|(_, times)| *times > 0).chain(products)
    }

    fn combine(&self, other: &Self, both: impl Fn(u64, u64) -> u64 + Copy) -> Self {
        if self.is_unbounded || other.is_unbounded {
            return Self::UNBOUNDED;
        }
        let max = self.max.zip(other.max).map(|(a, b)| both(a, b));
        if self.products.is_empty() && other.products.is_empty() {
            return Self { max, ..both(self.constant, other.constant).into() };
        }
        let mut result = Self { max, ..self.clone() };
        other.summands().for_each(|(factors, times)| result.merge(factors, times, both));
        result.shortened()
    }

    fn merge(&mut self, factors: &[Arc<Count>], times: u64, both: impl Fn(u64, u64) -> u64) {
        match self.products.iter_mut().find(|(own, _)| own == factors) {
            _ if factors.is_empty() => self.constant = both(self.constant, times),
            Some((_, own)) => *own = both(*own, times),
            None => self.products.push((factors.to_vec(), both(0, times))),
        }
    }

    fn shortened(mut self) -> Self {
        if self.products.len() > MOST_PRODUCTS {
            let largest = Quantity { name: LARGEST.into(), default: None };
            let largest = Arc::new(Count { parts: vec![(largest, 1)], offset: 0, divisor: 1 });
            for (factors, times) in std::mem::take(&mut self.products) {
                self.merge(&vec![largest.clone(); factors.len()], times, u64::saturating_add);
            }
        }
        self
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut pieces: Vec<_> =
            self.parts.iter().map(|(quantity, times)| (*times, &quantity.name[..])).collect();
        pieces.extend((self.offset != 0).then_some((self.offset, "")));
        pieces.sort_by_key(|(times, _)| *times < 0);
        let mut sum = String::new();
        for (index, &(times, name)) in pieces.iter().enumerate() {
            sum += [["", "-"], [" + ", " - "]][usize::from(index > 0)][usize::from(times < 0)];
            sum += &product_text(
                times.unsigned_abs(),
                [name.to_owned()].into_iter().filter(|name| !name.is_empty()),
            );
        }
        if pieces.iter().any(|(times, _)| *times < 0) {
            sum = format!("max(0, {sum})");
        } else if pieces.len() > 1 {
            sum = format!("({sum})");
        }
        if self.divisor == 1 { out.write_str(&sum) } else { write!(out, "ceil({sum} / {})", self.divisor) }
    }
}

fn product_text(times: u64, factors: impl Iterator<Item = String>) -> String {
    let mut factors: Vec<_> = factors.collect();
    if times != 1 || factors.is_empty() {
        factors.insert(0, if times == u64::MAX { "too_many".into() } else { times.to_string() });
    }
    factors.join(" * ")
}

/// `2 + 3 * len(files)`, or `unbounded`.
impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_unbounded {
            return out.write_str("unbounded");
        }
        let (mut constant, mut products) = (self.constant, self.products.clone());
        products.sort_by_key(|(factors, _)| factors.len());
        let mut summands = Vec::new();
        for (factors, times) in &products {
            // A loop that tests last runs `1 + max(0, n - 1)` times, which reads better as `max(1, n)`.
            if let [only] = &factors[..]
                && let Some((least, count)) = only.lessened()
                && let Some(rest) = constant.checked_sub(least.saturating_mul(*times))
            {
                constant = rest;
                summands.push(product_text(*times, [format!("max({least}, {count})")].into_iter()));
            } else {
                summands.push(product_text(*times, factors.iter().map(|count| count.to_string())));
            }
        }
        if constant > 0 || summands.is_empty() {
            summands.insert(0, product_text(constant, std::iter::empty()));
        }
        out.write_str(&summands.join(" + "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(name: &str, offset: i64, divisor: i64) -> Bound {
        Count { parts: vec![(Quantity { name: name.into(), default: None }, 1)], offset, divisor }.into()
    }

    #[test]
    fn formulas_read_as_people_write_them() {
        let files = count("len(files)", 0, 1).capped(Some(200));
        let calls = files.times(&3.into()).plus(&2.into());
        assert_eq!((calls.to_string().as_str(), calls.max()), ("2 + 3 * len(files)", Some(602)));
        assert_eq!(count("n", -1, 1).plus(&1.into()).times(&4.into()).to_string(), "4 * max(1, n)");
        assert_eq!(count("n", -10, 10).plus(&1.into()).to_string(), "max(1, ceil(n / 10))");
        assert_eq!(count("n", 1, 2).times(&files).to_string(), "len(files) * ceil((n + 1) / 2)");
        assert_eq!(Bound::UNBOUNDED.times(&0.into()).to_string(), "0");
    }
}
