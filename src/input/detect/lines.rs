//! The dialects that a file of lines could be in.

use itertools::iproduct;

use super::sample;
use crate::{
    input::lines::{Figure, LinesDialect, SizeLines},
    puzzle::text::{
        line,
        scan::{Break, Scanner},
        size,
        word::Mark,
    },
};

/// The rows that are looked at for sizes and gaps: those of a sample of 8x8 boards.
const ROWS: usize = 8 * sample::RECORDS;

/// Those that use every number of a line, the default first. Any that could not differ on this head are left out.
pub fn candidates(mut head: &str) -> Vec<LinesDialect> {
    let has_hash = line::has_hash_that_may_be_blank(head);
    let mut scanner = Scanner::new(false);
    while !head.is_empty() && scanner.rows.len() < ROWS {
        let part = Scanner::next_part(head);
        head = if scanner.feed(part).is_ok() { &head[part.len()..] } else { "" };
    }
    let rows = &*scanner.rows.make_contiguous();
    // `413705826` above another such board is none.
    let is_board = || {
        rows[1].marks.len() == 1
            && rows[0].cells().len() == rows[1].cells().len()
            && rows[0].cells().len() >= line::FEWEST_CELLS
    };
    let may_have_count = size::is_heading(rows) && matches!(rows[0].marks[..], [Mark::Number(_)]) && !is_board();
    let may_have_sizes = (0..rows.len()).any(|at| size::heading(&rows[at..]).is_some());
    let has_gaps = rows.iter().skip(1).any(|row| row.after == Break::Gap);

    let either = |default: bool, may_differ: bool| [default, !default].into_iter().take(1 + usize::from(may_differ));
    let sizes = [SizeLines::Short, SizeLines::First, SizeLines::All, SizeLines::None];
    let sizes = sizes.into_iter().take(if may_have_sizes { sizes.len() } else { 1 });
    iproduct!(either(false, has_hash), either(true, has_gaps), either(false, may_have_count), sizes)
        .map(|(hash_is_blank, gaps_end_boards, has_count, sizes)| LinesDialect {
            has_count,
            sizes,
            gaps_end_boards,
            figure: None,
            hash_is_blank,
        })
        .collect()
}

/// Those with a figure on each line.
pub fn with_figure(candidates: &[LinesDialect], figure: Figure) -> impl Iterator<Item = LinesDialect> {
    let candidates = candidates.iter().filter(|dialect| dialect.gaps_end_boards);
    candidates.map(move |&dialect| LinesDialect { figure: Some(figure), ..dialect })
}
