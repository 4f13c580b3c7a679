//! Tells one list of moves on several lines from several lists.

use super::{Notation, line, parse, script::Instruction};

/// Whether two lines have several moves each, with no label, comment or comma to say that the second goes on from the first.
pub fn may_be_several_lists(notation: Notation, text: &str) -> bool {
    let has_several_moves = |line: &str| {
        let steps = parse(notation, line).map(|script| script.steps).unwrap_or_default();
        steps.len() > 1 || matches!(steps[..], [Instruction::Run { count: 2.., .. }])
    };
    let mut follows_list = false;
    for whole in text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        let is_bare = line::lines(whole).next().is_some_and(|line| line.label.is_none() && line.body == whole);
        if !is_bare {
            follows_list = false;
        } else if has_several_moves(whole) {
            if follows_list {
                return true;
            }
            follows_list = !whole.ends_with(',');
        }
    }
    false
}
