//! Starts the binary, as a command or as a daemon.

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;
use tonic::{
    Code, Status,
    transport::{Channel, Endpoint},
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_types::StatusExt;

use crate::proto::{solve_response::Event, solver_service_client::SolverServiceClient, *};

pub type Client = SolverServiceClient<Channel>;

pub const BINARY: &str = env!("CARGO_BIN_EXE_slided");
pub const SERVICE: &str = "slided.v1.SolverService";
pub const LOYD: &str = "1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0";
/// One of the two 3x3 boards that need 31 moves.
pub const FARTHEST_3X3: &str = "8 6 7/2 5 4/3 0 1";

/// Polls for something that must happen, however busy the machine is.
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let give_up = Instant::now() + Duration::from_secs(450);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < give_up, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    /// The lines of standard error, but for the one that says what was read.
    pub fn remarks(&self) -> Vec<&str> {
        self.err.lines().filter(|line| !line.starts_with("slided: read ")).collect()
    }

    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A private folder, which is the working folder and holds the table folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.path("")).env_clear().env("SLIDED_TABLE_DIR", self.path("tables"));
        // Windows has no sockets without it.
        command.envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(BINARY, args), input.as_ref())
    }
}

/// A child that is killed when it is dropped.
pub struct Process(pub Child);

impl Process {
    #[cfg(unix)]
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        eventually("the process to end", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Daemon {
    pub process: Process,
    pub folder: Folder,
    pub address: String,
    pub admin: String,
}

impl Daemon {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in(Folder::new(), flags, &[])
    }

    pub fn start_in(folder: Folder, flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let mut command = folder.command(BINARY, &[]);
        command.envs(variables.iter().copied());
        Self::start_as(folder, command, flags)
    }

    /// Takes a command that runs the binary with whatever arguments are added.
    pub fn start_as(folder: Folder, mut command: Command, flags: &[&str]) -> Self {
        command.args(["serve", "--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0"]).args(flags);
        command.env("SLIDED_LOG_FORMAT", "json").env("SLIDED_WORKERS", "2");
        let process = Process(command.stderr(File::create(folder.path("log")).unwrap()).spawn().unwrap());
        let mut daemon = Self { process, folder, address: String::new(), admin: String::new() };
        let line = daemon.logged("serving");
        [daemon.address, daemon.admin] = ["address", "admin_address"].map(|key| line[key].as_str().unwrap().to_owned());
        daemon
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path("log")).unwrap()
    }

    /// The first log line that holds some text, once there is one.
    pub fn logged(&self, text: &str) -> Value {
        eventually(text, || {
            self.log().lines().filter(|line| line.contains(text)).find_map(|line| serde_json::from_str(line).ok())
        })
    }

    pub async fn client(&self) -> Client {
        Client::new(connect(&self.address).await)
    }

    pub fn metrics(&self) -> String {
        http(&self.admin, "GET /metrics", "", b"")
    }

    /// Waits until a series has a value.
    pub fn reaches(&self, series: &str, value: u64) {
        let line = format!("\n{series} {value}\n");
        eventually(&line, || self.metrics().contains(&line).then_some(()));
    }
}

pub async fn connect(address: &str) -> Channel {
    Endpoint::from_shared(format!("http://{address}")).unwrap().connect().await.unwrap()
}

pub async fn is_serving(address: &str, service: &str) -> bool {
    let reply = HealthClient::new(connect(address).await).check(HealthCheckRequest { service: service.into() }).await;
    reply.unwrap().into_inner().status() == tonic_health::pb::health_check_response::ServingStatus::Serving
}

/// A message as gRPC frames it.
pub fn framed(message: &impl prost::Message) -> Vec<u8> {
    [&[0][..], &(message.encoded_len() as u32).to_be_bytes(), &message.encode_to_vec()].concat()
}

/// A gRPC-Web call of GetInfo, whose request is empty.
pub fn web_call(daemon: &Daemon, headers: &str) -> String {
    let headers = format!("content-type: application/grpc-web+proto\r\n{headers}");
    http(&daemon.address, &format!("POST /{SERVICE}/GetInfo"), &headers, &[0; 5])
}

/// A whole HTTP/1.1 response. Each of `headers` ends with a line break.
pub fn http(address: &str, request: &str, headers: &str, body: &[u8]) -> String {
    let mut socket = TcpStream::connect(address).unwrap();
    let head = format!(
        "{request} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
        body.len()
    );
    socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut response = Vec::new();
    socket.read_to_end(&mut response).unwrap();
    String::from_utf8_lossy(&response).into_owned()
}

pub fn board(text: &str) -> Option<Board> {
    Some(Board { text: text.into(), ..Default::default() })
}

/// Checks that a call was refused for a field, and why.
#[track_caller]
pub fn assert_invalid<T: std::fmt::Debug>(reply: Result<T, Status>, field: &str, cause: &str) {
    let status = reply.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument, "{status}");
    assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
    assert!(status.message().contains(cause), "{status}");
}

pub fn millis(count: u64) -> Option<pbjson_types::Duration> {
    Some(Duration::from_millis(count).into())
}

/// A uniform square board.
pub async fn random(client: &mut Client, side: i32, seed: i64) -> Option<Board> {
    let request = ScrambleRequest { width: side, height: side, seed: Some(seed), ..Default::default() };
    all(client.scramble(request).await).await.unwrap().remove(0).board
}

pub fn request(board: Option<Board>, quality: Quality) -> SolveRequest {
    SolveRequest { board, quality: quality.into(), ..Default::default() }
}

/// Every message of a stream.
pub async fn all<T>(reply: Result<tonic::Response<tonic::Streaming<T>>, Status>) -> Result<Vec<T>, Status> {
    futures_util::TryStreamExt::try_collect(reply?.into_inner()).await
}

pub fn summary(mut events: Vec<SolveResponse>) -> Summary {
    match events.pop().and_then(|last| last.event) {
        Some(Event::Summary(summary)) => summary,
        other => panic!("the last event is {other:?}"),
    }
}

pub async fn solve(client: &mut Client, request: SolveRequest) -> Result<Summary, Status> {
    all(client.solve(SolveRequest { summary_only: true, ..request }).await).await.map(summary)
}

/// Plays tile directions on a board, apart from the product's own rules. Returns whether that solves it.
pub fn play(board: &mut Board, letters: &str) -> bool {
    for letter in letters.chars() {
        let blank = board.tiles.iter().position(|&tile| tile == 0).unwrap() as i32;
        let (dx, dy) = [(0, 1), (0, -1), (1, 0), (-1, 0)]["UDLR".find(letter).unwrap()];
        let (x, y) = (blank % board.width + dx, blank / board.width + dy);
        assert!((0..board.width).contains(&x) && (0..board.height).contains(&y), "{letter} is illegal");
        board.tiles.swap(blank as usize, (y * board.width + x) as usize);
    }
    board.tiles.iter().copied().eq((1..board.width * board.height).chain([0]))
}
