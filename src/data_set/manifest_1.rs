//! Reads the `.unfinished` files of release 0.2.0.
//!
//! Those have a request in protobuf's JSON, and two of that release's types as Rust's `Debug` prints them:
//!
//! ```text
//! GoalFlags { goal: Some("spiral"), goal_file: None, grouping: Some(Named(Some(Rows))), groups: None }
//! Options { size: Some(Shape { width: 3, height: 3 }), repeats: false, header: None, board_columns: None, .. }
//! ```

use itertools::Itertools;
use serde_json::Value;

use super::settings::Settings;
use crate::{input::GoalSpec, puzzle::Grouping};

pub fn settings(file: &Value) -> Option<Settings> {
    let text = |key: &str| file[key].as_str();
    let name = |key: &str| Some(text(key)?.split_once('_')?.1.to_lowercase().replace('_', "-"));
    let goal_flags = text("goal")?;
    let options = text("way of reading")?;
    let goal = string(goal_flags, "goal").or_else(|| string(goal_flags, "goal_file"));
    let size = some(options, "size").map(|shape| numbers(shape.split('}').next().unwrap_or(shape)).join("x"));
    let settings = Settings::default()
        .with_optional("goal", goal.map(|goal| goal.parse::<GoalSpec>()).transpose().ok()?)
        .with_optional("groups", some(goal_flags, "grouping").or(some(goal_flags, "groups")).map(groups))
        .with("metric", name("metric").as_deref().unwrap_or("single-tile"))
        .with("notation", name("notation").as_deref().unwrap_or("tile-direction"))
        .with_optional("size", size)
        .with_optional("board-columns", string(options, "board_columns"))
        .with_optional("goal-column", string(options, "goal_column"))
        .with("part", file["part"].as_array()?.iter().format("/"))
        .with_optional("quality", name("quality"))
        .with_optional("moves-column", text("moves column"))
        .with_switch("grade", file["grade"] == true)
        .with_switch("rate-moves", file["rateMoves"] == true);
    Some(["moves", "plan", "played"].into_iter().fold(settings, |settings, key| settings.with_optional(key, text(key))))
}

/// What follows `field: Some(`.
fn some<'a>(debug: &'a str, field: &str) -> Option<&'a str> {
    debug.split_once(&format!(" {field}: Some(")).map(|(_, rest)| rest)
}

/// The contents of `field: Some("..")`.
fn string(debug: &str, field: &str) -> Option<String> {
    let mut characters = some(debug, field)?.strip_prefix('"')?.chars();
    let mut text = String::new();
    loop {
        text.push(match characters.next()? {
            '"' => return Some(text),
            '\\' => match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let digits: String = characters.by_ref().skip(1).take_while(|&c| c != '}').collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            },
            other => other,
        });
    }
}

/// `Named(Some(SplitFringe))`, `Named(None)` or `Cells([1, 1, 2, 0], ..)`, as the flag is now recorded.
fn groups(debug: &str) -> String {
    if let Some((cells, _)) = debug.strip_prefix("Cells([").and_then(|rest| rest.split_once(']')) {
        return numbers(cells).join(" ");
    }
    let name = debug.trim_start_matches("Named(Some(").split(')').next().unwrap_or_default();
    let is_named = |grouping: &Grouping| grouping.name().replace('-', "").eq_ignore_ascii_case(name);
    Grouping::ALL.into_iter().find(is_named).map_or("none", Grouping::name).to_owned()
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_of_the_release_is_read() {
        let file = |groups: &str| {
            serde_json::json!({
                "goal": format!(r#"GoalFlags {{ goal: None, goal_file: Some("1\u{{a0}}2\r\n3 0\n"), {groups} }}"#),
                "way of reading": r#"Options { size: Some(Shape { width: 2, height: 3 }), repeats: false, header: Some(true), board_columns: Some("a \"b\""), goal_column: None }"#,
                "metric": "METRIC_MULTI_TILE", "notation": "NOTATION_TILE_RUNS", "quality": "QUALITY_BEST",
                "rateMoves": true, "plan": "RD", "part": [3, 8],
            })
        };
        let expected = Settings::default()
            .with("goal", "1\u{a0}2\r\n3 0\n")
            .with("size", "2x3")
            .with("board-columns", "a \"b\"")
            .with("metric", "multi-tile")
            .with("notation", "tile-runs")
            .with("quality", "best")
            .with("rate-moves", true)
            .with("plan", "RD")
            .with("part", "3/8");
        for (debug, groups) in [
            ("grouping: Some(Named(Some(SplitFringe))), groups: None", "split-fringe"),
            ("grouping: Some(Named(None)), groups: None", "none"),
            (
                "grouping: None, groups: Some(Cells([65, 65, 66, 46], Some(Shape { width: 2, height: 2 })))",
                "65 65 66 46",
            ),
        ] {
            assert_eq!(settings(&file(debug)), Some(expected.clone().with("groups", groups)));
        }
    }
}
