//! Goals, groups and metrics that a file gives beside its boards.

use super::*;

#[test]
fn a_start_and_a_goal_are_one_problem_in_any_container() {
    all_give(
        "4 1 3/7 0 5/8 2 6 -> 1 2 3/8 0 4/7 6 5",
        &Options::default(),
        &[
            "Initial state:\n4 1 3\n7 0 5\n8 2 6\n\nGoal state:\n1 2 3\n8 0 4\n7 6 5\n",
            "GOAL\r\n1,2,3\r\n8,,4\r\n7,6,5\r\nSTART\r\n4,1,3\r\n7,,5\r\n8,2,6\r\nEND OF FILE",
            "3\n4 1 3\n7 0 5\n8 2 6\n# the target is\n1 2 3\n8 0 4\n7 6 5",
            "start: 413705826\nsolved: 123804765",
            "int[] startBoard = {4,1,3,7,0,5,8,2,6};\nstatic final int[] goalBoard = {1,2,3,8,0,4,7,6,5};",
            "self.start = (4,1,3,7,0,5,8,2,6)\nself.goal = (1,2,3,8,0,4,7,6,5)",
            "start([4,1,3,7,0,5,8,2,6]).\ngoal([1,2,3,8,0,4,7,6,5]).",
            r#"{"level": {"initial": "413705826", "goal": "123804765"}}"#,
            "start 4 1 3 7 0 5 8 2 6\ngoal 1 2 3 8 0 4 7 6 5",
            "start,4,1,3,7,0,5,8,2,6\ngoal,1,2,3,8,0,4,7,6,5",
            "initial_state = [[4,1,3],[7,0,5],[8,2,6]]\ngoalState = np.array([[1,2,3],\n [8,0,4],\n [7,6,5]])",
            "Input: board = [[4,1,3],[7,0,5],[8,2,6]], target = [[1,2,3],[8,0,4],[7,6,5]]\nOutput: 14",
            "3 3\nstarting positions for each tile:\n4\n1\n7\n2\n0\n5\n8\n3\n6\ngoal positions:\n4\n0\n1\n2\n5\n8\n7\n6\n3\n",
            r#"{"Goal": [[1,2,3],[8,0,4],[7,6,5]], "n": 3, "start": [[4,1,3],[7,0,5],[8,2,6]]}"#,
            r#"{"tiles": [4,1,3,7,0,5,8,2,6], "target": "123804765", "solved": false, "end": "2031-02-01T10:30:00"}"#,
            r#"{"id": "1", "request": {"board": {"text": "413705826"}, "goal": {"board": {"text": "123804765"}}}}"#,
            r#"{"goal_state": "123804765", "boards": [{"state": "413705826"}]}"#,
            "goal;id;Start State\n123804765;7;413705826",
            "s,target,goal_state\n\"[4,1,3,7,0,5,8,2,6]\",14,\"[1,2,3,8,0,4,7,6,5]\"",
        ],
    );
    let named = [
        "# goal is the snail\n3\n4 1 3\n7 0 5\n8 2 6",
        "4 1 3\n7 0 5\n8 2 6\nGoal: Spiral",
        "tiles\tgoal\n413705826\tspiral",
        "Goal: spiral,\nid,board\na,413705826",
    ];
    all_give("4 1 3/7 0 5/8 2 6 -> spiral", &Options::default(), &named);
}

#[test]
fn goals_go_with_the_boards_that_they_come_before_or_after() {
    let none = Options::default();
    all_give(
        "1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 0 1/2 3",
        &none,
        &["Goal: 0 1 2 3\n1023\n1320", "1 0 2 3\n1 3 2 0\n\nGoal\n0 1 2 3"],
    );
    let pairs = [
        "Start 1\n1023\nGoal 1\n0123\nStart 2\n1320\nGoal 2\n1230",
        "goal=0 1 2 3\nstart=1 0 2 3\ngoal=1 2 3 0\nstart=1 3 2 0",
    ];
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 1 2/3 0", &none, &pairs);
    assert!(problems("Start: 1 0 2 3\nGoal: 0 1 2 3\nStart: 1 3 2 0", &none).contains("line 3: it is not clear"));
    assert!(problems(&("1 0 2 3\n".repeat(30_000) + "Goal: 0 1 2 3"), &none).contains("line 30001: it is not clear"));
}

#[test]
fn what_only_sounds_like_a_goal_is_none() {
    let none = Options::default();
    all_give(
        SOLVED,
        &none,
        &["Goal\n1 2 3\n4 5 6\n7 8 0", "board,target\n123456780,22", r#"{"text":"123456780","target":"web"}"#],
    );
    let texts = ["Easy\n1023\nFinal\n0123", "Goal: 20\n1023\n0123", "1023\n# far from the goal\n0123"];
    all_give("1 0/2 3 & 0 1/2 3", &none, &texts);
    for text in [r#"{"board":"1230","goal":"0123"}"#, "Start: 1 2 3 0\nGoal: 0 1 2 3"] {
        assert!(read_board(text, None).unwrap_err().to_string().contains("goal separately"));
    }
}

#[test]
fn a_second_board_is_never_a_goal_unasked_and_never_ignored() {
    let tables = [
        "board,end_state,answer\n413705826,123804765,U",
        "start,destination\n413705826,123804765",
        r#"{"board": "413705826", "final": [[1,2,3],[8,0,4],[7,6,5]]}"#,
        r#"{"board": "413705826", "metadata": {"goal": "123804765"}}"#,
        "board,goal_type\n413705826,spiral",
    ];
    all_name("if that is the goal give --goal-column", &tables);
    all_give(EIGHT, &with_goal("blank-last"), &tables);
    for (text, name) in tables.into_iter().zip(["end_state", "destination", "final", "metadata.goal"]) {
        let options = Options { goal_column: Some(name.into()), ..Options::default() };
        all_give(&format!("{EIGHT} -> 1 2 3/8 0 4/7 6 5"), &options, &[text]);
    }
    for end in ["123804765", "413705826"] {
        all_name("line 102", &[&format!("board,end\n{}413705826,{end}", "413705826,\n".repeat(100))]);
    }
    all_give(EIGHT, &Options::default(), &["start,copy,reached\n413705826,413705826,123456780"]);
}

#[test]
fn a_label_that_may_mark_a_goal_is_refused() {
    let texts = ["start: 1 0 2 3\nwanted: 0 1 2 3", "1023\nOur goal today\n0123", "a = [1,0,2,3]\nmy_goal = [0,1,2,3]"];
    all_name("may or may not mark a goal", &texts);
    all_name("may or may not mark a goal", &["From: 1 0 2 3\nTo: 0 1 2 3", "Board: 1 0 2 3\nExpected: 0 1 2 3"]);
    all_give(EIGHT, &Options::default(), &["Board: 413705826\nExpected: 31 moves", "From: Ann\n413705826"]);
    all_name(
        "may or may not mark a goal",
        &["# start\n1023\n# end\n0123", "Puzzle:\n1023\nSolved state:\n0123", "1023\n\n0123\nGoal"],
    );
    all_name(
        "a goal is given here, where it is not read",
        &[
            "# goal: 0 1 2 3\n1 0 2 3",
            "Goal: spirl\n1 0 2 3",
            "[1,0,2,3] # start\n[0,1,2,3] # goal",
            "Find the spiral goal\n1023",
            "id,board\n1,1023\n# goal: spiral",
        ],
    );
    all_name("this row is called a goal", &["name,board\ngoal,0123\np1,1023", "283164705 start\n123804765 (goal)"]);
    all_give("1 0/2 3 -> spiral", &with_goal("spiral"), &["Initial:\n1023\nFinal:\n0123"]);
    all_give("1 0/2 3 & 0 1/2 3", &with_goal("blank-last"), &texts);
    all_give("1 0/2 3 -> 0 1/2 3", &Options { pairs: true, ..Options::default() }, &texts);
}

#[test]
fn pairs_are_starts_with_their_goals() {
    let pairs = Options { pairs: true, ..Options::default() };
    let counted = "2\n1023\n0123\n1320\n1230";
    let texts = [counted, "1 0\n2 3\n0 1\n2 3\n1 3\n2 0\n1 2\n3 0", "id,board\na,1023\nb,0123\nc,1320\nd,1230"];
    all_give("1 0/2 3 -> 0 1/2 3 & 1 3/2 0 -> 1 2/3 0", &pairs, &texts);
    all_name("--pairs", &["2\n413705826\n123456780\n413705826\n123456780"]);
    for text in ["1023\n0123\n1320", "board\tn\n1023\t1", "Goal\n0123\nStart\n1023"] {
        assert!(problems(text, &pairs).contains("with --pairs each start is followed"), "{text}");
    }
}

#[test]
fn groups_and_metrics_are_read_only_where_they_can_be_nothing_else() {
    let none = Options::default();
    all_name("--grouping none", &["board,groups\n413705826,TREATMENT", "board,groups\n413705826,RED TOP ONE"]);
    all_name(
        "though other rows have one",
        &["board,grouping\n1230,rows\n1230,rwos", "board,metric\n1230,MTM\n1230,MT"],
    );
    all_name("where it is not read", &["Grouping: rows\n1230", "# metric: multi-tile\nid,board\na,1230"]);
    all_give(EIGHT, &none, &["board,groups\n413705826,CONTROL", "board,metric\n413705826,manhattan"]);
    let metrics = [
        "board,Metric\n1023,MTM\n1023,\n1023,single-tile",
        r#"{"text":"1023","metric":"METRIC_MULTI_TILE"} {"text":"1023"} {"text":"1023"}"#,
    ];
    all_give("1 0/2 3 (multi-tile) & 1 0/2 3 & 1 0/2 3", &none, &metrics);
    all_give("1 0/2 3 & 1 0/2 3 & 1 0/2 3", &Options { metric: Some(Metric::SingleTile), ..none }, &metrics);
}

#[test]
fn a_goal_after_many_boards_is_theirs() {
    for (line, goal) in
        [("1,0,2,3\n", "Goal:\n0,1,2,3"), ("[1, 0, 2, 3]\n\n", "goal = [0, 1, 2, 3]"), ("1023\n\n", "Goal\n0123")]
    {
        let text = format!("My puzzles\n{}{goal}", line.repeat(40));
        all_give(&["1 0/2 3 -> 0 1/2 3"; 40].join(" & "), &Options::default(), &[&text]);
    }
    all_give(&[EIGHT; 40].join(" & "), &Options::default(), &[&"413705826\n".repeat(40)]);
    all_name("line 40001", &[&format!("{}goal,0,1,2,3", "a,1,0,2,3\n".repeat(40_000))]);
}

#[test]
fn a_goal_may_be_named_after_its_board() {
    let texts = ["1 0 2 3 goal=spiral\n1 3 2 0 goal=spiral", "1 0 2 3 # goal: spiral\n1 3 2 0 # goal: spiral"];
    all_give("1 0/2 3 -> spiral & 1 3/2 0 -> spiral", &Options::default(), &texts);
    assert_eq!(first("Goal: spiral\nid,board\na,1023").named("goal").unwrap(), "spiral");
}
