//! The roofline, as SVG.

use maud::{Markup, html};

use super::printable;
use crate::Machine;
use crate::view::{Cell, Point};

const MOST_POINTS: usize = 200;
/// A call or two at start-up would otherwise stretch the axes.
const LEAST_SHARE: f64 = 1e-4;
const MOST_LABELS: usize = 5;
const WIDTH: f64 = 620.0;
const HEIGHT: f64 = 350.0;

/// A logarithmic axis over whole powers of ten.
struct Axis {
    powers: [i32; 2],
    pixels: [f64; 2],
}

impl Axis {
    /// It ends at or above the largest value, and spans at most seven powers.
    fn covering(values: impl Iterator<Item = f64> + Clone, pixels: [f64; 2]) -> Self {
        let logs = values.map(|value| value.log10().clamp(-30.0, 30.0));
        let high = logs.clone().fold(f64::MIN, f64::max).ceil() as i32;
        let low = logs.fold(f64::MAX, f64::min).floor() as i32;
        Self { powers: [low.clamp(high - 7, high - 2), high], pixels }
    }

    fn ends(&self) -> [f64; 2] {
        self.powers.map(|power| 10f64.powi(power))
    }

    fn place(&self, value: f64) -> f64 {
        let ([low, high], [start, end]) = (self.powers.map(f64::from), self.pixels);
        let part = ((value.log10() - low) / (high - low)).clamp(0.0, 1.0);
        ((start + part * (end - start)) * 10.0).round() / 10.0
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (self.powers[0]..=self.powers[1]).map(|power| {
            let (value, decimals) = (10f64.powi(power), (-power).max(0) as usize);
            (self.place(value), format!("{value:.decimals$}"))
        })
    }
}

/// `points` come with the longest time first.
pub(super) fn roofline(machine: &Machine, points: &[Point]) -> Option<Markup> {
    let notable = points.partition_point(|it| it.share >= LEAST_SHARE);
    let points = points.get(..notable.min(MOST_POINTS)).filter(|it| !it.is_empty())?;
    let roofs = [("f64", machine.f64_gflops), ("f32", 2.0 * machine.f64_gflops)];
    let ridge = |gflops: f64| machine.memory_gbs.map_or(0.0, |rate| gflops / rate);
    let corners = machine
        .memory_gbs
        .into_iter()
        .flat_map(|_| [ridge(roofs[0].1) / 4.0, ridge(roofs[1].1) * 4.0]);
    let x = Axis::covering(
        points.iter().map(|it| it.flops_per_byte).chain(corners),
        [52.0, WIDTH - 16.0],
    );
    let rates = points.iter().map(|it| it.gflops_per_thread).chain([roofs[0].1, roofs[1].1 * 1.3]);
    let y = Axis::covering(rates, [HEIGHT - 42.0, 10.0]);
    let ([left, right], [bottom, top]) = (x.pixels, y.pixels);

    // The slope enters through the left edge or the bottom one.
    let start = x.ends()[0].max(ridge(y.ends()[0]));
    let roof = |gflops: f64| {
        let entry = machine.memory_gbs.map_or(gflops, |rate| gflops.min(start * rate));
        let (corner, level) = (x.place(ridge(gflops).max(start)), y.place(gflops));
        format!("{},{} {corner},{level} {right},{level}", x.place(start), y.place(entry))
    };
    let centre = |it: &Point| (x.place(it.flops_per_byte), y.place(it.gflops_per_thread));
    let radius = |it: &Point| 3.0 + (it.share.sqrt() * 100.0).round() / 10.0;
    let spots: Vec<_> = points.iter().map(|it| (centre(it), radius(it), &*it.label)).collect();
    let levels = roofs.map(|(_, gflops)| y.place(gflops));

    Some(html! {
        svg #roofline viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label="Roofline plot" {
            @for (at, label) in x.ticks() {
                line.grid x1=(at) x2=(at) y1=(top) y2=(bottom) {}
                text x=(at) y=(bottom + 16.0) text-anchor="middle" { (label) }
            }
            @for (at, label) in y.ticks() {
                line.grid x1=(left) x2=(right) y1=(at) y2=(at) {}
                text x=(left - 6.0) y=(at + 4.0) text-anchor="end" { (label) }
            }
            text x=((left + right) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { "FLOP per byte of operands" }
            text transform=(format!("translate(12 {}) rotate(-90)", (top + bottom) / 2.0)) text-anchor="middle" {
                "GFLOP/s per thread"
            }
            @for (row, (name, gflops)) in [0.0, 1.0].into_iter().zip(roofs.into_iter().rev()) {
                polyline class={ "roof " (name) } points=(roof(gflops)) {}
                text class=(name) x=(left + 8.0) y=(top + 16.0 + 15.0 * row) {
                    (format!("{name}: {gflops:.0} GFLOP/s"))
                }
            }
            @if let Some(rate) = machine.memory_gbs {
                text x=(left + 8.0) y=(top + 46.0) { (format!("memory: {rate:.0} GB/s")) }
            }
            @for (point, &((cx, cy), r, _)) in points.iter().zip(&spots) {
                circle class=(if point.is_double { "f64" } else { "f32" }) cx=(cx) cy=(cy) r=(r) {
                    title {
                        (printable(&point.label)) ": " (Cell::Rate(point.gflops_per_thread).shown())
                        " GFLOP/s per thread, " (Cell::Share(point.share).shown()) " of the time"
                    }
                }
            }
            @for (at_x, at_y, label) in labels(&spots, [left, right], levels, bottom) {
                text.label x=(at_x) y=(at_y) text-anchor="middle" { (label) }
            }
        }
        p.total {
            "Circles are shapes, sized by time. Those above the slope ran from cache."
        }
    })
}

/// Names for the largest circles, under or over them, where they cover nothing that matters.
fn labels(
    spots: &[((f64, f64), f64, &str)],
    [left, right]: [f64; 2],
    roofs: [f64; 2],
    bottom: f64,
) -> Vec<(f64, f64, String)> {
    const LETTER: f64 = 6.2;
    // Each box is a centre, half a width and half a height.
    let mut taken: Vec<_> =
        spots.iter().take(4 * MOST_LABELS).map(|&((x, y), r, _)| [x, y, r, r]).collect();
    taken.extend(roofs.map(|level| [right, level, (right - left) / 2.0, 0.0]));
    let placed = spots.iter().take(MOST_LABELS).filter_map(|&((x, y), radius, label)| {
        let label: String = printable(label).split(' ').take(2).collect::<Vec<_>>().join(" ");
        let label: String = label.chars().take(28).collect();
        let half = label.chars().count() as f64 * LETTER / 2.0;
        let (beside, beyond) = (radius + half + 3.0, radius + 9.0);
        let places = [(0.0, beyond), (0.0, -beyond), (beside, 0.0), (-beside, 0.0)];
        let mut boxes = places.into_iter().map(|(dx, dy)| [x + dx, y + dy, half, 6.0]);
        let free = boxes.find(|ours| {
            let clears = |it: &[f64; 4]| {
                (0..2).any(|axis| (ours[axis] - it[axis]).abs() > ours[axis + 2] + it[axis + 2])
            };
            let fits =
                ours[0] - half > left && ours[0] + half < right + 14.0 && ours[1] + 6.0 < bottom;
            fits && taken.iter().all(clears)
        })?;
        taken.push(free);
        Some((free[0].round(), free[1].round() + 4.0, label))
    });
    placed.collect()
}
