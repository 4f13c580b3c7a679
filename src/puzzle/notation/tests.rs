//! Texts as people and programs write them, and round trips.

use std::iter;

use itertools::Itertools;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use super::{Notation::*, *};
use crate::puzzle::{Direction::*, Layout, Metric::*, Moves, Shape, scramble::Random};

const WRITTEN: [Notation; 4] = [TileDirection, BlankDirection, TileRuns, TileNumbers];

fn solved() -> Board {
    Layout::BlankLast.board(Shape::of(3, 3))
}

fn played(notation: Notation, text: &str) -> Played {
    read(notation, SingleTile, &solved(), text).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn refusal(notation: Notation, text: &str) -> String {
    read(notation, SingleTile, &solved(), text).expect_err(text).to_string()
}

/// Checks that each text moves tiles 8 and 7 to the right, and then 4 down.
fn assert_all_read(notation: Notation, texts: &[&str]) {
    for text in texts {
        assert_eq!(
            played(notation, text),
            Played { moves: Moves::from_iter([Left, Left, Up]), illegal: false },
            "{text}"
        );
    }
}

#[test]
fn each_notation_is_written_as_the_api_describes_it() {
    let moves = Moves::from_iter([Left, Left, Up, Up, Right]);
    let texts = WRITTEN.map(|notation| write(notation, &solved(), &moves, 100).unwrap());
    assert_eq!(texts, ["RRDDL", "LLUUR", "R2D2L", "8 7 4 1 2"]);
    assert_eq!(write(None, &solved(), &moves, 0).unwrap(), "");
}

#[test]
fn a_list_has_directions_only_if_a_number_would_fit_several_tiles() {
    let start = Board::with_repeats(Some(Shape::of(4, 2)), &[0, 1, 2, 2, 1, 3, 4, 5]).unwrap();
    let written =
        |notation, start: &Board, ways: &[Direction]| write(notation, start, &ways.iter().copied().collect(), 100);
    assert_eq!(written(TileNumbers, &start, &[Right, Right, Down]).unwrap(), "1L 2L 4U");
    assert_eq!(written(Clicks, &start, &[Right, Right, Down]).unwrap(), "tile L2 4U");
    let later = start.after([Down]).unwrap();
    assert_eq!(written(TileNumbers, &later, &[Right, Right, Up]).unwrap(), "3 4 2");
    assert_eq!(written(Clicks, &later, &[Right, Right, Up]).unwrap(), "4 2");
}

#[test]
fn directions_may_be_letters_words_or_arrows_with_counts() {
    let letters = [" r2, D\n", "R,r d1", "R02D", "R-R-D", "r;r;d.", "Rx2 D", "R*2 D", "R | R / D"];
    let words =
        ["right right down", "RIGHT\r\nRight\rdown", "right x2, then down", "RightRightDown", "east east south"];
    let arrows = ["→ → ↓", "→2↓", "➡\u{FE0F}2 ⬇\u{FE0F}", ">>v", "\u{FEFF}▶▶▼"];
    let chains = ["Right -> Right -> Down", "R => R => D", "right → right → down", "R2 > D", "R --> R --> D"];
    for notation in [TileDirection, TileRuns, None] {
        assert_all_read(notation, &[&letters[..], &words, &arrows, &chains].concat());
    }
    assert_all_read(BlankDirection, &["l02u", "left leftwards upward", "← ← ↑", "<<^", "go left, left and up"]);
}

#[test]
fn lists_from_programs_are_read_without_their_labels_and_figures() {
    assert_all_read(
        TileDirection,
        &[
            "['Right', 'Right', 'Down']",
            "(\"R\", \"R\", \"D\")",
            "[‘right’, ‘right’, ‘down’]",
            "moves = [Direction.RIGHT, Direction.RIGHT, Direction.DOWN];",
            "Direction::Right Direction::Right Direction::Down",
            "DIRECTION_RIGHT MOVE_RIGHT move_down",
            "{\"moves\": \"RRD\"}",
            "{\n  \"length\": 3,\n  \"moves\": [\n    \"right\",\n    \"right\",\n    \"down\"\n  ]\n}",
            "route: ['Right', 'Right', 'Down']\ncost: 3\nnodes_expanded: 18\nrunning_time: 0.002 s",
            "Number of moves = 3\nR R D",
            "Solved in 3 moves:\n- right\n- right\n- down",
            "Moves (where each tile goes): RRD",
            "3\nRIGHT\nRIGHT\nDOWN",
            "1. Right\n2) Right\n3: Down",
            "Step 1: right\nMove #2: right\nAction: down",
        ],
    );
    assert_all_read(
        TileNumbers,
        &[
            " 8,7, 04\n",
            "8\n7\n4",
            "[8, 7, 4]",
            "np.array([8, 7, 4])",
            "['8', '7', '4']",
            "8-7-4",
            "8 -> 7 -> 4",
            "8 → 7 → 4",
            "Move 8\nMove tile 7\nTile: 4",
            "1. 8\n2. 7\n3. 4.",
            "Length: 3\nTiles: 8 7 4",
        ],
    );
    assert_eq!(played(TileNumbers, "Solution: 8").moves, Moves::from_iter([Left]));
}

#[test]
fn comments_hold_no_moves() {
    let reconstruction = "// up to the corner: 3 moves\nR2 // row 1, then L\n\nD # left over";
    assert_all_read(TileRuns, &[reconstruction, "row 1: RR\nrow 2: D//U"]);
    assert_all_read(TileNumbers, &["8 7 // 1 2\n4 # 5"]);
    assert!(played(TileDirection, "// nothing yet\n[]").moves.is_empty());
}

#[test]
fn a_move_that_says_what_moves_means_the_same_in_every_notation() {
    for notation in WRITTEN {
        assert_all_read(
            notation,
            &[
                "Move 8 Right\nMove 7 Right\nMove 4 Down",
                "1. tile 8 right\n2. tile 7 right\n3. tile 4 down",
                "Slide tile 8 to the right, then 7 right. Tile 4 moves down.",
                "Tile 8: right\nTile 7: right\nTile 4: down",
                "[(8, 'R'), (7, 'R'), (4, 'D')]",
                "[{\"tile\": 8, \"direction\": \"right\"}, {\"tile\": 7, \"dir\": \"R\"}, {\"tile\": 4, \"dir\": \"D\"}]",
                "8R 7R 4D",
                "8→ 7→ 4↓",
                "Move blank left\nmove the empty space left\nMove 0 up",
                "tile right x2, tile down",
            ],
        );
    }
}

#[test]
fn play_stops_before_the_first_illegal_move() {
    let stopped = Played { moves: Moves::from_iter([Left, Left]), illegal: true };
    for text in ["R3 D", "8 right, 7 right, 4 up", "8 right, 7 right, 5 down"] {
        assert_eq!(played(TileDirection, text), stopped, "{text}");
    }
    for text in ["8 7 1 4", "8 7 0", "8 7 99999999999999999999"] {
        assert_eq!(played(TileNumbers, text), stopped, "{text}");
    }
    assert!(played(TileDirection, "Move 5 Left").illegal);
}

#[test]
fn an_illegal_move_is_refused_with_its_place_and_its_reason() {
    for (notation, text, place, reason) in [
        (TileDirection, "D R3", "3, move 4", "no tile can go right, since the blank is in the leftmost column"),
        (
            BlankDirection,
            "L\n  U D D",
            "7 of line 2, move 4",
            "no tile can go up, since the blank is in the bottom row",
        ),
        (TileDirection, "8 right, 5 up", "10, move 2", "tile 5 cannot go up"),
        (TileNumbers, "8 7 1", "5, move 3", "tile 1 is not beside the blank"),
        (TileNumbers, "8 9", "3, move 2", "the board has no tile 9"),
        (Clicks, "7 5", "3, move 3", "tile 5 is not in the blank's row or column"),
    ] {
        let refusal = read_legal(notation, SingleTile, &solved(), text).unwrap_err();
        assert_eq!(refusal.to_string(), format!("at position {place} cannot be made: {reason}"));
    }
}

#[test]
fn only_the_multi_tile_metric_lets_a_tile_push_others() {
    let clicked = |text| read(TileNumbers, MultiTile, &solved(), text).unwrap();
    let moves = Moves::from_iter([Left, Left, Up, Up, Right]);
    for text in ["7 1 2", "8 7 1 2", "tile 7 right, tile 1 down, tile 2 left"] {
        assert_eq!(clicked(text), Played { moves: moves.clone(), illegal: false }, "{text}");
        assert!(played(TileNumbers, text).illegal, "{text}");
    }
    assert!(["5", "0", "tile 7 left"].into_iter().all(|text| clicked(text).illegal));
}

#[test]
fn moves_that_cannot_have_led_to_a_board_are_told_from_bad_syntax() {
    assert_eq!(parse(TileDirection, "R").unwrap().leading_to(&solved()), Option::None);
    assert_eq!(parse(TileNumbers, "1 8").unwrap().leading_to(&solved()), Option::None);
    assert!(parse(TileDirection, "?R").is_err());
}

#[test]
fn a_board_is_needed_where_a_number_could_be_anything_but_a_tile() {
    let directions = |notation, text| parse(notation, text).unwrap().directions();
    assert_eq!(directions(TileDirection, "Move 2 up, tile 3 left"), Some(Moves::from_iter([Down, Right])));
    assert_eq!(
        (directions(TileDirection, "2 up, 3 left"), directions(TileNumbers, "tile 2")),
        (Option::None, Option::None)
    );
}

#[test]
fn each_refusal_names_its_place_and_cause_even_after_an_illegal_move() {
    for (notation, text, says) in [
        (TileDirection, "LLL foo", "at position 5, \"foo\" is not a move"),
        (TileDirection, "R\n→ é", "at position 1 of line 2, arrows are mixed"),
        (TileDirection, "R\u{1b}[2J", r#"at position 2, "\u{1b}" is not"#),
        (TileDirection, "wasd", "\"wasd\" is not a move"),
        (TileDirection, "<- ->", "\"<-\" is not a move"),
        (TileDirection, "-> ->", "there is none before it"),
        (TileDirection, "R → D L", "arrows are mixed"),
        (TileDirection, "RRDvL", "position 4, arrows are mixed"),
        (TileDirection, "RRD'", "position 4, a prime"),
        (TileDirection, "tile RD", "position 7, the moves change their form"),
        (TileDirection, "R D' L'", "position 4, a prime"),
        (TileDirection, "8 7 4", "needs the tile-numbers notation"),
        (TileDirection, "8", "needs the tile-numbers notation"),
        (TileRuns, "R 2", "position 3, a number stands alone"),
        (TileRuns, "(RD)3", "a number stands alone"),
        (TileRuns, "(RD)x3", "a count must follow"),
        (TileRuns, "(RD)3 L", "change their form"),
        (TileRuns, "R0", "position 2, the count is 0"),
        (TileRuns, "8R7R", "a count must follow a direction that names no tile"),
        (TileRuns, "2R 1D", "tile 2 cannot go that way"),
        (TileRuns, "blank left, then up", "change their form"),
        (TileRuns, "Scramble: RRD\nSolution: ULL", "line 2, a second labelled list"),
        (TileRuns, "Solution 1: RD\nSolution 2: DR", "a second labelled list"),
        (TileRuns, "Solution RR next: D", "\"next\" is not a move"),
        (TileRuns, "4\nRRD", "announces 4 moves, but 3 follow"),
        (TileNumbers, "R 1", "position 1, there is a direction with no tile"),
        (TileNumbers, "8 7.5", "\".\" is not a move"),
        (TileNumbers, "[(2, 1), (2, 0)]", "may be a tile, a cell or a count"),
        (TileNumbers, "move 8 to 9", "may be a tile, a cell or a count"),
        (TileNumbers, "8 7 (2 moves)", "may be a tile, a cell or a count"),
        (TileNumbers, "Moves: 2\n8 7", "may be a tile, a cell or a count"),
        (TileNumbers, "8 to the blank", "may be a tile"),
        (TileNumbers, "blank 8", "the blank is named with no direction"),
    ] {
        let refusal = refusal(notation, text);
        assert!(refusal.contains(says), "{text:?}: {refusal}");
    }
    assert!(refusal(TileDirection, &"z".repeat(1000)).len() < 200);
}

#[test]
fn the_number_of_moves_is_limited() {
    let too_many = "there are more than 4000000 moves";
    for text in ["R999999999", "R99999999999999999999999", "R4000000L"] {
        assert_eq!(refusal(TileRuns, text), too_many);
    }
    assert!(parse(TileRuns, "R4000000").is_ok());
    assert!(parse(TileRuns, "R3999996LRLR").is_ok());
    assert_eq!(refusal(TileRuns, "R3999996LRLRL"), too_many);
    assert_eq!(refusal(TileNumbers, &"8 ".repeat(MAX_MOVES + 1)), too_many);
    let row = Layout::BlankLast.board(Shape::of(100, 1));
    assert_eq!(read(TileNumbers, MultiTile, &row, &"1 99 ".repeat(21_000)).unwrap_err().to_string(), too_many);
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
        let made = tried.filter_map(|way| end.slide(way)).collect_vec();
        let moves: Moves = made.iter().map(|made| made.blank_direction).collect();
        let whole = Played { moves: moves.clone(), illegal: false };
        for notation in WRITTEN {
            let text = write(notation, &start, &moves, usize::MAX)?;
            prop_assert_eq!(&read(notation, SingleTile, &start, &text)?, &whole);
            prop_assert_eq!(&read(notation, MultiTile, &start, &text)?, &whole);
            prop_assert_eq!(parse(notation, &text)?.leading_to(&end), Some(moves.clone()));
            prop_assert!(write(notation, &start, &moves, text.len()).is_ok());
            prop_assert!(text.is_empty() || write(notation, &start, &moves, text.len() - 1).is_err());
        }
        // A click is on the last tile of a run.
        let runs = made.chunk_by(|made, next| made.blank_direction == next.blank_direction);
        let clicks = runs.map(|run| run[run.len() - 1].tile).join(" ");
        prop_assert_eq!(read(TileNumbers, MultiTile, &start, &clicks)?, whole);
    }

    #[test]
    fn what_is_written_reads_back_where_tiles_share_numbers(
        (width, height, kinds, seed) in (2..6_usize, 2..6_usize, 1..20_u32, any::<u64>()),
        ways in vec(0..4_usize, 0..20),
    ) {
        let distinct = Random::new(seed).uniform(&Layout::BlankLast.board(Shape::of(width, height)));
        let numbers = distinct.tiles().iter().map(|&tile| if tile == 0 { 0 } else { 1 + (tile - 1) % kinds });
        let start = Board::with_repeats(Some(distinct.shape()), &numbers.collect_vec())?;
        let mut end = start.clone();
        let moves: Moves = ways.into_iter().map(Direction::from_bits).filter(|&way| end.slide(way).is_some()).collect();
        for (notation, metric) in [TileNumbers, Clicks].into_iter().cartesian_product(Metric::ALL) {
            let text = write(notation, &start, &moves, usize::MAX)?;
            prop_assert_eq!(&read_legal(notation, metric, &start, &text)?, &moves, "{}", text);
        }
    }

    /// These are all the texts that release 0.1.0 read.
    #[test]
    fn plain_letters_and_numbers_keep_their_meaning_however_they_are_parted(
        items in vec((0..8_usize, 0..12_u32, "[ ,\n\r\t\u{a0}\u{2028}]{0,2}"), 0..12),
    ) {
        let mut letters = String::new();
        let mut moves = Moves::default();
        for (letter, count, gap) in &items {
            let digits = if *count == 0 { String::new() } else { count.to_string() };
            letters += &format!("{gap}{}{digits}", &"UDLRudlr"[*letter..=*letter]);
            moves.extend(iter::repeat_n(Direction::from_bits(*letter), *count.max(&1) as usize));
        }
        prop_assert_eq!(parse(BlankDirection, &letters)?.directions(), Some(moves));

        let numbers = items.iter().map(|(_, tile, gap)| format!("{tile}{}", if gap.is_empty() { "," } else { gap })).join("");
        let steps = items.iter().map(|&(_, tile, _)| script::Instruction::Tile { tile, blank_direction: Option::None });
        prop_assert_eq!(parse(TileNumbers, &numbers)?.steps, steps.collect_vec());
    }

    #[test]
    fn any_text_is_read_or_refused_in_a_short_line(text in "([UDLRvx0-9 \n:=.,'/#*>()→é-]|up|tile|blank|move){0,12}") {
        for notation in WRITTEN {
            match read(notation, MultiTile, &solved(), &text) {
                Ok(played) => prop_assert!(solved().after(played.moves.iter()).is_some()),
                Err(error) => prop_assert!(error.to_string().len() < 400 && !error.to_string().contains('\n')),
            }
        }
    }
}
