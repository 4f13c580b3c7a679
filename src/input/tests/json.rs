//! JSON: where in its objects and lists the boards are.

use super::*;

#[test]
fn a_list_of_strings_is_boards_or_rows_and_never_a_table() {
    let two = [r#"["1 2/0 3", "1 0/3 2"]"#, r#"{"boards": ["1 2 0 3", "1 0 3 2"]}"#];
    all_give("1 2/0 3 & 1 0/3 2", &Options::default(), &two);
    all_give(SOLVED, &Options::default(), &[r#"["1 2 3", "4 5 6", "7 8 0"]"#]);
    assert!(problems("['1 2/0 3', '1 0/3 2']", &Options::default()).contains("line 1"));
}

#[test]
fn json_may_hold_its_boards_under_their_names_or_under_any_key() {
    let texts = [
        r#"{"a": {"initial": [1,0,2,3]}, "version": 2, "b": {"initial": [1,3,2,0]}}"#,
        r#"{"levels": {"a": "1 0/2 3", "b": "1 3/2 0"}}"#,
        r#"{"title": "Two", "puzzles": [{"arrangement": [1,0,2,3]}, {"arrangement": [1,3,2,0]}]}"#,
        "{\"x\": [[1,0],[2,3]], \"n\": 1}\n{\"x\": [[1,3],[2,0]], \"n\": 2}",
    ];
    all_give("1 0/2 3 & 1 3/2 0", &Options::default(), &texts);
    assert_eq!(first(texts[0]).named("name").unwrap(), "a");
    all_name("--board-columns", &[r#"{"starts": [[1,0,2,3],[1,3,2,0]], "ends": [[0,1,2,3],[0,1,2,3]]}"#]);
}

#[test]
fn the_flag_that_a_refusal_of_json_names_settles_it() {
    let splits = r#"{"train": [{"board": "1023"}], "test": [{"board": "1320"}]}"#;
    all_name("--board-columns", &[splits]);
    all_give("1 3/2 0", &columns("test", None), &[splits]);
    let nested = r#"{"config": {"goal": [0,1,2,3]}, "boards": [[1,0,2,3], [1,3,2,0]]}"#;
    all_name("\"config.goal\" also holds", &[nested]);
    let told = Options { goal_column: Some("config.goal".into()), ..Options::default() };
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 0 1/2 3", &told, &[nested]);
}

#[test]
fn a_frame_of_pandas_is_read_by_its_rows() {
    let split = r#"{"columns": ["board", "goal", "metric"], "index": [0, 1, 2, 3],
        "data": [["1 0/2 3", "spiral", "mtm"], [[1, 3, 2, 0], null, null], ["1023", null, null], ["1320", null, null]]}"#;
    let columns = r#"{"board": {"0": "1 0/2 3", "1": [1, 3, 2, 0], "2": "1023", "3": "1320"},
        "goal": {"0": "spiral", "1": null, "2": null, "3": null}, "metric": {"0": "mtm", "1": "", "2": "", "3": ""}}"#;
    all_give("1 0/2 3 -> spiral (multi-tile) & 1 3/2 0 & 1 0/2 3 & 1 3/2 0", &Options::default(), &[split, columns]);
    let tiles = [
        r#"{"columns": [0, 1, 2, 3], "data": [[1, 0, 2, 3], [1, 3, 2, 0]]}"#,
        r#"{"0": {"0": 1, "1": 1}, "1": {"0": 0, "1": 3}, "2": {"0": 2, "1": 2}, "3": {"0": 3, "1": 0}}"#,
    ];
    all_give("1 0/2 3 & 1 3/2 0", &Options::default(), &tiles);
    let grid = r#"{"columns": [0, 1, 2, 3], "index": [0, 1, 2, 3],
        "data": [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 0, 15]]}"#;
    all_give("1 2 3 4/5 6 7 8/9 10 11 12/13 14 0 15", &Options::default(), &[grid]);
}

#[test]
fn lists_side_by_side_give_each_board_its_own_settings() {
    let lists = r#"{"board": ["1 0/2 3", [1, 3, 2, 0]], "goal": ["spiral", [0, 1, 2, 3]], "metric": ["mtm", null]}"#;
    all_give("1 0/2 3 -> spiral (multi-tile) & 1 3/2 0 -> 0 1/2 3", &Options::default(), &[lists]);
    all_name("--goal-column", &[r#"{"boards": ["413705826", "123456780"], "goals": ["spiral", "snake"]}"#]);
    let one_goal = r#"{"boards": [[1, 0, 2, 3], [1, 3, 2, 0]], "goal": [[0, 1], [2, 3]]}"#;
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 0 1/2 3", &Options::default(), &[one_goal]);
}

#[test]
fn figures_beside_the_boards_of_an_object_are_not_taken_for_them() {
    let years = [r#"{"year": 2031, "levels": ["413705826"]}"#, r#"{"year": "2031", "levels": {"a": "413705826"}}"#];
    all_give(EIGHT, &Options::default(), &years);
    let numbered = r#"{"numbers": [1, 2, 3, 4], "levels": ["413705826", "123456780"]}"#;
    all_name("--board-columns", &[numbered]);
    all_give(&format!("{EIGHT} & {SOLVED}"), &columns("levels", None), &[numbered]);
}

#[test]
fn a_first_object_with_no_board_gives_the_settings_of_the_others() {
    let boards = "{\"board\": \"1023\"}\n{\"board\": \"1320\", \"goal\": \"snake\"}";
    let goal = r#"{"version": 1, "goal": [0, 1, 2, 3]}"#;
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> snake", &Options::default(), &[&format!("{goal}\n{boards}")]);
    all_name("line 3: this object has settings and no board", &[&format!("{boards}\n{goal}")]);
}
