//! Any text is either refused cleanly, or gives legal moves that read back in every notation and from either end.

#![no_main]

use libfuzzer_sys::fuzz_target;
use slided_fuzz::{
    check_refusal,
    puzzle::{
        Layout, Metric, Shape,
        notation::{self, Notation, Played},
        scramble::Random,
    },
};

const NOTATIONS: [Notation; 4] =
    [Notation::TileDirection, Notation::BlankDirection, Notation::TileRuns, Notation::TileNumbers];

fuzz_target!(|input: ([u8; 4], &str)| {
    let (choices, text) = input;
    let [notation, width, height, seed] = choices.map(usize::from);
    let notation = NOTATIONS[notation % NOTATIONS.len()];
    let start = Random::new(seed as u64).uniform(&Layout::BlankLast.board(Shape::of(1 + width % 12, 1 + height % 12)));

    let script = match notation::parse(notation, text) {
        Ok(script) => script,
        Err(error) => return check_refusal(&error),
    };
    let metric = if seed % 2 == 0 { Metric::SingleTile } else { Metric::MultiTile };
    let Played { moves, illegal } = match script.play(&start, metric) {
        Ok(played) => played,
        Err(error) => return check_refusal(&error),
    };
    let end = start.after(moves.iter()).expect("the moves that were read are legal");
    if !illegal && metric == Metric::SingleTile {
        assert_eq!(script.leading_to(&end).as_ref(), Some(&moves));
        assert!(script.directions().is_none_or(|directions| directions == moves));
    }
    for notation in NOTATIONS {
        let written = notation::write(notation, &start, &moves, usize::MAX).expect("there is no limit");
        let script = notation::parse(notation, &written).expect("what is written is well formed");
        assert_eq!(script.play(&start, metric), Ok(Played { moves: moves.clone(), illegal: false }));
        assert_eq!(script.leading_to(&end).as_ref(), Some(&moves));
        assert_eq!(notation::write(notation, &start, &moves, text.len()).is_ok(), written.len() <= text.len());
    }
});
