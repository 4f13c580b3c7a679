//! Full tables: building them, and all that can go wrong with their files.

use std::{
    fs::{self, File},
    os::unix::fs::FileExt,
    process::Stdio,
    sync::LazyLock,
};

use crate::{harness::*, proto::*};

/// The smallest set that has full tables.
const SET: &str = "7x2";
const FILE: &str = "tables/2x7-home-0-0-single-tile.tables";
/// Every tile is one cell from home, so no solution is shorter than going round the ring.
const BOARD: &str = "2 3 4 5 6 7 0/1 8 9 10 11 12 13";
const DISTANCE: i32 = 13;

/// A good file's bytes, made by two builders at once after a third was killed.
static GOOD: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Folder::new();
    let start = || {
        Process(
            folder
                .command(BINARY, &["tables", "build", SET])
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    };
    let (killed, lock) = (start(), folder.path(FILE).with_extension("lock"));
    eventually("the lock", || lock.exists().then_some(()));
    drop(killed);
    fs::write(folder.path(FILE).with_extension("partial"), "as if it was killed while writing").unwrap();

    let said = [start(), start()].map(|mut builder| {
        let said = std::io::read_to_string(builder.0.stdout.take().unwrap()).unwrap();
        assert_eq!(builder.exit_status(), Some(0));
        said
    });
    assert!(said.iter().any(|said| said.contains("built already")), "{said:?}");
    assert!(!folder.path(FILE).with_extension("partial").exists());
    fs::read(folder.path(FILE)).unwrap()
});

fn folder_with(bytes: &[u8]) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("tables")).unwrap();
    fs::write(folder.path(FILE), bytes).unwrap();
    folder
}

async fn assert_right_answer(daemon: &Daemon) {
    let summary = solve(&mut daemon.client().await, request(board(BOARD), Quality::Optimal)).await.unwrap();
    assert_eq!((summary.length(), summary.optimal()), (DISTANCE, true));
}

#[test]
fn killed_and_competing_builders_leave_one_whole_file() {
    let folder = folder_with(&GOOD);
    let (verified, listed) = (folder.run(&["tables", "verify"]), folder.run(&["tables", "list"]));
    assert!(verified.status == 0 && verified.out.contains("is whole") && listed.out.contains(FILE), "{verified:?}");
}

#[tokio::test]
async fn a_damaged_file_is_named_and_set_aside() {
    let mut flipped = GOOD.clone();
    flipped[GOOD.len() / 2] ^= 4;
    for (bytes, cause) in
        [(&flipped[..], "checksum"), (&GOOD[..1000], "truncated"), (&[b'x'; 99], "not a slided table")]
    {
        let folder = folder_with(bytes);
        let verified = folder.run(&["tables", "verify"]);
        assert!(verified.status == 1 && verified.out.contains(cause), "{verified:?}");
        let daemon = Daemon::start_in(folder, &["--cache-mb=0"], &[]);
        assert_right_answer(&daemon).await;
        assert!(daemon.logged(cause)["message"].as_str().unwrap().contains(FILE));
        assert!(daemon.folder.path(FILE).with_extension("damaged").exists());
        assert_right_answer(&daemon).await;
    }
}

#[tokio::test]
async fn a_file_that_changes_under_the_daemon_changes_nothing() {
    let daemon = Daemon::start_in(folder_with(&GOOD), &["--cache-mb=0"], &[]);
    assert_right_answer(&daemon).await;
    daemon.logged("full tables are in use");
    let file = File::options().write(true).open(daemon.folder.path(FILE)).unwrap();
    file.write_all_at(&vec![0x55; GOOD.len()], 0).unwrap();
    assert_right_answer(&daemon).await;
    file.set_len(0).unwrap();
    assert_right_answer(&daemon).await;
}

#[test]
fn a_disk_that_fills_leaves_a_message_and_no_file() {
    // A limit on file size fails a write part-way as a full disk does, and needs no privileges.
    let (folder, script) = (Folder::new(), format!("trap '' XFSZ; ulimit -f 64; exec \"$0\" tables build {SET}"));
    let ran = Ran::of(&mut folder.command("/bin/sh", &["-c", &script, BINARY]), b"");
    assert!(ran.status == 3 && ran.err.contains("cannot write") && ran.err.contains(FILE), "{ran:?}");
    assert!(!folder.path(FILE).exists() && !folder.path(FILE).with_extension("partial").exists());
}

#[tokio::test]
async fn prepare_switches_to_full_tables_even_where_it_cannot_write_them() {
    for writable in [true, false] {
        let folder = Folder::new();
        if !writable {
            // Permissions do not stop root, but a file in the folder's place does.
            fs::write(folder.path("tables"), "").unwrap();
            let ran = folder.run(&["tables", "build", SET]);
            assert!(ran.status == 3 && ran.err.contains("cannot write"), "{ran:?}");
        }
        let daemon = Daemon::start_in(folder, &["--prepare", SET, "--cache-mb=0"], &[]);
        assert_right_answer(&daemon).await;
        daemon.logged("full tables are in use");
        assert_right_answer(&daemon).await;
        eventually("the state", || daemon.metrics().contains("kind=\"full\",state=\"ready\"").then_some(()));
        let sets = daemon.client().await.get_info(GetInfoRequest {}).await.unwrap().into_inner().table_sets;
        assert_eq!(
            sets.iter().map(|set| (set.kind(), set.state())).collect::<Vec<_>>(),
            [(TableKind::Full, TableState::Ready)]
        );
        assert_eq!(fs::read(daemon.folder.path(FILE)).is_ok_and(|bytes| bytes == *GOOD), writable);
        assert_eq!(daemon.log().contains("in memory only"), !writable);
    }
}
