//! The little number theory that lengths need.

/// The prime factors of `n`, smallest first and with repeats. Divisors above `most` are not tried,
/// so a last factor above `most²` may be composite.
pub(crate) fn factors(mut n: usize, most: usize) -> impl Iterator<Item = usize> {
    let mut divisor = 2;
    std::iter::from_fn(move || {
        while divisor <= most && divisor * divisor <= n {
            if n.is_multiple_of(divisor) {
                n /= divisor;
                return Some(divisor);
            }
            divisor += 1 + divisor % 2;
        }
        (n > 1).then(|| std::mem::replace(&mut n, 1))
    })
}

/// Whether `n` is a prime that fits in 32 bits.
pub(crate) fn is_small_prime(n: usize) -> bool {
    u32::try_from(n).is_ok() && factors(n, u16::MAX.into()).next() == Some(n)
}

/// `1, g, g², …` without end, for a `g` whose powers are all the nonzero residues of an odd prime
/// that fits in 32 bits.
pub(crate) fn generator_powers(prime: usize) -> impl Iterator<Item = u32> {
    let modulus = prime as u64;
    let power = |base: u64, exponent: usize| {
        (0..=exponent.ilog2()).rev().fold(1, |power, bit| {
            power * power % modulus * if exponent >> bit & 1 == 1 { base } else { 1 } % modulus
        })
    };
    let generates =
        |&g: &u64| factors(prime - 1, u16::MAX.into()).all(|it| power(g, (prime - 1) / it) != 1);
    let generator = (2..modulus).find(generates).expect("every prime has a generator");
    std::iter::successors(Some(1), move |&last| Some((last as u64 * generator % modulus) as u32))
}
