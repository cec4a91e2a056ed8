//! Loops of Python that could be one call on a stack of matrices.
//!
//! The calls must be many, tiny and of one shape, and must not be part of a stack already. The
//! source must show that they take their operands from a loop's variable, and that no turn of the
//! loop needs the result of an earlier one. Source that cannot be read so gets no finding.

use std::collections::BTreeSet;

use super::Finding;
use crate::script::{self, Language};
use crate::summary::Site;
use crate::view::headline::Whole;
use crate::view::words::{counted, time};
use crate::{Script, Summary};

const MIN_CALLS: u64 = 1000;
/// In a longer call, Python's own work for each turn does not matter.
const MAX_MEAN_NS: f64 = 10_000.0;
/// Python takes longer than this over any turn, and a turn above the upper bound has other work.
const GAP_NS: std::ops::Range<f64> = 150.0..50_000.0;
const NOTABLE: f64 = 0.05;
const MAX_BODY_LINES: u32 = 60;

const STACKABLE: [&str; 12] = [
    "solve", "inv", "det", "slogdet", "cholesky", "qr", "svd", "pinv", "eig", "eigh", "eigvals",
    "eigvalsh",
];

pub(super) fn findings(summary: &Summary, sites: &[Site], whole: Whole) -> Vec<Finding> {
    let stacked: BTreeSet<_> =
        sites.iter().filter(|it| it.has("stacked")).map(|it| it.line).collect();
    let mut seen = BTreeSet::new();
    let findings = sites.iter().filter_map(|site| {
        let (group, advice) = (site.group, advice(site)?);
        (site.language == Language::Python && !stacked.contains(site.line)).then_some(())?;
        (group.calls >= MIN_CALLS && group.mean_ns() <= MAX_MEAN_NS).then_some(())?;
        let ns = group.span().map(|[first, last]| (last - first) as f64)?;
        let is_tight = GAP_NS.contains(&((ns - group.ns) / group.calls as f64));
        (is_tight && whole.share(ns) >= NOTABLE).then_some(())?;
        let (file, line) = script::split(site.line)?;
        (has_independent_turns(summary.scripts.get(file)?, line) && seen.insert(site.line)).then_some(())?;
        let name = if site.library_function.is_empty() { site.routine } else { site.library_function };
        // Without the run's time, the loop is longer than all that shares are parts of.
        let cost = if whole.is_run { whole.cost(ns) } else { time(ns) };
        let message = format!(
            "A loop made {} of {name}, one at a time, in {cost}, of which {} was arithmetic. {advice}.",
            counted(group.calls, "tiny call"),
            time(group.ns)
        );
        Some(Finding::new("stackable_loop", group.calls, ns, message).at(site.line))
    });
    findings.collect()
}

fn advice(site: &Site) -> Option<String> {
    let stack = "Stack the operands along a first axis, and make one call";
    let function = site.library_function;
    let name = function.strip_prefix("np.linalg.").or(function.strip_prefix("scipy.linalg."));
    match (function, name, site.stem()) {
        (_, _, "copy") => None,
        ("", _, "gemm" | "syrk") => Some(format!("{stack}: `a @ b` multiplies each pair")),
        ("", _, "gemv") => Some(format!("{stack}, as in `a @ x[..., None]`")),
        ("", _, "dot" | "dotu") => Some(format!("{stack}, as in `np.einsum(\"ij,ij->i\", x, y)`")),
        (_, Some("solve"), _) => {
            Some(format!("{stack}: `np.linalg.solve(a, b)`, with `b[..., None]` for vectors"))
        }
        (_, Some(name), _) if STACKABLE.contains(&name) => {
            Some(format!("{stack}: `np.linalg.{name}` takes stacks"))
        }
        _ => None,
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn code(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim_end()
}

/// The variables in some code, each with its attributes.
fn names(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == '.'));
    words.filter(|word| word.starts_with(|it: char| it.is_alphabetic() || it == '_'))
}

fn mentions(code: &str, variables: &[&str]) -> bool {
    let is_part = |name: &str, of: &str| {
        name.strip_prefix(of).is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    names(code).any(|name| variables.iter().any(|variable| is_part(name, variable)))
}

/// What a statement writes, and the code that it reads.
fn assignment(statement: &str) -> (Vec<&str>, &str) {
    let (mut depth, mut targets, mut start) = (0, Vec::new(), 0);
    let bytes = statement.as_bytes();
    for (at, &byte) in bytes.iter().enumerate() {
        let before = at.checked_sub(1).map_or(b' ', |at| bytes[at]);
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 0 => {
                targets.extend(names(&statement[start..at]).next());
                start = at + 1;
            }
            b'=' if depth == 0
                && !b"=<>!".contains(&before)
                && bytes.get(at + 1) != Some(&b'=') =>
            {
                targets.extend(names(&statement[start..at]).next());
                // A sum can be taken after the products, but any other update reads its target.
                let is_update = b"@*/%".contains(&before);
                return (targets, if is_update { statement } else { &statement[at + 1..] });
            }
            _ => {}
        }
    }
    // A method may change its object, and a call whose value is dropped may change any argument.
    match statement.trim_start().split_once('(') {
        Some((callee, arguments)) => {
            let only_reads =
                callee.ends_with(".append") || callee == "print" || callee.contains(' ');
            let object = callee.rsplit_once('.').map(|it| it.0);
            (
                object.into_iter().chain(names(arguments).filter(|_| !only_reads)).collect(),
                arguments,
            )
        }
        None => (Vec::new(), statement),
    }
}

/// Whether a line may leave the loop, or may write to a variable where [`assignment`] does not look.
fn is_hard_to_follow(line: &str) -> bool {
    let mut words = names(line);
    let is_compound = words
        .next()
        .is_some_and(|it| matches!(it, "if" | "elif" | "else" | "for" | "while" | "with"));
    is_compound && !line.ends_with(':')
        || line.contains(';')
        || line.contains(":=")
        || line.split('(').skip(1).any(|arguments| arguments.contains("out="))
        || names(line).any(|name| matches!(name, "break" | "return" | "yield"))
}

/// The variables of a `for`, and the code before it.
fn loop_variables(code: &str) -> Option<(Vec<&str>, &str)> {
    let is_word = |&(at, _): &(usize, _)| at == 0 || code[..at].ends_with([' ', ')', ']']);
    let (at, _) = code.match_indices("for ").find(is_word)?;
    Some((names(code[at + 4..].split_once(" in ")?.0).collect(), &code[..at]))
}

fn has_independent_turns(script: &Script, line: u32) -> bool {
    let text = |number| script.line(number).map(code);
    let Some(own) = text(line) else { return false };
    if let Some((variables, element)) = loop_variables(own) {
        return mentions(element, &variables) && !own.contains(":=");
    }
    let is_outside = |depth: usize| move |it: &str| !it.is_empty() && indent(it) < depth;
    let mut before = (line.saturating_sub(MAX_BODY_LINES)..line).rev();
    let header = before.find(|&number| text(number).is_none_or(is_outside(indent(own))));
    let Some((header, (mut varying, _))) = header.and_then(|number| {
        Some((number, loop_variables(text(number)?).filter(|it| it.1.trim().is_empty())?))
    }) else {
        return false;
    };
    let body = (header + 1..).map_while(text).take_while(|it| !is_outside(indent(own))(it));
    let statements: Vec<_> = body.collect();
    if statements.iter().copied().any(is_hard_to_follow) {
        return false;
    }
    let (body, own) = (
        statements.iter().copied().map(assignment).collect::<Vec<_>>(),
        (line - header - 1) as usize,
    );
    // At the start of a turn, all that the body writes is from the turn before.
    let mut carried: Vec<_> = body.iter().flat_map(|(targets, _)| targets).copied().collect();
    for ((targets, read), statement) in body[..own].iter().zip(statements) {
        let (is_carried, is_varying) = (mentions(read, &carried), mentions(read, &varying));
        // Only a plain assignment replaces all that a variable held.
        let written = statement.strip_suffix(read).and_then(|it| it.strip_suffix('='));
        let is_replaced = written.is_some_and(|it| !it.contains(['[', '+', '-']));
        carried.retain(|name| is_carried || !is_replaced || !targets.contains(name));
        varying.extend(targets.iter().filter(|_| is_varying));
    }
    mentions(body[own].1, &varying) && !mentions(body[own].1, &carried)
}

#[cfg(test)]
mod tests {
    /// The call is on the line that has `@`.
    fn is_independent(source: &str) -> bool {
        let mut script = crate::Script::default();
        (1..).zip(source.lines()).for_each(|(number, line)| script.insert(number, line));
        let line = source.lines().position(|line| line.contains('@')).unwrap() + 1;
        super::has_independent_turns(&script, line as u32)
    }

    #[test]
    fn turns_that_index_their_operands_are_independent() {
        for source in [
            "for i in range(n):\n  out[i] = a[i] @ b[i]",
            "out = [p @ q for p, q in zip(a, b)]",
            "for p in a:\n  q = p.T\n\n  out.append(q @ b)  # each\nb = 1",
            "for i in range(n):\n  total += a[i] @ b[i]",
        ] {
            assert!(is_independent(source), "{source}");
        }
    }

    #[test]
    fn recurrences_and_loops_that_cannot_be_read_are_not() {
        for source in [
            "for i in range(n):\n  x = f[i] @ x",
            "for i in range(n):\n  x[i + 1] = f[i] @ x[i]",
            "for i in range(n):\n  x @= f[i]",
            "for f in fs:\n  xs.append(f @ xs[-1])",
            "for f in fs:\n  y = 2 * self.x\n  z = f @ y\n  self.x, n = z, 1",
            "for f in fs:\n  x += 1\n  z = f @ x\n  x[0] = z[0]",
            "for f in fs:\n  z = f @ x\n  if z[0]:\n    break",
            "for i in r:\n  m = y[i] * (x[i] @ w)\n  if m <= 0: w += y[i] * x[i]",
            "for i in r:\n  z = f[i] @ h\n  np.tanh(z, out=h)",
            "for i in r:\n  z = f[i] @ h\n  g = np.tanh(z, out=h)",
            "for f in fs:\n  z = f @ h\n  update(h, z)",
            "for f in fs:\n  z = f @ h\n  n = 1; h = z",
            "for _ in range(n):\n  c = a @ b",
            "c = [a @ b for _ in range(9)]",
            "while x:\n  c = a[i] @ b",
            "def step(f):\n  return f @ x",
        ] {
            assert!(!is_independent(source), "{source}");
        }
    }
}
