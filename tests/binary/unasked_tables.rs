//! The tables that commands and daemons build and save by themselves.

use std::fs;

use crate::{harness::*, proto::*};

/// Boards that are slow enough with no tables to call for a set that is worth saving.
fn boards(folder: &Folder, seed: u32) -> String {
    folder.run(&["scramble", "4x4", "--count=60", &format!("--seed={seed}")]).out
}

fn lengths(ran: &Ran) -> Vec<u64> {
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.json().iter().map(|summary| summary["length"].as_u64().unwrap()).collect()
}

const SOLVE: [&str; 3] = ["solve", "--quality=optimal", "--json"];

#[test]
fn an_easy_board_writes_nothing() {
    let folder = Folder::new();
    for board in [FARTHEST_3X3, "1 2 3 4/5 6 7 8/9 10 0 11/13 14 15 12"] {
        assert_eq!(folder.run(&["solve", board]).status, 0);
    }
    assert!(!folder.path("tables").exists());
}

#[test]
fn a_command_saves_what_its_work_calls_for_and_the_next_one_uses_it() {
    let folder = Folder::new();
    let boards = boards(&folder, 1);
    let list = || folder.run(&["tables", "list"]).out;
    let first = lengths(&folder.pipe(&SOLVE, &boards));
    assert!(list().contains("-compact\tautomatic\twhole"), "{}", list());

    // Damage shows that the file is read, and changes no answer.
    for line in list().lines() {
        let path = line.split('\t').next().unwrap();
        let mut bytes = fs::read(path).unwrap();
        bytes[1000..2000].fill(0x5A);
        fs::write(path, bytes).unwrap();
    }
    let second = folder.pipe(&SOLVE, &boards);
    assert!(lengths(&second) == first && second.err.contains("checksum"), "{second:?}");

    fs::write(folder.path("tables/notes.txt"), "mine").unwrap();
    assert!(folder.run(&["tables", "clean"]).out.starts_with("Removed"));
    assert_eq!(fs::read_dir(folder.path("tables")).unwrap().count(), 1);
}

#[test]
fn a_folder_that_may_not_or_cannot_be_written_costs_one_message_at_most() {
    let folder = Folder::new();
    let boards = boards(&folder, 2);
    let forbidden = folder.pipe(&[&SOLVE[..], &["--no-table-writes"]].concat(), &boards);
    assert!(forbidden.remarks().is_empty() && !folder.path("tables").exists(), "{forbidden:?}");

    // Permissions do not stop root, but a file in the folder's place does.
    fs::write(folder.path("tables"), "").unwrap();
    let failed = folder.pipe(&SOLVE, &boards);
    assert_eq!((lengths(&failed), failed.remarks().len()), (lengths(&forbidden), 1), "{failed:?}");
}

#[test]
fn a_daemon_builds_and_saves_full_tables_for_a_shape_in_use() {
    let daemon = Daemon::start(&[]);
    let boards = daemon.folder.run(&["scramble", "7x2", "--count=300", "--seed=1"]).out;
    assert_eq!(lengths(&daemon.folder.pipe(&[&SOLVE[..], &["--server", &daemon.address]].concat(), boards)).len(), 300);
    daemon.logged("full tables are in use");
    eventually("the file", || {
        daemon.folder.run(&["tables", "list"]).out.contains("8-5-compact\tautomatic").then_some(())
    });
}

#[tokio::test]
async fn a_daemon_accounts_for_its_tables_and_releases_them_when_they_are_idle() {
    let daemon = Daemon::start(&["--table-idle-time=2s", "--no-table-writes", "--cache-mb=0"]);
    let boards = boards(&daemon.folder, 3);
    let mut client = daemon.client().await;
    let mut info = async || client.get_info(GetInfoRequest {}).await.unwrap().into_inner();
    for (flags, kind) in [(&[][..], TableKind::Quick), (&["--grouping=fringe"], TableKind::Groups)] {
        let is_ready = |set: &TableSet| (set.kind(), set.state()) == (kind, TableState::Ready);
        let (set, memory) = loop {
            lengths(&daemon.folder.pipe(&[&SOLVE[..], flags, &["--server", &daemon.address]].concat(), &boards));
            let info = info().await;
            if let Some(set) = info.table_sets.into_iter().find(is_ready) {
                break (set, info.memory.unwrap());
            }
        };
        assert!(set.size_mb > 0 && memory.tables_mb() + memory.automata_mb() >= set.size_mb, "{set:?} {memory:?}");
    }
    daemon.reaches("slided_memory_bytes{use=\"tables\"}", 0);
    assert_eq!(info().await.table_sets, []);
}

#[cfg(target_os = "linux")]
#[test]
fn tables_that_the_system_has_no_memory_for_are_done_without() {
    let folder = Folder::new();
    let limited = |args: &[&str]| {
        let mut command = folder.command("/bin/sh", &["-c", "ulimit -v 262144; exec \"$0\" \"$@\"", BINARY]);
        command.args(args);
        command
    };
    let ran = Ran::of(&mut limited(&["tables", "build", "5x5"]), b"");
    assert!(ran.status == 3 && ran.err.contains("the system has no memory for"), "{ran:?}");

    let command = limited(&[]);
    let boards = boards(&folder, 4);
    let daemon = Daemon::start_as(folder, command, &["--table-mb=4096", "--prepare=4x4:compact", "--no-table-writes"]);
    daemon.logged("searching with smaller tables");
    assert_eq!(lengths(&daemon.folder.pipe(&[&SOLVE[..], &["--server", &daemon.address]].concat(), boards)).len(), 60);
}
