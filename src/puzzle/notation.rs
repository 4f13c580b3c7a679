//! Lists of moves as text.
//!
//! The three letter notations share one reader, and differ only in whose direction a letter names.
//! Reading has two steps, syntax and then legality, so whether a text is well formed never depends
//! on the board.

use std::iter;

use itertools::Itertools;

use super::{Board, Direction, Moves};

/// The most moves that one text may stand for. A few bytes of counts could ask for any number.
pub const MAX_MOVES: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `RRUUL`: where the tile goes.
    TileDirection,
    /// `LLDDR`: where the blank goes.
    BlankDirection,
    /// `R2U2L`: where the tile goes, with counts.
    TileRuns,
    /// `8 7 4 1 2`: the tiles moved.
    TileNumbers,
    /// No text is written. Any that is read is taken as `TileDirection`.
    None,
}

impl Notation {
    /// Turns the blank's direction into the one that a letter names, and back.
    fn orient(self, direction: Direction) -> Direction {
        if self == Self::BlankDirection { direction } else { direction.opposite() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the moves take more than {max_bytes} bytes as text")]
pub struct TooLong {
    pub max_bytes: usize,
}

/// Why a text is not a list of moves. Positions count characters from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotationError {
    #[error("{found:?} at position {position} is not a move: moves are U, D, L and R, with counts as in R2")]
    NotALetter { found: char, position: usize },
    #[error("{found:?} at position {position} is not part of a tile number, which this notation lists as in 8 7 4")]
    NotANumber { found: char, position: usize },
    #[error(
        "the number at position {position} follows no letter: a count is written as in R2, \
         and a list of tiles needs the tile-numbers notation"
    )]
    StrayCount { position: usize },
    #[error("the count at position {position} is 0, and must be at least 1")]
    ZeroCount { position: usize },
    #[error("there are more than {MAX_MOVES} moves")]
    TooMany,
}

/// How far a text could be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Played {
    /// The moves before the first illegal one.
    pub moves: Moves,
    /// Whether the text goes on with a move off the board, or with a tile that is not beside the blank.
    pub illegal: bool,
}

/// Writes moves that are legal from `start`, giving up as soon as the text passes `max_bytes`.
pub fn write(notation: Notation, start: &Board, moves: &Moves, max_bytes: usize) -> Result<String, TooLong> {
    let fits = |bytes: usize| if bytes <= max_bytes { Ok(()) } else { Err(TooLong { max_bytes }) };
    let letters = moves.iter().map(|way| notation.orient(way).letter());
    let mut text = String::new();
    match notation {
        Notation::None => {}
        Notation::TileDirection | Notation::BlankDirection => {
            fits(moves.len())?;
            text.extend(letters);
        }
        Notation::TileRuns => {
            for (count, letter) in letters.dedup_with_count() {
                text.push(letter);
                if count > 1 {
                    push_number(&mut text, count);
                }
                fits(text.len())?;
            }
        }
        Notation::TileNumbers => {
            let mut board = start.clone();
            for made in moves.iter().map_while(|way| board.slide(way)) {
                if !text.is_empty() {
                    text.push(' ');
                }
                push_number(&mut text, made.tile as usize);
                fits(text.len())?;
            }
        }
    }
    Ok(text)
}

/// Appends decimal digits without the formatting machinery, which would run millions of times.
fn push_number(text: &mut String, number: usize) {
    if number >= 10 {
        push_number(text, number / 10);
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}

/// Plays a text from `start` for as long as it is legal.
pub fn read(notation: Notation, start: &Board, text: &str) -> Result<Played, NotationError> {
    Ok(match notation {
        Notation::TileNumbers => play(start, tiles(text)?.into_iter(), towards),
        _ => play(start, runs(notation, text)?.into_iter().flat_map(repeated), |_, way| Some(way)),
    })
}

/// The moves of a text that was played and ended at `end`, or `None` if it cannot have.
pub fn read_leading_to(notation: Notation, end: &Board, text: &str) -> Result<Option<Moves>, NotationError> {
    // Moving a tile again takes its move back, so a list of tiles is undone by its reverse.
    let back = match notation {
        Notation::TileNumbers => play(end, tiles(text)?.into_iter().rev(), towards),
        _ => play(end, runs(notation, text)?.into_iter().rev().flat_map(repeated), |_, way| Some(way.opposite())),
    };
    Ok((!back.illegal).then(|| back.moves.undoing().collect()))
}

/// Follows steps, each of which `resolve` turns into a move of the blank, up to the first illegal one.
fn play<T>(
    start: &Board,
    mut steps: impl Iterator<Item = T>,
    resolve: impl Fn(&Board, T) -> Option<Direction>,
) -> Played {
    let (mut board, mut moves) = (start.clone(), Moves::default());
    let legal = steps.try_for_each(|step| {
        let made = board.slide(resolve(&board, step)?)?;
        moves.push(made.blank_direction);
        Some(())
    });
    Played { moves, illegal: legal.is_none() }
}

/// The way from the blank to a tile beside it.
fn towards(board: &Board, tile: u32) -> Option<Direction> {
    board.legal_moves().find(|made| made.tile == tile).map(|made| made.blank_direction)
}

fn repeated((direction, count): (Direction, u32)) -> impl Iterator<Item = Direction> {
    iter::repeat_n(direction, count as usize)
}

/// Each letter's direction and count. Counts are spelled out only as far as they can be played, so
/// the work is in proportion to the text.
fn runs(notation: Notation, text: &str) -> Result<Vec<(Direction, u32)>, NotationError> {
    let (mut runs, mut moves, mut characters) = (Vec::new(), 0, text.chars().zip(1..).peekable());
    while let Some((found, position)) = characters.next() {
        let named = match found.to_ascii_uppercase() {
            'U' => Direction::Up,
            'D' => Direction::Down,
            'L' => Direction::Left,
            'R' => Direction::Right,
            '0'..='9' => return Err(NotationError::StrayCount { position }),
            _ if is_separator(found) => continue,
            _ => return Err(NotationError::NotALetter { found, position }),
        };
        let count = number(&mut characters).unwrap_or(1) as usize;
        if count == 0 {
            return Err(NotationError::ZeroCount { position: position + 1 });
        }
        if count > MAX_MOVES - moves {
            return Err(NotationError::TooMany);
        }
        moves += count;
        runs.push((notation.orient(named), count as u32));
    }
    Ok(runs)
}

fn tiles(text: &str) -> Result<Vec<u32>, NotationError> {
    let (mut tiles, mut characters) = (Vec::new(), text.chars().zip(1..).peekable());
    loop {
        tiles.extend(number(&mut characters));
        if tiles.len() > MAX_MOVES {
            return Err(NotationError::TooMany);
        }
        match characters.next() {
            Some((found, _)) if is_separator(found) => {}
            Some((found, position)) => return Err(NotationError::NotANumber { found, position }),
            None => return Ok(tiles),
        }
    }
}

/// Takes the digits that come next, if any. A number too large to hold becomes the largest.
fn number(characters: &mut iter::Peekable<impl Iterator<Item = (char, usize)>>) -> Option<u32> {
    let digits = characters.peeking_take_while(|(found, _)| found.is_ascii_digit());
    digits.filter_map(|(found, _)| found.to_digit(10)).reduce(|sum, digit| sum.saturating_mul(10).saturating_add(digit))
}

fn is_separator(character: char) -> bool {
    character == ',' || character.is_whitespace()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::{Direction::*, Notation::*, *};
    use crate::puzzle::{Layout, Shape, scramble::Random};

    const WRITTEN: [Notation; 4] = [TileDirection, BlankDirection, TileRuns, TileNumbers];

    fn solved() -> Board {
        Layout::BlankLast.board(Shape::of(3, 3))
    }

    fn refusal(notation: Notation, text: &str) -> String {
        read(notation, &solved(), text).unwrap_err().to_string()
    }

    #[test]
    fn each_notation_is_written_as_the_api_describes_it() {
        let moves = Moves::from_iter([Left, Left, Up, Up, Right]);
        let texts = WRITTEN.map(|notation| write(notation, &solved(), &moves, 100).unwrap());
        assert_eq!(texts, ["RRDDL", "LLUUR", "R2D2L", "8 7 4 1 2"]);
        assert_eq!(write(None, &solved(), &moves, 0).unwrap(), "");
    }

    #[test]
    fn letters_may_have_either_case_separators_and_counts() {
        let played = Played { moves: Moves::from_iter([Left, Left, Up]), illegal: false };
        for (notation, text) in
            [(TileDirection, " r2, D\n"), (TileRuns, "R,r d1"), (BlankDirection, "l02u"), (None, "RRD")]
        {
            assert_eq!(read(notation, &solved(), text).unwrap(), played, "{text}");
        }
        assert_eq!(read(TileNumbers, &solved(), " 8,7, 04\n").unwrap(), played);
    }

    #[test]
    fn play_stops_before_the_first_illegal_move() {
        let played = Played { moves: Moves::from_iter([Left, Left]), illegal: true };
        assert_eq!(read(TileDirection, &solved(), "R3 D").unwrap(), played);
        for text in ["8 7 1 4", "8 7 0", "8 7 99999999999999999999"] {
            assert_eq!(read(TileNumbers, &solved(), text).unwrap(), played, "{text}");
        }
    }

    #[test]
    fn moves_that_cannot_have_led_to_a_board_are_told_from_bad_syntax() {
        assert_eq!(read_leading_to(TileDirection, &solved(), "R"), Ok(Option::None));
        assert_eq!(read_leading_to(TileNumbers, &solved(), "1 8"), Ok(Option::None));
        assert!(read_leading_to(TileDirection, &solved(), "?R").is_err());
    }

    #[test]
    fn each_refusal_names_its_cause_even_after_an_illegal_move() {
        assert!(refusal(TileDirection, "LLLx").starts_with("'x' at position 4 is not a move"));
        assert!(refusal(TileDirection, "R\u{1b}[2J").starts_with(r"'\u{1b}' at position 2"));
        assert!(refusal(TileRuns, "R 2").contains("position 3 follows no letter"));
        assert!(refusal(TileRuns, "R0").contains("position 2 is 0"));
        assert!(refusal(TileNumbers, "1 R").starts_with("'R' at position 3"));
    }

    #[test]
    fn the_number_of_moves_is_limited() {
        for text in ["R999999999", "R99999999999999999999999", "R4000000L"] {
            assert_eq!(read(TileRuns, &solved(), text), Err(NotationError::TooMany));
        }
        assert!(read(TileRuns, &solved(), "R4000000").is_ok());
        assert_eq!(read(TileNumbers, &solved(), &"8 ".repeat(MAX_MOVES + 1)), Err(NotationError::TooMany));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: Option::None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_written_reads_back_from_either_end(
            (width, height, seed) in (1..14_usize, 1..14_usize, any::<u64>()),
            runs in vec((0..4_usize, 1..14_usize), 0..30),
        ) {
            let start = Random::new(seed).uniform(&Layout::BlankLast.board(Shape::of(width, height)));
            let mut end = start.clone();
            let tried = runs.into_iter().flat_map(|(way, count)| iter::repeat_n(Direction::from_bits(way), count));
            let moves: Moves = tried.filter(|&way| end.slide(way).is_some()).collect();
            for notation in WRITTEN {
                let text = write(notation, &start, &moves, usize::MAX)?;
                prop_assert_eq!(read(notation, &start, &text)?, Played { moves: moves.clone(), illegal: false });
                prop_assert_eq!(read_leading_to(notation, &end, &text)?, Some(moves.clone()));
                prop_assert!(write(notation, &start, &moves, text.len()).is_ok());
                prop_assert!(text.is_empty() || write(notation, &start, &moves, text.len() - 1).is_err());
            }
        }
    }
}
