//! Any text is either refused cleanly, or gives legal moves that read back in every notation and from either end.

#![no_main]

use libfuzzer_sys::fuzz_target;
use slided_fuzz::{
    check_refusal,
    puzzle::{
        Layout, Shape,
        notation::{self, Notation, Played},
        scramble::Random,
    },
};

const NOTATIONS: [Notation; 4] =
    [Notation::TileDirection, Notation::BlankDirection, Notation::TileRuns, Notation::TileNumbers];

fuzz_target!(|input: ([u8; 4], &str)| {
    let ([notation, width, height, seed], text) = (input.0.map(usize::from), input.1);
    let notation = NOTATIONS[notation % NOTATIONS.len()];
    let start = Random::new(seed as u64).uniform(&Layout::BlankLast.board(Shape::of(1 + width % 12, 1 + height % 12)));

    let Played { moves, illegal } = match notation::read(notation, &start, text) {
        Ok(played) => played,
        Err(error) => {
            assert_eq!(notation::read_leading_to(notation, &start, text), Err(error));
            return check_refusal(&error);
        }
    };
    let end = start.after(moves.iter()).expect("the moves that were read are legal");
    if !illegal {
        assert_eq!(notation::read_leading_to(notation, &end, text), Ok(Some(moves.clone())));
    }
    for notation in NOTATIONS {
        let written = notation::write(notation, &start, &moves, usize::MAX).expect("there is no limit");
        assert_eq!(notation::read(notation, &start, &written), Ok(Played { moves: moves.clone(), illegal: false }));
        assert_eq!(notation::read_leading_to(notation, &end, &written), Ok(Some(moves.clone())));
        assert_eq!(notation::write(notation, &start, &moves, text.len()).is_ok(), written.len() <= text.len());
    }
});
