//! Any bytes are either refused cleanly, or give boards that read back however they are written.

#![no_main]

use itertools::Itertools;
use libfuzzer_sys::fuzz_target;
use slided_fuzz::{
    check_refusal,
    puzzle::{Board, Shape, text},
};

fuzz_target!(|bytes: &[u8]| {
    let text = match text::decode(bytes) {
        Ok(text) => text,
        Err(error) => return check_refusal(&error),
    };
    for size in [None, Some(Shape::of(1 + bytes.len() % 3, 2))] {
        let one = text::read_board(&text, size).inspect_err(check_refusal);
        let all = text::read_boards(&text, size).inspect_err(check_refusal).unwrap_or_default();
        assert_eq!(one.ok().as_ref(), all.iter().exactly_one().ok());
        assert!(all.iter().all(|board| size.is_none_or(|size| size == board.shape())));
        if !all.is_empty() {
            assert_eq!(text::read_boards(&all.iter().join("\n"), size).as_ref(), Ok(&all));
        }
        all.iter().for_each(check_forms);
    }
});

fn check_forms(board: &Board) {
    let (shape, list) = (board.shape(), board.tiles().iter().join(","));
    let rows = board.tiles().chunks(shape.width());
    let cell = |&tile: &u32| if tile == 0 { " ".to_owned() } else { tile.to_string() };
    let drawn = rows.map(|row| format!("│{}│", row.iter().map(cell).join("│"))).join("\r\n");
    let message = format!(r#"{{"width":{},"height":{},"tiles":[{list}]}}"#, shape.width(), shape.height());
    for form in [format!("{shape}:{list}"), drawn, message] {
        assert_eq!(text::read_board(&form, None).as_ref(), Ok(board), "{form}");
    }
}
