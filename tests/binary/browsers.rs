//! What browsers meet: gRPC-Web, origins and the page.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use crate::harness::*;

#[test]
fn other_origins_are_refused_unless_allowed() {
    let (game, other) = ("origin: https://game.example\r\n", "origin: https://other.example\r\n");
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
fn the_daemons_own_page_is_served_behind_a_proxy_that_rewrites_host() {
    let daemon = Daemon::start(&[]);
    let call = |proof: &str| web_call(&daemon, &format!("origin: https://puzzles.example\r\n{proof}\r\n"));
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
    let (mut socket, mut reply) = (TcpStream::connect(&daemon.address).unwrap(), [0; 4096]);
    // The request's message never comes.
    let headers = "content-type: application/grpc-web+proto\r\norigin: https://game.example\r\ngrpc-timeout: 20m";
    write!(socket, "POST /{SERVICE}/Check HTTP/1.1\r\nhost: x\r\ncontent-length: 9\r\n{headers}\r\n\r\n").unwrap();
    let length = socket.read(&mut reply).unwrap();
    let reply = String::from_utf8_lossy(&reply[..length]);
    assert!(reply.contains("grpc-status: 4\r\n") && reply.contains("allow-origin: https://game.example"), "{reply}");
}
