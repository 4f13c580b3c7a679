//! The command line.

use std::fs;

use crate::harness::*;

#[test]
fn solve_draws_the_board_and_names_its_convention() {
    let ran = Folder::new().run(&["solve", "1 2 3/4 5 6/0 7 8"]);
    assert!(ran.status == 0 && ran.out.contains("│ · 7 8 │") && ran.out.contains("2 moves, optimal"), "{ran:?}");
    assert!(ran.out.ends_with("Moves (where each tile goes): LL\n"), "{ran:?}");
}

#[test]
fn the_exit_status_tells_no_from_bad_input_from_failure() {
    let folder = Folder::new();
    for (args, status, says) in [
        (&["check", FARTHEST_3X3][..], 0, "Solvable"),
        (&["check", LOYD], 1, "14 and 15"),
        (&["solve", LOYD], 1, "blank-first"),
        (&["solve", LOYD, "--goal", "snake", "--quality", "first"], 0, "moves"),
        (&["solve", "1", "2", "3", "4", "0", "5", "--size", "3x2", "--steps"], 0, "1. tile 5 left"),
        (&["solve", "0 3/2 1", "--all"], 0, "ULDRUL"),
        (&["hint", "1 2/0 3", "--rate-moves"], 0, "tile 1 down leaves 2 moves"),
        (&["verify", "1 2/0 3", "--moves", "R"], 1, "--notation blank-direction"),
        (&["render", "1 2/0 3", "--solve"], 0, "<svg"),
        (&["completions", "bash"], 0, "--time-limit"),
        (&["check", "1 2 3 4 0 5"], 2, "2x3"),
        (&["check", "--file", "absent"], 2, "absent"),
        (&["check", "1 2/\x1b[2J 0"], 2, "line 1"),
        (&["scramble", "3x3", "--distance", "32"], 2, "31"),
        (&["tables", "build", "9x9"], 2, "32 cells"),
        (&["tables", "build", "5x4:compact"], 2, "only single-tile 4x4 and 5x5"),
        (&["tables", "build", "4x4:large"], 2, "only multi-tile 4x4"),
        (&["tables", "verify", "2x7-home-0-0-single-tile"], 1, "is missing"),
        (&["solve", "1 2/0 3", "1 2/3 0"], 0, "1\t1\tL\n0\t0"),
        (&["solve", "1 2/0 3", "--goal", "spirl"], 2, "spiral, snake"),
        (&["solve", BINARY], 2, "--file"),
        (&["render", "1 2/0 3", "--tile-color", "red"], 2, "--tile-color: "),
        (&["scramble", "7x7", "--min-distance", "900", "--time-limit", "50ms"], 3, "time ran out"),
    ] {
        let ran = folder.run(args);
        let said = format!("{}{}", ran.out, ran.err);
        assert!(ran.status == status && said.contains(says) && !said.contains('\x1b'), "{args:?}: {ran:?}");
    }
}

#[test]
fn scrambles_pipe_into_solve_in_order_here_and_on_a_daemon() {
    let daemon = Daemon::start(&[]);
    let folder = &daemon.folder;
    let deal = ["scramble", "4x3", "--count=40", "--seed=1", "--min-distance=5", "--max-distance=30"];
    let plain = folder.run(&deal);
    let json = folder.run(&[&deal[..], &["--json", "--server", &daemon.address]].concat());
    let distances: Vec<_> = json.json().iter().map(|line| line["distance"].clone()).collect();
    for (boards, flag) in [(&plain.out, "--workers=3".to_owned()), (&json.out, format!("--server={}", daemon.address))]
    {
        let solved = folder.pipe(&["solve", "--json", "--quality=optimal", &flag], boards).json();
        assert_eq!(solved.iter().map(|line| line["length"].clone()).collect::<Vec<_>>(), distances);
    }
    assert_eq!(distances.len(), 40);
}

#[test]
fn a_board_that_fails_keeps_its_line() {
    let ran = Folder::new().pipe(&["solve", "--json"], "1 2/0 3\n\n2 1/3 0\n\n1 0/3 2\n");
    let lines = ran.json();
    assert_eq!([&lines[0]["moves"], &lines[1]["error"]["reason"], &lines[2]["moves"]], ["L", "UNSOLVABLE", "U"]);
    assert!(ran.status == 1 && ran.err.contains("board 2"), "{ran:?}");
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_and_ctrl_c_end_it_quietly() {
    use std::{
        io::{BufRead, BufReader, Read},
        process::Stdio,
    };

    use rustix::process::Signal;

    let folder = Folder::new();
    for interrupt in [false, true] {
        let mut command = folder.command(BINARY, &["scramble", "9x9", "--count=1000000", "--seed=1"]);
        let mut process = Process(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        lines.next().unwrap().unwrap();
        if interrupt {
            process.signal(Signal::INT)
        } else {
            drop(lines)
        }
        assert_eq!(process.exit_status(), Some(if interrupt { 130 } else { 0 }));
        assert_eq!(process.0.stderr.take().unwrap().read_to_string(&mut String::new()).unwrap(), 0);
    }
}

/// A change in any heuristic, pruning or order of search shows here, however noisy the machine.
#[test]
fn the_benchs_node_counts_are_pinned() {
    let folder = Folder::new();
    let nodes = |args: &[&str]| {
        let lines = folder.run(&[&["bench", "--json", "--time-limit=10m"], args].concat()).json();
        lines.last().unwrap()["total"]["nodes"].as_u64().unwrap()
    };
    assert_eq!([nodes(&["4x4"]), nodes(&["4x3", "--metric=multi-tile"])], [2_971_604, 2_674_637]);
}

#[test]
fn the_bench_holds_answers_against_a_files_lengths() {
    let folder = Folder::new();
    for (listed, status) in [(31, 0), (29, 3)] {
        let table =
            format!("id\twidth\theight\tgoal\ttiles\toptimal\nfar\t3\t3\tblank-last\t8 6 7 2 5 4 3 0 1\t{listed}\n");
        fs::write(folder.path("boards.tsv"), table).unwrap();
        assert_eq!(folder.run(&["bench", "boards.tsv"]).status, status);
    }
}

#[test]
fn the_load_mode_reports_a_rate_for_each_kind_of_call() {
    let daemon = Daemon::start(&[]);
    for call in ["health", "check", "solve", "moves", "batch", "mixed"] {
        eventually(call, || {
            let ran = daemon.folder.run(&[
                "bench",
                "load",
                "--json",
                "--duration=200ms",
                "--call",
                call,
                "--server",
                &daemon.address,
            ]);
            assert_eq!(ran.status, 0, "{ran:?}");
            ran.json()[0]["perSecond"]["done"].as_f64().filter(|&rate| rate > 0.0)
        });
    }
}
