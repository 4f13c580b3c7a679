//! Two properties of all readers: puzzles in any dialect read back the same or are refused, and no board is passed over.

use proptest::{collection::vec, prelude::*, sample::select};

use super::*;

const DELIMITERS: [&str; 5] = [",", ";", "\t", "|", " "];

/// How a file is written.
#[derive(Clone, Copy, Debug)]
enum Form {
    Lines,
    Grids,
    Code,
    Table { has_header: bool, has_column_a_tile: bool },
    JsonLines,
    JsonList,
    JsonByName,
}

#[derive(Clone, Debug)]
struct File {
    form: Form,
    delimiter: &'static str,
    title: &'static str,
    line_end: &'static str,
    /// The number of the first row, if they have any.
    first_id: Option<usize>,
    has_lengths: bool,
    /// What each start's second board is called, if it has one.
    second: Option<&'static str>,
    /// Each start with that board.
    boards: Vec<(Board, Board)>,
}

impl File {
    fn text(&self) -> String {
        let join = |cells: Vec<String>| cells.join(self.delimiter);
        let flat = |board: &Board| board.tiles().iter().join(self.delimiter);
        let list = |board: &Board| format!("{:?}", board.tiles());
        let grid = |board: &Board| board.to_string().replace(' ', self.delimiter).replace('/', "\n");
        let id = |at: usize| self.first_id.map(|first| (first + at).to_string());
        let length = |at: usize| self.has_lengths.then(|| (1 + at % 3).to_string());
        let second = |other: &Board, write: &dyn Fn(&str, &Board) -> String| self.second.map(|name| write(name, other));
        let object = |(at, (start, other)): (usize, &(Board, Board))| {
            let id = id(at).map(|id| format!("\"id\": {id}"));
            let other = second(other, &|name, board| format!("\"{name}\": {}", list(board)));
            format!("{{{}}}", id.into_iter().chain([format!("\"start\": {}", list(start))]).chain(other).join(", "))
        };
        let rows = self.boards.iter().enumerate();
        let body = match self.form {
            Form::JsonLines => return rows.map(object).join(self.line_end),
            Form::JsonList => return format!("{{\"boards\": [{}]}}", rows.map(object).join(", ")),
            Form::JsonByName => {
                return format!("{{{}}}", rows.map(|row| format!("\"n{}x\": {}", row.0, object(row))).join(", "));
            }
            Form::Lines => {
                let line = |(at, (start, _)): (usize, &(Board, Board))| {
                    join(id(at).into_iter().chain([flat(start)]).chain(length(at)).collect())
                };
                rows.map(line).join("\n")
            }
            Form::Grids => {
                let other =
                    |other| second(other, &|name, board| format!("{name}:\n{}\n", grid(board))).unwrap_or_default();
                self.boards.iter().map(|(start, goal)| format!("Start:\n{}\n{}", grid(start), other(goal))).join("\n")
            }
            Form::Code => {
                let other = |other| {
                    second(other, &|name, board| format!("self.{name} = {}\n", list(board))).unwrap_or_default()
                };
                self.boards
                    .iter()
                    .map(|(start, goal)| format!("self.start = {}\n{}", list(start), other(goal)))
                    .join("")
            }
            Form::Table { has_header, has_column_a_tile } => {
                let cell = |board: &Board| if has_column_a_tile { flat(board) } else { format!("\"{}\"", list(board)) };
                let names = |name: &str, board: &Board| match has_column_a_tile {
                    true => join((0..board.tiles().len()).map(|cell| format!("{name}{cell}")).collect()),
                    false => name.to_owned(),
                };
                let first = &self.boards[0].0;
                let header = id(0).map(|_| "id".to_owned()).into_iter().chain([names("start", first)]);
                let header = header.chain(second(first, &names)).chain(length(0).map(|_| "length".to_owned()));
                let row = |(at, (start, other)): (usize, &(Board, Board))| {
                    let other = second(other, &|_, board| cell(board));
                    join(id(at).into_iter().chain([cell(start)]).chain(other).chain(length(at)).collect())
                };
                has_header.then(|| join(header.collect())).into_iter().chain(rows.map(row)).join("\n")
            }
        };
        format!("{}{body}", self.title).replace('\n', self.line_end)
    }

    fn has_second_boards(&self) -> bool {
        self.second.is_some() && !matches!(self.form, Form::Lines)
    }

    /// Whether nothing in it could mean two things, so that it must not be refused.
    fn is_plain(&self) -> bool {
        let has_bare_figures = self.first_id.is_some() || self.has_lengths;
        match self.form {
            _ if self.has_second_boards() && self.second != Some("goal") => false,
            Form::Lines => !has_bare_figures,
            Form::Table { has_header: false, has_column_a_tile } => {
                !(self.has_second_boards() || has_bare_figures && has_column_a_tile)
            }
            _ => true,
        }
    }
}

fn files() -> impl Strategy<Value = File> {
    let table =
        any::<(bool, bool)>().prop_map(|(has_header, has_column_a_tile)| Form::Table { has_header, has_column_a_tile });
    let others = select(&[Form::Lines, Form::Grids, Form::Code, Form::JsonLines, Form::JsonList, Form::JsonByName]);
    let boards = (3..6_usize, vec(any::<(u64, u64)>(), 1..40)).prop_map(|(side, seeds)| {
        seeds.into_iter().map(|(start, other)| (board_of(side, side, start), board_of(side, side, !other))).collect()
    });
    (
        prop_oneof![table, others],
        select(&DELIMITERS),
        select(&["", "Week 12\n", "Saved on 2031-02-01 at 10:30\n\n", "# my boards\n"]),
        select(&["\n", "\r\n", "\n\n"]),
        select(&[None, Some(0), Some(1), Some(1890)]),
        any::<bool>(),
        select(&[None, None, Some("goal"), Some("end_state"), Some("destination")]),
        boards,
    )
        .prop_map(|(form, delimiter, title, line_end, first_id, has_lengths, second, boards)| File {
            form,
            delimiter,
            title,
            line_end,
            first_id,
            has_lengths,
            second,
            boards,
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn puzzles_read_back_the_same_or_are_refused(file in files()) {
        let text = file.text();
        match checked(&text, &Options::default()) {
            Ok(rows) => {
                prop_assert!(!file.has_second_boards() || file.second == Some("goal"), "a second board is lost in\n{}", text);
                let puzzle = |(start, goal): &(Board, Board)| {
                    if file.has_second_boards() { format!("{start} -> {goal}") } else { start.to_string() }
                };
                prop_assert_eq!(rows.iter().map(describe).collect_vec(), file.boards.iter().map(puzzle).collect_vec(), "{}", text);
            }
            Err(refusal) => prop_assert!(!file.is_plain(), "{} in\n{}", refusal, text),
        }
    }

    #[test]
    fn a_board_on_any_line_is_used_or_the_file_is_refused(
        file in files(),
        seed in any::<u64>(),
        line in any::<prop::sample::Index>(),
        before in select(&["", "run 2031 ", "and one more for the road: ", "7, ", "other = ", "\""]),
    ) {
        let shape = file.boards[0].0.shape();
        let extra = board_of(shape.width(), shape.height(), seed);
        let text = file.text();
        let mut lines = text.lines().map(str::to_owned).collect_vec();
        lines.insert(line.index(lines.len() + 1), format!("{before}{extra}"));
        let text = lines.join("\n");
        if let Ok(rows) = checked(&text, &Options::default()) {
            let read = rows.iter().map(describe).join(" & ");
            let mut boards = file.boards.iter().map(|(start, _)| start).chain([&extra]);
            prop_assert!(boards.all(|board| read.contains(&board.to_string())), "{} from\n{}", read, text);
        }
    }
}
