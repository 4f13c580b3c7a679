//! The ways to divide a sheet among boards, and the choice between them.
//!
//! ```text
//! text    = [count] section...                an Outline says where sections end
//! section = [size] rows                       a Reading says whether the first row is a size
//! rows    = a board | a board a line | a numbered board a line | boards of one height
//! ```
//!
//! When no reading is valid, the fault reported is that of the one with the fewest cells out of
//! place, as it is most likely the one that was meant.

use itertools::Itertools;

use super::{
    Cause, Fault, Numbering,
    error::Summary,
    piece::{Order, Piece, Stated},
    sheet::{Frame, Joint, Row, Sheet},
    word::Mark,
};
use crate::puzzle::{Board, Shape};

type Boards = Result<Vec<Board>, Fault>;

pub(super) fn read(sheet: &Sheet, size: Option<Shape>) -> Boards {
    let reader = Reader { sheet, size };
    choose(reader.outlines(), |outline| reader.read(outline), |outline| reader.misfits(outline))
}

/// The boards that all valid candidates agree on, or else the fault of the one with the fewest `misfits`.
pub(super) fn choose<T>(
    candidates: impl Iterator<Item = T>,
    read: impl Fn(&T) -> Boards,
    misfits: impl Fn(&T) -> usize,
) -> Boards {
    let (mut valid, mut failed) = (None::<Vec<Board>>, Vec::new());
    for candidate in candidates {
        match (read(&candidate), &valid) {
            (Ok(boards), _) if boards.is_empty() => {}
            (Ok(boards), None) => valid = Some(boards),
            (Ok(boards), Some(first)) if boards != *first => return Err(ambiguity(first, &boards)),
            (Err(fault), None) => failed.push((candidate, fault)),
            (_, Some(_)) => {}
        }
    }
    let only = failed.len() == 1;
    let nearest = || failed.into_iter().min_by_key(|(candidate, _)| if only { 0 } else { misfits(candidate) });
    valid.map_or_else(|| nearest().map_or(Ok(Vec::new()), |(_, fault)| Err(fault)), Ok)
}

fn ambiguity(a: &[Board], b: &[Board]) -> Fault {
    let agreed = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let summary =
        |boards: &[Board]| Summary { boards: boards.len(), shape: boards[agreed.min(boards.len() - 1)].shape() };
    Cause::WhichReading(summary(a), summary(b)).at(0)
}

/// A way to divide the whole text into sections.
#[derive(Clone, Copy)]
struct Outline<'a> {
    /// The number of boards, if the first row is taken to give it.
    count: Option<usize>,
    /// The rows after any count.
    rows: &'a [Row],
    split: Split,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    AtGaps,
    BeforeSizes,
    /// Empty lines mean nothing.
    Nowhere,
}

/// A way to divide a section into boards.
#[derive(Clone, Copy)]
struct Reading<'a> {
    heading: Option<Stated>,
    /// The rows after any heading.
    rows: &'a [Row],
    cut: Cut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cut {
    Whole,
    Lines,
    NumberedLines,
    /// Boards of this height, one under another.
    Stack(usize),
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    sheet: &'a Sheet<'a>,
    size: Option<Shape>,
}

impl<'a> Reader<'a> {
    fn outlines(self) -> impl Iterator<Item = Outline<'a>> {
        let all = &self.sheet.rows[..];
        let counted = match self.heading_cells(all).collect_array() {
            Some([Mark::Number(count)]) => Some((Some(count as usize), &all[1..])),
            _ => None,
        };
        [Some((None, all)), counted].into_iter().flatten().flat_map(move |(count, rows)| {
            let outlines =
                [Split::AtGaps, Split::BeforeSizes, Split::Nowhere].map(|split| Outline { count, rows, split });
            let differs = move |outline: &Outline<'a>| self.sections(outline).nth(1).is_some();
            outlines.into_iter().filter(move |outline| outline.split == Split::Nowhere || differs(outline))
        })
    }

    fn sections(self, outline: &Outline<'a>) -> impl Iterator<Item = &'a [Row]> {
        let split = outline.split;
        divide(outline.rows, move |rows| {
            // A size may have an empty line under it.
            let first = 1 + usize::from(split != Split::Nowhere && self.heading(rows).is_some());
            let ends = |&at: &usize| match split {
                Split::AtGaps => rows[at].joint >= Joint::Gap,
                Split::BeforeSizes => {
                    rows[at].joint != Joint::Slash
                        && rows.get(at + 1).is_some_and(|next| next.len() > rows[at].len())
                        && self.heading(&rows[at..]).is_some()
                }
                Split::Nowhere => false,
            };
            (first..rows.len()).find(ends).unwrap_or(rows.len())
        })
    }

    /// The marks of the first row, if it is short and has a line to itself above other rows.
    fn heading_cells(self, rows: &'a [Row]) -> impl Iterator<Item = Mark> {
        let stands_alone = matches!(rows, [row, next, ..]
            if row.len() <= 3 && row.frame == Frame::Bare && row.label.is_none() && next.joint != Joint::Slash);
        stands_alone.then(|| self.sheet.cells_of(&rows[..1])).into_iter().flatten().map(|cell| cell.mark)
    }

    /// The size that the first row would state: `4`, `4 3`, `4x3` or `4 x 3`.
    fn heading(self, rows: &'a [Row]) -> Option<Stated> {
        let mut marks = self.heading_cells(rows);
        let (width, height) = match (marks.next()?, marks.next(), marks.next()) {
            (Mark::Number(side), None, _) => (side, side),
            (Mark::Number(a), Some(Mark::Number(b)), None) => (a, b),
            (Mark::Number(_), Some(Mark::Number(_)), _) => return None,
            _ => {
                let cells = self.sheet.cells_of(&rows[..1]);
                let shape = self.sheet.text[cells[0].start()..cells[cells.len() - 1].end()].parse().ok()?;
                return Some(Stated { shape, order: Order::Likely });
            }
        };
        Some(Stated { shape: Shape::new(width.into(), height.into()).ok()?, order: Order::Unknown })
    }

    fn readings(self, section: &'a [Row]) -> impl Iterator<Item = Reading<'a>> {
        let headed = self.heading(section).map(|heading| (Some(heading), &section[1..]));
        let bodies = [headed, Some((None, section))].into_iter().flatten();
        bodies.flat_map(move |(heading, rows)| self.cuts(rows).map(move |cut| Reading { heading, rows, cut }))
    }

    fn cuts(self, rows: &'a [Row]) -> impl Iterator<Item = Cut> {
        let (cells, several_lines) = (self.sheet.cells_of(rows), lines(rows).nth(1).is_some());
        // Lines that hold each tile once have no number to spare: `9 1 2 3 4 5 6 7 8 0` has ten cells.
        let numbered = rows[0].frame != Frame::List
            && rows[0].label.is_none()
            && lines(rows).all(|line| line[0].frame != Frame::Nested && self.sheet.cells_of(line).len() > 4)
            && lines(rows).any(|line| !self.piece(line, None).has_each_tile_once());
        // Each board has one tile 1, or else one blank, which gives the height. In case a 1 is the mistake, try squares too.
        let single = u32::from(self.sheet.numbering == Numbering::Distinct);
        let ones = cells.iter().filter(|cell| cell.mark.tile() == Some(single)).count();
        let heights = [rows.len() / ones.max(1), rows[0].len()].into_iter().dedup();
        let stacks = heights.filter(move |&height| 1 < height && height < rows.len());
        let stacks = stacks.filter(move |&height| rows.iter().step_by(height).all(|row| row.joint != Joint::Slash));
        let cuts = [Some(Cut::Whole), several_lines.then_some(Cut::Lines), numbered.then_some(Cut::NumberedLines)];
        // Any few wildcards make a board, so a text that has them is never cut.
        let is_allowed = move |&cut: &Cut| cut == Cut::Whole || self.sheet.numbering != Numbering::Wildcards;
        cuts.into_iter().flatten().chain(stacks.map(Cut::Stack)).filter(is_allowed)
    }

    fn piece(self, rows: &'a [Row], heading: Option<Stated>) -> Piece<'a> {
        Piece { sheet: self.sheet, rows, numbered: false, size: self.size, heading }
    }

    fn pieces(self, &Reading { heading, rows, cut }: &Reading<'a>) -> impl Iterator<Item = Piece<'a>> {
        let parts = divide(rows, move |rows| match cut {
            Cut::Whole => rows.len(),
            Cut::Lines | Cut::NumberedLines => lines(rows).next().map_or(0, <[Row]>::len),
            Cut::Stack(height) => height.min(rows.len()),
        });
        parts.map(move |rows| Piece { numbered: cut == Cut::NumberedLines, ..self.piece(rows, heading) })
    }

    fn read(self, outline: &Outline<'a>) -> Boards {
        let mut boards = Vec::new();
        for section in self.sections(outline) {
            let read = choose(self.readings(section), |it| self.read_section(it), |it| self.section_misfits(it))?;
            if boards.is_empty() { boards = read } else { boards.extend(read) }
        }
        match outline.count {
            Some(stated) if stated != boards.len() => {
                Err(Cause::Count { stated, found: boards.len() }.at(self.sheet.rows[0].span().start))
            }
            _ => Ok(boards),
        }
    }

    fn read_section(self, reading: &Reading<'a>) -> Boards {
        let read = |piece: Piece| match reading.cut {
            Cut::Stack(height) if piece.rows.len() < height => {
                Err(Cause::Truncated { found: piece.rows.len(), height }.at(piece.rows[0].span().start))
            }
            _ => piece.board(),
        };
        self.pieces(reading).map(read).collect()
    }

    fn misfits(self, outline: &Outline<'a>) -> usize {
        let nearest = |section| self.readings(section).map(|reading| self.section_misfits(&reading)).min();
        self.sections(outline).filter_map(nearest).sum()
    }

    fn section_misfits(self, reading: &Reading<'a>) -> usize {
        // Dropping a cell from each line must explain more than one mistake would.
        usize::from(reading.cut == Cut::NumberedLines)
            + self.pieces(reading).map(|piece| piece.misfits()).sum::<usize>()
    }
}

fn lines(rows: &[Row]) -> impl Iterator<Item = &[Row]> {
    rows.chunk_by(|_, next| next.joint == Joint::Slash)
}

/// Takes rows from the front until none are left, as many at a time as `length` says.
fn divide<'a>(mut rows: &'a [Row], length: impl Fn(&'a [Row]) -> usize) -> impl Iterator<Item = &'a [Row]> {
    std::iter::from_fn(move || if rows.is_empty() { None } else { rows.split_off(..length(rows)) })
}
