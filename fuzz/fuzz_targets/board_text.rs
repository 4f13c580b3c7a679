//! Any bytes are either refused cleanly, or give boards that read back however they are written.

#![no_main]

use itertools::Itertools;
use libfuzzer_sys::fuzz_target;
use slided_fuzz::{
    check_refusal,
    input::{Input, Options},
    puzzle::{Board, Shape, text},
};

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for size in [None, Some(Shape::of(1 + bytes.len() % 3, 2))] {
        let one = text::read_board(&text, size).inspect_err(check_refusal).ok();
        let all = boards(&text, size);
        for board in all.iter().chain(&one) {
            assert!(size.is_none_or(|size| size == board.shape()));
            check_forms(board);
        }
        assert_eq!(boards(&all.iter().join("\n"), size), all);
    }
});

/// The boards of a file, whatever else it holds.
fn boards(text: &str, size: Option<Shape>) -> Vec<Board> {
    let input = Input::open(text.into(), Options { size, ..Options::default() }).inspect_err(check_refusal);
    let rows = input.iter().flat_map(|input| input.rows().expect("text can be read"));
    let rows = rows.filter_map(|row| row.inspect_err(check_refusal).ok());
    rows.filter_map(|row| row.puzzle().inspect_err(check_refusal).ok().map(|(board, _)| board.clone())).collect()
}

fn check_forms(board: &Board) {
    let shape = board.shape();
    let list = board.tiles().iter().join(",");
    let rows = board.tiles().chunks(shape.width());
    let cell = |&tile: &u32| if tile == 0 { " ".to_owned() } else { tile.to_string() };
    let drawn = rows.map(|row| format!("│{}│", row.iter().map(cell).join("│"))).join("\r\n");
    let message = format!(r#"{{"width":{},"height":{},"tiles":[{list}]}}"#, shape.width(), shape.height());
    for form in [format!("{shape}:{list}"), drawn, message] {
        assert_eq!(text::read_board(&form, None).as_ref(), Ok(board), "{form}");
    }
}
