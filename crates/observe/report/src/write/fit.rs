//! Fits text to the width of a terminal, or of a message that it is pasted into.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::printable;

const WIDTH: usize = 100;
const GAP: usize = 2;

/// A sentence as lines that fit, with the later ones indented. A long word is left whole.
pub fn wrapped(sentence: &str) -> String {
    let (mut text, mut used) = (String::new(), 0);
    for word in printable(sentence).split(' ') {
        if used > 0 && used + 1 + word.width() > WIDTH {
            text.push_str("\n  ");
            used = 2;
        } else if used > 0 {
            text.push(' ');
            used += 1;
        }
        text.push_str(word);
        used += word.width();
    }
    text + "\n"
}

/// As many of the characters as leave room for an ellipsis.
fn within(characters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    let mut used = 1;
    characters.take_while(move |it| {
        used += it.width().unwrap_or(1);
        used <= width
    })
}

fn beginning(text: &str, width: usize) -> String {
    if text.width() <= width {
        text.to_owned()
    } else {
        within(text.chars(), width).chain(['…']).collect()
    }
}

pub(super) fn ending(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let kept: Vec<_> = within(text.chars().rev(), width).chain(['…']).collect();
    kept.into_iter().rev().collect()
}

/// Lays out a table as [`super::table`] does. If it is too wide, the columns in `spare` go in turn,
/// and then the widest text is cut.
pub fn fitted_table(mut titles: Vec<String>, mut rows: Vec<Vec<String>>, spare: &[&str]) -> String {
    rows.iter_mut().flatten().for_each(|cell| *cell = printable(cell));
    let width = |(at, title): (usize, &String)| {
        rows.iter()
            .map(|row| row[at].width())
            .fold(title.trim_start_matches('>').width(), usize::max)
    };
    let mut widths: Vec<_> = titles.iter().enumerate().map(width).collect();
    let is_too_wide =
        |widths: &[usize]| widths.iter().map(|it| it + GAP).sum::<usize>() > WIDTH + GAP;
    for title in spare {
        if let Some(at) = titles.iter().position(|it| it == title).filter(|_| is_too_wide(&widths))
        {
            titles.remove(at);
            widths.remove(at);
            rows.iter_mut().for_each(|row| _ = row.remove(at));
        }
    }
    while is_too_wide(&widths) {
        let texts = (0..widths.len())
            .filter(|&at| !titles[at].starts_with('>') && widths[at] > titles[at].width());
        let Some(widest) = texts.max_by_key(|&at| widths[at]) else { break };
        widths[widest] -= 1;
    }
    let cut = |row: Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| beginning(cell, width)).collect()
    };
    super::table(&titles.iter().map(String::as_str).collect::<Vec<_>>(), rows.into_iter().map(cut))
        + "\n"
}
