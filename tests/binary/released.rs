//! What the last release stored opens whole. `tests/released/README.md` says how each sample was made.

use std::{fs, path::Path};

use crate::{harness::*, proto::Board};

/// A private folder with a copy of some samples under the name `to`.
fn with_samples(samples: &str, to: &str) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path(to)).unwrap();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(samples)).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), folder.path(to).join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn table_files_of_version_1_open_whole_and_guide_the_search() {
    let folder = with_samples("tables", "tables");
    let verified = folder.run(&["tables", "verify"]);
    assert_eq!((verified.status, verified.out.matches("is whole").count()), (0, 3), "{verified:?}");

    let daemon = Daemon::start_in(folder, &["--cache-mb=0", "--no-table-writes"], &[]);
    for (size, metric, set) in
        [("4x2", "single-tile", "2x4"), ("4x2", "multi-tile", "2x4"), ("3x3", "single-tile", "3x3")]
    {
        let mean = |flags: &[&str]| {
            let ran = daemon.folder.run(&[&["bench", size, "--json", "--metric", metric], flags].concat());
            ran.json().pop().unwrap()["total"]["meanLength"].as_f64().unwrap()
        };
        mean(&["--count=1", "--server", &daemon.address]);
        assert_eq!(daemon.logged(&format!("{set}-home-0-0-{metric}"))["message"], "full tables are in use");
        assert_eq!(mean(&["--server", &daemon.address]), mean(&["--table-mb=0"]));
    }
}

#[test]
fn table_files_of_version_2_open_whole_and_guide_the_search() {
    let folder = with_samples("tables-version-2", "tables");
    let verified = folder.run(&["tables", "verify"]);
    assert_eq!((verified.status, verified.out.matches("is whole").count()), (0, 2), "{verified:?}");

    let daemon = Daemon::start_in(folder, &["--cache-mb=0", "--no-table-writes"], &[]);
    for (size, metric, distance) in [("3x3", "single-tile", "24"), ("4x4", "multi-tile", "14")] {
        let solved = |distance: &str, count: &str| {
            let deal =
                ["scramble", size, "--metric", metric, "--distance", distance, count, "--seed=1", "--table-mb=0"];
            let solve = ["solve", "--quality=optimal", "--metric", metric, "--json", "--server", &daemon.address];
            daemon.folder.pipe(&solve, daemon.folder.run(&deal).out).json()
        };
        // More work than this would call for a better set than the sample.
        solved("6", "--count=1");
        assert_eq!(daemon.logged(&format!("{size}-home-0-0-{metric}"))["message"], "full tables are in use");

        let solutions = solved(distance, "--count=20");
        let lengths: Vec<String> = solutions.iter().map(|solution| solution["length"].to_string()).collect();
        assert_eq!(lengths, [distance; 20]);
    }
}

#[test]
fn a_half_done_proof_is_finished_without_searching_a_part_again() {
    /// The 88th of Korf's boards, turned for the usual goal. It needs 65 moves.
    const TILES: [i32; 16] = [12, 10, 6, 0, 9, 8, 13, 15, 11, 7, 3, 2, 5, 4, 14, 1];
    let folder = with_samples("journal", "journal");
    let parts_done = || {
        let files = fs::read_dir(folder.path("journal")).unwrap().map(|file| file.unwrap().path());
        files.map(|file| fs::read_to_string(file).unwrap().matches("\"part\":").count()).sum::<usize>()
    };
    assert_eq!(parts_done(), 64);

    let text = TILES.map(|tile| tile.to_string()).join(" ");
    let ran = folder.run(&["prove", &text, "--journal", "journal", "--json"]);
    let summary = &ran.json()[0];
    assert!(ran.status == 0 && summary["length"] == 65 && summary["optimal"] == true, "{ran:?}");
    let mut board = Board { width: 4, height: 4, tiles: TILES.into(), text: String::new() };
    assert!(play(&mut board, summary["moves"].as_str().unwrap()));
    assert_eq!(parts_done(), 128);
}

#[test]
fn a_half_done_data_set_is_finished_with_its_own_flags_alone() {
    let folder = with_samples("data-sets", "old");
    let solve = ["solve", "--goal=spiral", "--metric=multi-tile", "--quality=optimal"];
    let verify = ["verify", "--moves-column=answer", "--grade"];
    for format in ["csv", "jsonl"] {
        for (command, input, output) in [(&solve[..], "boards", "solved"), (&verify, "answers", "graded")] {
            let path = format!("old/{output}.{format}");
            let files = ["--file", &format!("old/{input}.{format}"), "--output", &path, "--resume"];
            let read = || fs::read_to_string(folder.path(&path)).unwrap();
            let begun = read();
            let other = folder.run(&[command, &files, &["--grouping=rows"]].concat());
            assert!(other.err.contains("was begun with other flags, for its groups;") && read() == begun, "{other:?}");

            let ran = folder.run(&[command, &files].concat());
            assert!(ran.err.contains("that it had") && ran.err.contains("Of 40 rows"), "{ran:?}");
            assert!(read().starts_with(&begun[..=begun.rfind('\n').unwrap()]));
            assert_eq!(read().lines().count(), 40 + usize::from(format == "csv"));
        }
    }
}

#[test]
fn a_fault_that_the_release_stored_as_a_rows_answer_is_tried_again() {
    let folder = with_samples("data-sets", "old");
    let path = folder.path("old/solved.csv");
    let begun = fs::read_to_string(&path).unwrap();
    fs::write(&path, begun.replacen("UNSOLVABLE", "INTERNAL", 1)).unwrap();
    let flags = ["--goal=spiral", "--metric=multi-tile", "--quality=optimal", "--resume"];
    folder.run(&[&["solve", "--file=old/boards.csv", "--output=old/solved.csv"], &flags[..]].concat());
    let finished = fs::read_to_string(&path).unwrap();
    assert!(finished.contains("UNSOLVABLE") && !finished.contains("INTERNAL") && finished.lines().count() == 41);
}
