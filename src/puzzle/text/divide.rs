//! Finds where the next board ends.
//!
//! ```text
//! text  = [count] board...
//! board = [size] (lines | name line)
//! ```
//!
//! No board has a tile twice, so its lines end before the first that repeats one, or sooner at a gap. Of the few
//! cuts that this leaves, the one is taken that makes a board and leaves the most others, or nothing. If none
//! does, the one with the fewest cells out of place is most likely what was meant, and its refusal is the one to give.

use std::cell::Cell;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Cause, MAX_CELLS, Numbering, Rules, TextError,
    piece::{Order, Piece, Stated, lines, misplaced},
    role::Role,
    scan::{Enclosure, Joint, TextRow},
    word::{self, Mark},
};
use crate::puzzle::{Board, Shape};

/// The most rows that are looked at for the cause of a refusal.
const MAX_BLOCK: usize = 10_000;

/// The boards after a cut that are read to choose it, unless it is like the cut before.
const LOOK_AHEAD: usize = 3;

/// What the boards so far say of the next.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    /// A size holds for the boards after the first too, where it fits.
    heading: Option<Stated>,
    /// The lines of the last board, and whether it had a number.
    previous: Option<(usize, bool)>,
    /// The cells of its last row.
    width: usize,
    /// Whether the text has goals, so that a labelled board may repeat tiles.
    has_goals: bool,
}

impl History {
    /// Whether a line that is a board by itself can be nothing else.
    pub fn is_at_rest(&self) -> bool {
        self.heading.is_none() && self.previous == Some((1, false))
    }
}

/// One way to take a board from the front of some rows.
#[derive(Clone, Copy)]
pub(super) struct Cut<'a> {
    /// The rows before the piece, which give a count or a size.
    pub skipped: usize,
    pub count: Option<usize>,
    pub piece: Piece<'a>,
}

impl Cut<'_> {
    pub fn end(&self) -> usize {
        self.skipped + self.piece.rows.len()
    }

    pub fn after(&self, history: History) -> History {
        let has_goals = history.has_goals || self.piece.rows[0].role.is_some_and(Role::is_goal);
        let width = self.piece.rows.last().map_or(0, |row| row.marks.len());
        History { heading: self.piece.heading, previous: Some(self.pattern()), width, has_goals }
    }

    fn pattern(&self) -> (usize, bool) {
        (lines(self.piece.rows).count(), self.piece.name > 0 && self.piece.rows[0].marks[0].is_number())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Divider<'a> {
    /// Never empty.
    pub rows: &'a [TextRow],
    pub rules: Rules,
    pub history: History,
    /// Set when the answer may depend on rows beyond these.
    pub wants_more: &'a Cell<bool>,
}

impl<'a> Divider<'a> {
    pub fn next(self) -> (Cut<'a>, Result<Board, TextError>) {
        let mut best = (0, None);
        for (cut, board) in self.cuts().filter_map(|cut| Some((cut, cut.piece.board().ok()?))) {
            let depth = match self.history.previous == Some(cut.pattern()) {
                true => usize::from(cut.skipped > 0 || cut.pattern().0 > 1),
                false => LOOK_AHEAD,
            };
            match self.boards_after(&cut, depth) {
                found if found == depth => return (cut, Ok(board)),
                found if found > best.0 => best = (found, Some((cut, Ok(board)))),
                _ => {}
            }
        }
        best.1.unwrap_or_else(|| self.nearest())
    }

    /// How many boards can be read after a cut, up to `most`, which the end of the boards counts for too.
    fn boards_after(self, cut: &Cut<'a>, most: usize) -> usize {
        let rest = Self { rows: &self.rows[cut.end()..], history: cut.after(self.history), ..self };
        if most == 0 || rest.rows.first().is_none_or(|row| row.role.is_some()) {
            return most;
        }
        let valid = rest.cuts().filter(|cut| cut.piece.board().is_ok());
        let counts = valid.map(|cut| 1 + rest.boards_after(&cut, most - 1));
        counts.take_while_inclusive(|&count| count < most).max().unwrap_or(0)
    }

    /// The cuts that could make a board, the likeliest first.
    fn cuts(self) -> impl Iterator<Item = Cut<'a>> {
        self.beginnings().flat_map(move |start| {
            let body = start.piece.rows;
            let kinds = [true, false].into_iter().filter(|&packed| !packed || body[0].marks.len() == 1);
            let runs = kinds.map(move |packed| self.run(body, packed));
            let ends = runs
                .flat_map(move |run| self.sections(body, run).into_iter().chain([run]))
                .chain([self.take(body, 1)])
                .dedup();
            let tie = self.tie(&start);
            let cuts = ends.flat_map(move |end| self.namings(start, end));
            cuts.filter(move |cut| tie.is_none_or(|(lines, _)| lines == cut.pattern().0))
        })
    }

    /// The ways to take the first rows for a count and a size. Each has all the other rows for its piece.
    fn beginnings(self) -> impl Iterator<Item = Cut<'a>> {
        let Self { rows, rules, history, .. } = self;
        let count = match heading_cells(rows) {
            &[Mark::Number(count)] if history.previous.is_none() => Some(count as usize),
            _ => None,
        };
        // In a stack of narrow boards, any row may look like a size.
        let is_shorter = rows.get(1).is_some_and(|next| next.marks.len() > rows[0].marks.len());
        let may_have_size =
            rows[0].joint > Joint::Line || history.previous.is_none() || history.heading.is_some() || is_shorter;
        let beginnings = [
            Some((0, None, history.heading)),
            history.heading.map(|_| (0, None, None)),
            heading(rows).filter(|_| may_have_size).map(|size| (1, None, Some(size))),
            count.map(|_| (1, count, None)),
            count.and_then(|_| heading(&rows[1..])).map(|size| (2, count, Some(size))),
        ];
        beginnings.into_iter().flatten().map(move |(skipped, count, heading)| {
            let piece = Piece { rows: &rows[skipped..], name: 0, heading, rules, is_alone: false };
            Cut { skipped, count, piece }
        })
    }

    /// The pattern of the board before, if nothing parts it from this one, which must then be like it.
    fn tie(self, start: &Cut) -> Option<(usize, bool)> {
        let first = &start.piece.rows[0];
        let is_parted =
            start.skipped > 0 || first.joint != Joint::Line || first.label.is_some() || first.caption.is_some();
        // Grids part themselves where their widths differ by more than a missing blank.
        let widths = [first.marks.len(), self.history.width];
        let is_other_grid = |lines| lines > 1 && !widths.contains(&1) && widths[0].abs_diff(widths[1]) > 1;
        self.history.previous.filter(|&(lines, _)| !is_parted && !is_other_grid(lines))
    }

    /// The cuts that end after `end` rows of the body: with no name, and with each that a single line could have.
    fn namings(self, start: Cut<'a>, end: usize) -> impl Iterator<Item = Cut<'a>> {
        let (body, rows) = (start.piece.rows, &start.piece.rows[..end]);
        let piece = Piece { rows, is_alone: self.history.previous.is_none() && end == self.rows.len(), ..start.piece };
        let words = piece.marks().take_while(|mark| !mark.is_number() && !mark.is_blank()).count();
        let (cells, had_number) = (piece.marks().count(), self.tie(&start).map(|(_, had_number)| had_number));
        let is_bare = matches!(rows[0].frame, Enclosure::Bare | Enclosure::Drawn) && rows[0].label.is_none();
        let may_be_named = move || {
            // Lines that hold each tile once have no number to spare: `9 1 2 3 4 5 6 7 8 0` has ten cells.
            let has_number = || had_number.unwrap_or_else(|| !lines(body).take(3).all(has_each_tile_once));
            is_bare
                && lines(rows).count() == 1
                && ((1..cells).contains(&words) || (cells > 4 && (words > 0 || has_number())))
        };
        let names = [0, 1, words.max(1), words + 1].into_iter().dedup().filter(move |&name| match name {
            0 => had_number != Some(true) || cells <= 4 || !may_be_named(),
            // `easy 1230` is a title, so `a 1230` must not be a board.
            _ if name + 1 == cells => may_be_named() && Piece { name, ..piece }.cells().len() >= 7,
            _ => name < cells && may_be_named() && Piece { name, ..piece }.cells().len() >= 4,
        });
        names.map(move |name| Cut { piece: Piece { name, ..piece }, ..start })
    }

    /// The rows of the lines before the first that repeats a tile or has a title. With `packed`, a character is a tile.
    fn run(self, body: &[TextRow], packed: bool) -> usize {
        let mut seen = FxHashSet::with_capacity_and_hasher(32, Default::default());
        // Where tiles may repeat, only the size ends a board. `b` and `e` may be the blank, beside 11 and 14.
        let mut room = self.rules.size.map_or(MAX_CELLS, Shape::cells);
        let mut is_new = |mark: Mark| match mark.tile().filter(|&tile| (tile as usize) < MAX_CELLS) {
            Some(tile) if self.rules.numbering == Numbering::Distinct => {
                seen.insert((tile, matches!(mark, Mark::Letter(_))))
            }
            tile => tile.and(room.checked_sub(1)).map(|left| room = left).is_some(),
        };
        let mut fits = |row: &TextRow| match packed {
            true => word::words(&row.text).all(|word| {
                word::packed(word.text)
                    .is_some_and(|cells| cells.bytes().filter_map(Mark::of_character).all(&mut is_new))
            }),
            false => row.marks.iter().copied().all(&mut is_new),
        };
        let fitting = lines(body)
            .enumerate()
            .take_while(|(index, line)| (*index == 0 || line[0].joint != Joint::Title) && line.iter().all(&mut fits));
        self.take(body, fitting.count().max(1))
    }

    /// The rows before the first size or gap, and those before the first gap, up to `limit`.
    fn sections(self, body: &[TextRow], limit: usize) -> [usize; 2] {
        let limit = limit.min(body.len());
        let gap = self.reached(body, (1..limit).find(|&at| body[at].joint >= Joint::Gap).unwrap_or(limit));
        let is_size = |&at: &usize| {
            let is_shorter = body.get(at + 1).is_some_and(|next| next.marks.len() > body[at].marks.len());
            is_shorter && body[at].joint == Joint::Line && heading(&body[at..]).is_some()
        };
        [(1..gap).find(is_size).unwrap_or(gap), gap]
    }

    /// The rows of some lines, as far as they go before a start or a goal.
    fn take(self, body: &[TextRow], count: usize) -> usize {
        let taken =
            lines(body).take(count).enumerate().take_while(|(index, line)| *index == 0 || line[0].role.is_none());
        self.reached(body, taken.map(|(_, line)| line.len()).sum())
    }

    /// Notes that a decision rests on the rows up to `end`, and on a few more.
    fn reached(self, body: &[TextRow], end: usize) -> usize {
        self.wants_more.set(self.wants_more.get() || end + 4 > body.len());
        end
    }

    /// Where a board with a mistake in it may end.
    fn guesses(self, start: &Cut<'a>) -> Vec<usize> {
        let body = start.piece.rows;
        if let Some((lines, _)) = self.tie(start) {
            return vec![self.sections(body, self.take(body, lines))[1]];
        }
        let ([sized, whole], width) = (self.sections(body, MAX_BLOCK), body[0].marks.len());
        // A goal may have wildcards, and both it and its board may repeat tiles, so they go on to a gap or a whole board.
        let is_goal = |row: &TextRow| row.role.is_some_and(Role::is_goal);
        let has_goal = self.history.has_goals || body.get(whole).is_some_and(is_goal);
        if is_goal(&body[0])
            || (has_goal && (body[0].role.is_some() || whole <= width.min(8)))
            || self.rules.numbering == Numbering::Wildcards
        {
            let is_board = |line: &[TextRow]| {
                line.iter().map(|row| row.marks.len()).sum::<usize>() > 4 && has_each_tile_once(line)
            };
            return vec![self.take(body, 1 + lines(&body[..whole]).skip(1).take_while(|line| !is_board(line)).count())];
        }
        // Each board has one tile 1, which gives the height. In case a 1 is the mistake, try a square too.
        let ones = body[..whole].iter().flat_map(|row| &row.marks).filter(|&&mark| mark == Mark::Number(1));
        let stacked = lines(&body[..whole]).count() / ones.count().max(1);
        let heights = self.rules.size.map(Shape::height).into_iter().chain([stacked, 1, width]);
        heights.map(|lines| self.take(body, lines.max(1))).chain([sized, whole]).unique().collect()
    }

    /// The cut that is nearest to a board, where none is sure.
    fn nearest(self) -> (Cut<'a>, Result<Board, TextError>) {
        let cuts = self
            .beginnings()
            .flat_map(|start| self.guesses(&start).into_iter().flat_map(move |end| self.namings(start, end)));
        let cost = |cut: &Cut<'a>| {
            // What is cut off must be a board too. Dropping a name must explain more than one mistake would.
            let rest = &self.rows[cut.end()..];
            let next = (rest.first().is_some_and(|row| row.joint < Joint::Gap)).then(|| Piece {
                rows: &rest[..self.sections(rest, self.take(rest, cut.pattern().0))[0]],
                ..cut.piece
            });
            let is_valid = cut.piece.board().is_ok();
            let is_explained = !is_valid && cut.piece.wider_cause().is_some();
            let own = if is_explained { 0 } else { cut.piece.misfits() + usize::from(cut.piece.name > 0 && !is_valid) };
            let has_size = cut.piece.heading.is_some_and(|size| size.order == Order::Likely);
            (own + next.map_or(0, |next| next.misfits()), !is_valid, !has_size)
        };
        let cut = cuts.min_by_key(cost).expect("some cut has no heading and no name");
        let board = match (self.tie(&cut), cut.pattern().0) {
            (Some((height, _)), found) if found < height => {
                Err(Cause::Truncated { found, height }.at(cut.piece.rows[0].line))
            }
            _ => cut.piece.board().map_err(|error| cut.piece.wider_cause().unwrap_or(error)),
        };
        (cut, board)
    }
}

fn has_each_tile_once(line: &[TextRow]) -> bool {
    misplaced(&line.iter().flat_map(|row| &row.marks).copied().collect_vec()) == 0
}

/// The marks of the first row, if it is short and has a line to itself above other rows.
fn heading_cells(rows: &[TextRow]) -> &[Mark] {
    match rows {
        [row, next, ..] if row.frame == Enclosure::Bare && row.label.is_none() && next.joint != Joint::Slash => {
            if row.marks.len() <= 3 { &row.marks } else { &[] }
        }
        _ => &[],
    }
}

/// The size that the first row would state: `4`, `4 3`, `4x3` or `4 x 3`.
fn heading(rows: &[TextRow]) -> Option<Stated> {
    let (width, height) = match *heading_cells(rows) {
        [Mark::Number(side)] => (side, side),
        [Mark::Number(a), Mark::Number(b)] => (a, b),
        [] | [Mark::Number(_), Mark::Number(_), _] => return None,
        _ => {
            let shape = rows[0].text.trim_matches(|c: char| !c.is_alphanumeric()).parse().ok()?;
            return Some(Stated { shape, order: Order::Likely });
        }
    };
    Some(Stated { shape: Shape::new(width.into(), height.into()).ok()?, order: Order::Unknown })
}
