//! What to time: shapes from the command line, or the built-in workload.

use std::fmt;
use std::str::FromStr;

use anyhow::anyhow;
use serde::{Deserialize, Serialize};
use vitrum_replay::Job;
use vitrum_report::routines::Standard;

/// One column-major product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub double: bool,
    pub transposed: [bool; 2],
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

/// Each shape with how often one pass of its model calls it.
const WORKLOAD: [(&str, u64); 12] = [
    // BERT-base on 128 tokens: projections, the two feed-forward layers, and attention by head.
    ("sgemm:TN:768x128x768", 48),
    ("sgemm:TN:3072x128x768", 12),
    ("sgemm:TN:768x128x3072", 12),
    ("sgemm:TN:128x128x64", 144),
    ("sgemm:NN:64x128x128", 144),
    // GPT-2 small, decoding one token for eight sequences and for one.
    ("sgemm:NN:2304x8x768", 12),
    ("sgemm:NN:3072x1x768", 12),
    // ResNet-50's 3x3 convolutions, unfolded, in its four stages.
    ("sgemm:NN:3136x64x576", 3),
    ("sgemm:NN:784x128x1152", 4),
    ("sgemm:NN:196x256x2304", 6),
    ("sgemm:NN:49x512x4608", 3),
    // The normal equations of a least-squares fit.
    ("dgemm:TN:256x256x4096", 1),
];

pub fn workload() -> Vec<(Shape, u64)> {
    WORKLOAD.map(|(text, count)| (text.parse().expect("the workload is well formed"), count)).into()
}

fn letter(transposed: bool) -> char {
    if transposed { 'T' } else { 'N' }
}

impl Shape {
    pub fn routine(self) -> &'static str {
        if self.double { "dgemm" } else { "sgemm" }
    }

    fn letters(self) -> String {
        self.transposed.into_iter().map(letter).collect()
    }

    /// As a report shows it.
    pub fn label(self) -> String {
        format!("{}x{}x{} {} col", self.m, self.n, self.k, self.letters())
    }

    pub fn flops(self) -> f64 {
        2.0 * self.m as f64 * self.n as f64 * self.k as f64
    }

    pub fn bytes(self) -> u128 {
        let [m, n, k] = [self.m, self.n, self.k].map(|size| size as u128);
        (m * k + k * n + m * n) * if self.double { 8 } else { 4 }
    }

    /// The same product, as replay makes it.
    pub fn job(self) -> anyhow::Result<Job> {
        let Self { m, n, k, .. } = self;
        let [transa, transb] = self.transposed.map(letter);
        let words = format!("transa={transa} transb={transb} m={m} n={n} k={k}");
        let standard = Standard::find(self.routine()).expect("the table has gemm");
        Job::new(standard, &words).map(|(job, _)| job).map_err(|reason| anyhow!("{self}: {reason}"))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}x{}x{}", self.routine(), self.letters(), self.m, self.n, self.k)
    }
}

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "a shape is [sgemm:|dgemm:][NN:|NT:|TN:|TT:]MxNxK, or N for a square";
        let text = text.trim().to_lowercase();
        let mut parts = text.rsplit(':');
        let size = |word: &str| {
            let size = word.parse().ok().filter(|size| (1..=i32::MAX as usize).contains(size));
            size.ok_or_else(|| format!("{word:?} is not a size from 1 to {}; {FORM}", i32::MAX))
        };
        let sizes = parts.next().unwrap_or_default().split('x').map(size);
        let [m, n, k] = match sizes.collect::<Result<Vec<_>, _>>()?[..] {
            [size] => [size; 3],
            [m, n, k] => [m, n, k],
            ref sizes => return Err(format!("there are {} sizes; {FORM}", sizes.len())),
        };
        let mut shape = Self { double: false, transposed: [false; 2], m, n, k };
        for part in parts {
            match part.as_bytes() {
                b"sgemm" | b"f32" => shape.double = false,
                b"dgemm" | b"f64" => shape.double = true,
                &[a @ (b'n' | b't'), b @ (b'n' | b't')] => {
                    shape.transposed = [a == b't', b == b't']
                }
                _ => {
                    return Err(format!(
                        "{part:?} is neither a routine nor transpositions; {FORM}"
                    ));
                }
            }
        }
        Ok(shape)
    }
}
