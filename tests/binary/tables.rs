//! Full tables: building them, and all that can go wrong with their files.

use std::{
    fs::{self, File},
    io::Write,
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
    let killed = start();
    let lock = folder.path(FILE).with_extension("lock");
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
    assert!(folder.run(&["tables", "list"]).out.contains("7-6-compact\tautomatic\twhole"));
    fs::read(folder.path(FILE)).unwrap()
});

fn folder_with(bytes: &[u8]) -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("tables")).unwrap();
    fs::write(folder.path(FILE), bytes).unwrap();
    File::options().write(true).open(folder.path(FILE)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    folder
}

async fn assert_right_answer(daemon: &Daemon) {
    let summary = solve(&mut daemon.client().await, request(board(BOARD), Quality::Optimal)).await.unwrap();
    assert_eq!((summary.length(), summary.optimal()), (DISTANCE, true));
}

#[test]
fn killed_and_competing_builders_leave_one_whole_file() {
    let folder = folder_with(&GOOD);
    let verified = folder.run(&["tables", "verify"]);
    let listed = folder.run(&["tables", "list"]);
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
        assert!(folder.run(&["tables", "list"]).out.contains("\tdamaged: "));
        let daemon = Daemon::start_in(folder, &["--cache-mb=0"], &[]);
        assert_right_answer(&daemon).await;
        assert!(daemon.logged(cause)["message"].as_str().unwrap().contains(FILE));
        assert!(daemon.folder.path(FILE).with_extension("damaged").exists());
        assert_right_answer(&daemon).await;
    }
}

#[tokio::test]
async fn a_file_that_is_being_copied_in_is_used_once_it_is_whole() {
    let daemon = Daemon::start_in(folder_with(&[]), &["--cache-mb=0"], &[]);
    let mut copy = File::create(daemon.folder.path(FILE)).unwrap();
    copy.write_all(&GOOD[..1000]).unwrap();
    assert_right_answer(&daemon).await;
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    copy.write_all(&GOOD[1000..]).unwrap();
    eventually("the tables", || {
        daemon.folder.run(&["solve", BOARD, "--server", &daemon.address]);
        daemon.log().contains("full tables are in use").then_some(())
    });
}

#[tokio::test]
async fn a_file_that_changes_under_the_daemon_changes_nothing() {
    let daemon = Daemon::start_in(folder_with(&GOOD), &["--cache-mb=0"], &[]);
    assert_right_answer(&daemon).await;
    daemon.logged("full tables are in use");
    let mut file = File::options().write(true).open(daemon.folder.path(FILE)).unwrap();
    file.write_all(&vec![0x55; GOOD.len()]).unwrap();
    assert_right_answer(&daemon).await;
    file.set_len(0).unwrap();
    assert_right_answer(&daemon).await;
}

/// A command maps the file.
#[cfg(unix)]
#[test]
fn a_file_that_changes_under_a_command_changes_no_answer() {
    const SOLVE: [&str; 4] = ["solve", "--quality=optimal", "--json", "--no-table-writes"];
    let lengths = |ran: &Ran| ran.json().iter().map(|summary| summary["length"].as_u64().unwrap()).collect::<Vec<_>>();
    let untouched = folder_with(&GOOD);
    let boards = untouched.run(&["scramble", SET, "--count=1000", "--seed=1"]).out;
    let expected = lengths(&untouched.pipe(&SOLVE, &boards));
    let changes: [fn(File) -> std::io::Result<()>; 3] = [
        |file| file.set_modified(std::time::SystemTime::now()),
        |mut file| file.set_len(0).and_then(|()| file.write_all(&GOOD[..1000])),
        |mut file| file.write_all(&vec![0x55; GOOD.len()]),
    ];
    for change in changes {
        // A busy machine may make the change too early or too late to be noticed. The answers are right even then.
        eventually("a change to be noticed", || {
            let folder = folder_with(&GOOD);
            fs::write(folder.path("boards"), &boards).unwrap();
            // A file that has only just been written is copied.
            std::thread::sleep(std::time::Duration::from_millis(100));
            let mut command = folder.command(BINARY, &SOLVE);
            command.stdin(File::open(folder.path("boards")).unwrap());
            command.stdout(File::create(folder.path("out")).unwrap()).stderr(File::create(folder.path("err")).unwrap());
            let mut process = Process(command.spawn().unwrap());
            let read = |name| fs::read_to_string(folder.path(name)).unwrap();
            eventually("some answers", || (read("out").lines().count() > 50).then_some(()));
            change(File::options().write(true).open(folder.path(FILE)).unwrap()).unwrap();
            let status = process.exit_status().expect("no signal ends it");
            let ran = Ran { status, out: read("out"), err: read("err") };
            assert!(ran.status == 0 && lengths(&ran) == expected, "{}", ran.err);
            ran.err.contains("changed while it was in use").then_some(())
        });
    }
}

/// A limit on file size fails a write part-way as a full disk does, and needs no privileges.
#[cfg(unix)]
#[tokio::test]
async fn a_disk_that_fills_leaves_a_message_and_no_file() {
    let folder = Folder::new();
    let limited = ["-c", "ulimit -f 256; exec \"$0\" \"$@\"", BINARY];
    let ran = Ran::of(folder.command("/bin/sh", &limited).args(["tables", "build", SET]), b"");
    assert!(ran.status == 3 && ran.err.contains("cannot write") && ran.err.contains(FILE), "{ran:?}");

    let command = folder.command("/bin/sh", &limited);
    let daemon = Daemon::start_as(folder, command, &["--prepare", SET]);
    daemon.logged("full tables are in use");
    daemon.logged("in memory only");
    assert_right_answer(&daemon).await;
    let file = daemon.folder.path(FILE);
    eventually("no file", || (!file.exists() && !file.with_extension("partial").exists()).then_some(()));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_that_cannot_be_opened_is_tried_again() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    let daemon = Daemon::start_in(folder_with(&GOOD), &["--cache-mb=0"], &[]);
    let mut client = daemon.client().await;
    let pid = Pid::from_child(&daemon.process.0);
    let usual = getrlimit(Resource::Nofile);
    client.get_info(GetInfoRequest {}).await.unwrap();
    prlimit(Some(pid), Resource::Nofile, Rlimit { current: Some(3), ..usual }).unwrap();
    solve(&mut client, request(board(BOARD), Quality::Optimal)).await.unwrap();
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    prlimit(Some(pid), Resource::Nofile, usual).unwrap();
    eventually("the tables", || {
        daemon.folder.run(&["solve", BOARD, "--server", &daemon.address]);
        daemon.log().contains("full tables are in use").then_some(())
    });
}

/// The client reads on other threads while this one waits, or on a slow machine keepalive would end its calls.
#[tokio::test(flavor = "multi_thread")]
async fn a_daemon_that_is_never_idle_still_gets_its_tables() {
    let daemon = Daemon::start(&["--max-time=1h", "--prepare", SET]);
    let mut client = daemon.client().await;
    for seed in 0..4 {
        let hard = request(random(&mut client, 7, seed).await, Quality::Optimal);
        tokio::spawn(all(client.solve(hard).await));
    }
    daemon.logged("full tables are in use");
    daemon.reaches("slided_admitted_jobs", 4);
}

#[test]
fn a_set_that_does_not_fit_its_budget_is_refused_by_name() {
    let daemon = Daemon::start(&["--table-mb=10", "--prepare", SET]);
    assert_eq!(daemon.logged("do not fit in a --table-mb of 10")["tables"], "2x7-home-0-0-single-tile");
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
        let is_saved = || fs::read(daemon.folder.path(FILE)).is_ok_and(|bytes| bytes == *GOOD);
        eventually("the file", || (is_saved() == writable).then_some(()));
        assert_eq!(daemon.log().matches("in memory only").count(), usize::from(!writable));
    }
}
