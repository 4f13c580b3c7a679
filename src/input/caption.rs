//! What a title, a label or a comment says of the boards near it.

use std::io::{self, BufRead, Read};

use super::{
    MAX_RECORD_BYTES,
    error::Cause,
    names::{self, Role},
    options::Options,
    record::metric_named,
};
use crate::puzzle::{
    Layout, Metric, Shape,
    text::{
        self, GroupText,
        line::{self, FEWEST_CELLS},
        word::words,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Start,
    Goal,
    /// The goal of a board that has been labelled as a start. With none, it may be any solved board.
    Solved,
    /// After a labelled start, the goal or the place where a player stopped.
    End,
    /// It names the goal, as `Goal: spiral` does.
    Layout(Layout),
    /// It may be a goal's label, as `Our goal today` may.
    MayLabelGoal,
    /// It gives a goal that cannot be read there, as `# goal: 1 2 3 0` and `Goal: spirl` do.
    UnreadGoal,
}

/// Fails if the caption gives groups or a metric that no flag overrules, since only columns and keys can give those.
pub(super) fn meaning(text: &str, options: &Options) -> Result<Option<Meaning>, Cause> {
    let text = line::without_timestamp(text).trim_matches(|c: char| c.is_whitespace() || ",;#/".contains(c));
    let (label, value) = text.rsplit_once([':', '=']).map_or((text, ""), |(label, value)| (label, value.trim()));
    let value = value.trim_matches(['"', '\'', ',', ';', '\t']);
    match Role::of(label) {
        Some(Role::Groups) if options.groups.is_none() && value.parse().is_ok_and(|it: GroupText| is_named(&it)) => {
            return Err(Cause::Unread { what: "a grouping", flag: "--grouping" });
        }
        Some(Role::Metric) if options.metric.is_none() && metric_named(value) == Some(Metric::MultiTile) => {
            return Err(Cause::Unread { what: "a metric", flag: "--metric" });
        }
        _ => {}
    }
    let mentions_goal = names::mentions_goal(text);
    if let Some(layout) = last_layout(text).filter(|_| mentions_goal) {
        return Ok(Some(Meaning::Layout(layout)));
    } else if mentions_goal
        && (board_in(text).is_some() || names::words(text).any(|word| Layout::named(&word).is_some()))
    {
        return Ok(Some(Meaning::UnreadGoal));
    } else if value.contains(char::is_numeric) && value.parse::<Shape>().is_err() {
        // `Goal: 20 moves` is a figure.
        return Ok(None);
    }
    Ok(match Role::of(text).or_else(|| assigned(text)) {
        Some(Role::Start) => Some(Meaning::Start),
        Some(Role::Goal | Role::Target) => Some(Meaning::Goal),
        Some(Role::End) => Some(Meaning::End),
        Some(Role::Solved) => Some(Meaning::Solved),
        // These two say nothing as the names of columns, so they have no role.
        _ if names::words(text).eq(["from"]) => Some(Meaning::Start),
        _ if names::words(text).eq(["expected"]) => Some(Meaning::MayLabelGoal),
        _ if Role::of(label) == Some(Role::Goal) => Some(Meaning::UnreadGoal),
        _ => mentions_goal.then_some(Meaning::MayLabelGoal),
    })
}

/// The same for a comment after cells. It labels nothing, since it may be about any of the lines near it.
pub(super) fn meaning_of_remark(text: &str, options: &Options) -> Result<Option<Meaning>, Cause> {
    // A quick test for "goal" or "target" in any usual case, since every line of a long file may have a remark.
    if !text.contains([':', '=']) && !["oal", "OAL", "arget", "ARGET"].iter().any(|word| text.contains(word)) {
        return Ok(None);
    }
    Ok(match meaning(text, options)? {
        Some(Meaning::Goal) => Some(Meaning::UnreadGoal),
        meaning => meaning.filter(|meaning| matches!(meaning, Meaning::Layout(_) | Meaning::UnreadGoal)),
    })
}

fn is_named(groups: &GroupText) -> bool {
    matches!(groups, GroupText::Named(_) | GroupText::Cells(_, Some(_)))
}

/// The role of the variable in code such as `static int[] goalBoard =` or `self.start =`, if just one name has any.
fn assigned(text: &str) -> Option<Role> {
    let names = text.strip_suffix('=')?.split(|c: char| !c.is_alphanumeric() && c != '_');
    let mut roles = names.filter_map(Role::of).filter(|&role| role == Role::Start || role.is_goal());
    roles.next().filter(|_| roles.next().is_none())
}

/// The layout whose name a text ends with.
fn last_layout(text: &str) -> Option<Layout> {
    let words: Vec<_> = names::words(text).collect();
    let ending = |count: usize| Layout::named(&words[words.len().checked_sub(count)?..].join("-"));
    ending(1).or_else(|| ending(2))
}

/// The number of cells of a board that a caption holds after its words.
pub(super) fn board_in(text: &str) -> Option<usize> {
    let is_word = |word: &&str| word.len() > 1 && !word.contains(char::is_numeric);
    let last_digit = text.rfind(char::is_numeric)?;
    let start = words(&text[..last_digit]).filter(|word| is_word(&word.text)).last().map_or(0, |word| word.end());
    let end = words(text).find(|word| word.at > last_digit && is_word(&word.text)).map_or(text.len(), |word| word.at);
    let cells = text[start..end].trim_start_matches([':', '=', ',', ';', ' ', '\t']);
    let is_long = cells.matches(char::is_numeric).count() + 1 >= FEWEST_CELLS;
    is_long.then(|| text::read_goal(cells, None).ok())?.map(|goal| goal.shape().cells())
}

/// Whether that board is too large to be a figure, such as the year 2031.
pub(super) fn has_large_board(text: &str) -> bool {
    board_in(text).is_some_and(|cells| cells > FEWEST_CELLS)
}

/// Whether a comment begins as the number of a board would, as in `Puzzle #1: ..`.
pub(super) fn begins_with_number(comment: &str) -> bool {
    comment.trim_start().strip_prefix('#').is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}

/// The first line of a text that is a comment with a board in it.
pub(super) fn first_commented_board(mut text: impl BufRead) -> io::Result<Option<usize>> {
    let mut bytes = Vec::new();
    let mut line = 1;
    while text.by_ref().take(MAX_RECORD_BYTES as u64).read_until(b'\n', &mut bytes)? > 0 {
        if let [b'#', ..] | [b'/', b'/', ..] = bytes.trim_ascii_start() {
            let comment = String::from_utf8_lossy(bytes.trim_ascii());
            if !begins_with_number(&comment) && has_large_board(comment.trim_start_matches(['#', '/'])) {
                return Ok(Some(line));
            }
        }
        line += usize::from(bytes.ends_with(b"\n"));
        bytes.clear();
    }
    Ok(None)
}
