//! Goals as text: a board, one that repeats numbers, or one with wildcards for the tiles that do not matter.

use super::{Numbering, Rules, TextError, read};
use crate::puzzle::{Board, BoardError, Goal, Groups, Shape};

/// The label of the tiles that a goal does not write, on their way through the reader.
const UNWRITTEN: u32 = u32::MAX;

/// Reads exactly one goal, which must be of `size` if that is given. Whatever reads as a board is that board.
pub fn read_goal(text: &str, size: Option<Shape>) -> Result<Goal, TextError> {
    let read_as = |text: &str, numbering| read(text, Rules { size, numbering });
    // A row of stars would pass for a rule.
    let with_wildcards = || {
        let board = read_as(&text.replace('*', "?"), Numbering::Wildcards)?;
        let groups = Groups::new(board.shape(), board.shown());
        Ok(Goal::grouped(board.labelled(None), groups))
    };
    match read_as(text, Numbering::Distinct) {
        // Over rows of stars, `1 2 3 4` is a first row and no 2x2 board.
        Ok(board) if size.is_none() && text.contains("* *") => with_wildcards().or(Ok(board.into())),
        Ok(board) => Ok(board.into()),
        Err(_) if text.matches(['?', '*']).nth(1).is_some() => with_wildcards(),
        Err(refusal) => read_as(text, Numbering::Repeated).map(Goal::from).map_err(|_| refusal),
    }
}

/// The board that has the unwritten tiles in its open cells, in order and with the blank last.
pub(super) fn fill(shape: Shape, cells: &[Option<u32>]) -> Result<Board, BoardError> {
    let mut labels = vec![UNWRITTEN; cells.len()];
    for &tile in cells.iter().flatten() {
        if let Some(label) = labels.get_mut(tile as usize) {
            *label = tile;
        }
    }
    let mut unwritten = (1..cells.len() as u32).chain([0]).filter(|&tile| labels[tile as usize] == UNWRITTEN);
    let tiles: Vec<_> = cells.iter().filter_map(|cell| cell.or_else(|| unwritten.next())).collect();
    Ok(Board::new(Some(shape), &tiles)?.labelled(Some(labels.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        read_goal(text, None).map_or_else(|error| error.to_string(), |goal| goal.to_string())
    }

    #[test]
    fn wildcards_stand_for_the_tiles_not_written() {
        let forms = [
            "1 2 3/? ? ?/? ? ?",
            "1 2 3\n* * *\n* * *\n",
            "1,2,3,?,?,*,?,?,?",
            "123/???/???",
            "[[1,2,3],[?,?,?],[?,?,?]]",
        ];
        for text in forms {
            assert_eq!(read(text), "1 2 3/4 5 6/7 8 0 with the groups 0 1 2 3 3 3 3 3 3", "{text}");
        }
        assert_eq!(read("? 0/? 1"), "2 0/3 1 with the groups 0 1 0 2");
        assert_eq!(read("1 2/? 3"), "1 2/0 3");
        assert!(read("1 2 3 4\n* * * *").starts_with("1 2 3 4/5 6 7 0 with"));
    }

    #[test]
    fn equal_numbers_are_a_group() {
        assert_eq!(read("1 1 3/3 0 1"), "1 1 3/3 0 1 with the groups 0 0 1 1 2 0");
    }

    #[test]
    fn mistakes_keep_their_causes() {
        for (text, cause) in [
            ("1 1 3/? ? ?", "tile 1 appears more than once"),
            ("1 2 9/? ? ?", "tile 9 is out of range"),
            ("1 2 3/? ?/? ? ?", "row 2 has 2 cells"),
            ("1 1 0/2 2 0", "line 1"),
        ] {
            assert!(read(text).contains(cause), "{text}: {}", read(text));
        }
    }
}
