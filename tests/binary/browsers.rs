//! What browsers meet: gRPC-Web, origins and the page.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use crate::harness::*;

#[test]
fn other_origins_are_refused_unless_allowed() {
    let game = "origin: https://game.example\r\n";
    let other = "origin: https://other.example\r\n";
    let daemon = Daemon::start(&[]);
    assert!(web_call(&daemon, &format!("origin: http://{}\r\n", daemon.address)).contains("grpc-status:0"));
    assert!(web_call(&daemon, game).starts_with("HTTP/1.1 403"));

    let daemon = Daemon::start(&["--allow-origin=https://game.example/"]);
    let preflight = http(
        &daemon.address,
        &format!("OPTIONS /{SERVICE}/GetInfo"),
        &format!("{game}access-control-request-method: POST\r\n"),
        b"",
    );
    for reply in [preflight, web_call(&daemon, game)] {
        assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("allow-origin: https://game.example"), "{reply}");
    }
    assert!(web_call(&daemon, other).starts_with("HTTP/1.1 403"));
}

#[test]
fn the_page_has_a_policy_and_can_be_turned_off() {
    let page = |variables| http(&Daemon::start_in(Folder::new(), &[], variables).address, "GET /", "", b"");
    assert!(page(&[]).contains("content-security-policy: default-src 'none'"));
    assert!(page(&[("SLIDED_NO_PAGE", "true")]).starts_with("HTTP/1.1 404"));
}

#[test]
fn an_origin_is_matched_as_browsers_write_it_and_its_preflight_may_be_remembered() {
    let daemon = Daemon::start(&["--allow-origin=HTTPS://Game.example:443,http://plain.example:80"]);
    for origin in ["https://game.example", "http://plain.example"] {
        let headers = format!("origin: {origin}\r\naccess-control-request-method: POST\r\n");
        let preflight = http(&daemon.address, &format!("OPTIONS /{SERVICE}/GetInfo"), &headers, b"");
        assert!(preflight.starts_with("HTTP/1.1 200") && preflight.contains("max-age: 7200"), "{preflight}");
    }
    assert!(web_call(&daemon, "origin: https://game.example:444\r\n").starts_with("HTTP/1.1 403"));
}

#[test]
fn with_tokens_the_daemons_own_page_is_served_behind_a_proxy_that_rewrites_host() {
    let folder = Folder::new();
    fs::write(folder.path("tokens"), "secret").unwrap();
    let daemon = Daemon::start_in(folder, &["--token-file=tokens"], &[]);
    let headers = "authorization: Bearer secret\r\norigin: https://puzzles.example";
    let call = |proof: &str| web_call(&daemon, &format!("{headers}\r\n{proof}\r\n"));
    for proof in ["sec-fetch-site: same-origin", "x-forwarded-host: puzzles.example, inner.example"] {
        assert!(call(proof).contains("grpc-status:0"), "{proof}");
    }
    for proof in ["sec-fetch-site: same-site", "x-forwarded-host: other.example"] {
        assert!(call(proof).starts_with("HTTP/1.1 403"), "{proof}");
    }
}

#[test]
fn a_deadline_that_passes_is_named_in_a_reply_that_the_page_may_read() {
    let daemon = Daemon::start(&["--allow-origin=*"]);
    let mut socket = TcpStream::connect(&daemon.address).unwrap();
    let mut reply = [0; 4096];
    // The request's message never comes.
    let headers = "content-type: application/grpc-web+proto\r\norigin: https://game.example\r\ngrpc-timeout: 20m";
    write!(socket, "POST /{SERVICE}/Check HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n{headers}\r\n\r\n").unwrap();
    let length = socket.read(&mut reply).unwrap();
    let reply = String::from_utf8_lossy(&reply[..length]);
    assert!(reply.contains("grpc-status: 4\r\n") && reply.contains("allow-origin: https://game.example"), "{reply}");
}

/// Calls GetInfo on a connection that is kept open, and returns the head of the response once all of that has come.
fn call_on(socket: &mut BufReader<TcpStream>, host: &str, headers: &str) -> String {
    let headers = format!("host: {host}\r\ncontent-type: application/grpc-web+proto\r\ncontent-length: 5\r\n{headers}");
    let request = format!("POST /{SERVICE}/GetInfo HTTP/1.1\r\n{headers}\r\n\0\0\0\0\0");
    socket.get_mut().write_all(request.as_bytes()).unwrap();
    let mut read_through = |end: &str| {
        let mut bytes = Vec::new();
        while !bytes.ends_with(end.as_bytes()) {
            assert_ne!(socket.read_until(b'\n', &mut bytes).unwrap(), 0, "the connection was closed");
        }
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let head = read_through("\r\n\r\n");
    if head.contains("chunked") {
        read_through("\r\n0\r\n\r\n");
    }
    head
}

fn open(daemon: &Daemon) -> BufReader<TcpStream> {
    BufReader::new(TcpStream::connect(&daemon.address).unwrap())
}

#[test]
fn a_daemon_without_tokens_refuses_a_page_whose_name_resolves_to_it() {
    let daemon = Daemon::start(&["--allow-origin=http://proxy.example:8080"]);
    let status = |host: &str, more: &str| {
        call_on(&mut open(&daemon), host, &format!("origin: http://{host}\r\n{more}"))[9..12].to_owned()
    };
    for host in ["site.example:8080", "localhost.example:8080", "127.0.0.1.example", "notlocalhost"] {
        for more in ["", "sec-fetch-site: same-origin\r\n", "x-forwarded-host: localhost\r\n"] {
            assert_eq!(status(host, more), "403", "{host} with {more}");
        }
    }
    for host in ["127.0.0.1:8080", "[::1]:8080", "localhost:8080", "game.localhost", "proxy.example:8080"] {
        assert_eq!(status(host, ""), "200", "{host}");
    }
    // A program that is no browser names no origin, and may call by any name.
    assert!(call_on(&mut open(&daemon), "site.example", "").starts_with("HTTP/1.1 200"));
}

#[test]
fn without_tokens_a_name_is_believed_only_if_the_browser_says_that_it_called_its_own_origin_over_https() {
    let daemon = Daemon::start(&[]);
    let status = |host: &str, more: &str| {
        call_on(&mut open(&daemon), host, &format!("origin: https://site.example\r\n{more}"))[9..12].to_owned()
    };
    for host in ["site.example", "127.0.0.1:8080"] {
        assert_eq!(status(host, "sec-fetch-site: same-origin\r\n"), "200", "{host}");
        for more in ["", "sec-fetch-site: cross-site\r\n", "x-forwarded-host: site.example\r\n"] {
            assert_eq!(status(host, more), "403", "{host} with {more}");
        }
    }
}

#[test]
fn an_old_http_1_connection_ends_only_with_a_response_that_says_so() {
    let daemon = Daemon::start(&["--max-connection-age=500ms"]);
    for _ in 0..3 {
        let mut socket = open(&daemon);
        eventually("the last response", || {
            let head = call_on(&mut socket, "localhost", "");
            assert_ne!(head.contains("keep-alive: timeout=25"), head.contains("connection: close"), "{head}");
            head.contains("connection: close").then_some(())
        });
        assert_eq!(socket.read(&mut [0]).unwrap(), 0);
    }
}
