//! Who may call: addresses, tokens and TLS.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    sync::Arc,
};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tokio_rustls::rustls::{
    self,
    pki_types::{CertificateDer, pem::PemObject},
};
use tonic::Code;

use crate::{harness::*, proto::GetInfoRequest};

const TOKENS: &str = "# for the game\nfirst-secret\r\n\nsecond-secret\n";

fn check(daemon: &Daemon, scheme: &str, flags: &[&str]) -> Ran {
    let server = format!("--server={scheme}://{}", daemon.address);
    daemon.folder.run(&[&["check", FARTHEST_3X3, &server], flags].concat())
}

/// A folder with an authority, a server and a client that it signed, and a stranger that it did not.
fn folder_with_certificates() -> Folder {
    let folder = Folder::new();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    fs::write(folder.path("ca.pem"), authority.pem()).unwrap();
    for name in ["server", "client", "stranger"] {
        let params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate =
            if name == "stranger" { params.self_signed(&key) } else { params.signed_by(&key, &authority) };
        fs::write(folder.path(format!("{name}.pem")), certificate.unwrap().pem()).unwrap();
        fs::write(folder.path(format!("{name}.key")), key.serialize_pem()).unwrap();
    }
    folder
}

#[test]
fn it_listens_on_loopback_unless_told_otherwise() {
    let help = Folder::new().run(&["serve", "--help"]).out;
    assert!(help.contains("127.0.0.1:50051]"), "{help}");
}

#[tokio::test]
async fn tokens_guard_all_but_health_and_are_never_logged() {
    let folder = Folder::new();
    for (name, text) in
        [("tokens", TOKENS), ("second", "second-secret"), ("wrong", "first-secreT"), ("empty", "# none\n")]
    {
        fs::write(folder.path(name), text).unwrap();
    }
    assert_eq!(folder.run(&["serve", "--listen=127.0.0.1:0", "--token-file=empty"]).status, 2);
    let daemon = Daemon::start_in(folder, &["--token-file=tokens", "--log-level=trace"], &[]);
    assert_eq!(daemon.client().await.get_info(GetInfoRequest {}).await.unwrap_err().code(), Code::Unauthenticated);
    assert!(is_serving(&daemon.address, "").await && is_serving(&daemon.address, SERVICE).await);
    let statuses = ["tokens", "second", "wrong"].map(|file| check(&daemon, "http", &["--token-file", file]).status);
    assert_eq!(statuses, [0, 0, 3]);
    assert!(web_call(&daemon, "").contains("grpc-status: 16"));
    assert!(web_call(&daemon, "authorization: Bearer first-secret\r\n").contains("grpc-status:0"));
    daemon.logged("GetInfo\",\"code\":\"OK");
    assert!(!daemon.log().to_lowercase().contains("secret"));
}

#[tokio::test]
async fn tls_is_required_once_it_is_on_and_health_stays_open_on_the_admin_port() {
    let daemon = Daemon::start_in(folder_with_certificates(), &["--tls-cert=server.pem", "--tls-key=server.key"], &[]);
    assert_eq!(check(&daemon, "https", &["--tls-ca=ca.pem"]).status, 0);
    assert_eq!(check(&daemon, "https", &["--tls-ca=stranger.pem"]).status, 3);
    for _ in 0..10 {
        let plain = check(&daemon, "http", &[]);
        assert!(plain.status == 3 && plain.err.contains("give an https:// URL"), "{plain:?}");
    }
    assert!(is_serving(&daemon.admin, SERVICE).await);
    let on_admin_port = Client::new(connect(&daemon.admin).await).get_info(GetInfoRequest {}).await;
    assert_eq!(on_admin_port.unwrap_err().code(), Code::Unimplemented);
}

#[test]
fn mutual_tls_takes_only_certificates_that_the_authority_signed() {
    let flags = ["--tls-cert=server.pem", "--tls-key=server.key", "--tls-client-ca=ca.pem"];
    let daemon = Daemon::start_in(folder_with_certificates(), &flags, &[]);
    assert_eq!(
        check(&daemon, "https", &["--tls-ca=ca.pem", "--tls-cert=client.pem", "--tls-key=client.key"]).status,
        0
    );
    assert_eq!(
        check(&daemon, "https", &["--tls-ca=ca.pem", "--tls-cert=stranger.pem", "--tls-key=stranger.key"]).status,
        3
    );
    assert_eq!(check(&daemon, "https", &["--tls-ca=ca.pem"]).status, 3);
}

#[test]
fn tls_serves_http_1_and_logs_a_failed_handshake() {
    let daemon = Daemon::start_in(folder_with_certificates(), &["--tls-cert=server.pem", "--tls-key=server.key"], &[]);
    let mut authorities = rustls::RootCertStore::empty();
    authorities.add(CertificateDer::from_pem_file(daemon.folder.path("ca.pem")).unwrap()).unwrap();
    #[allow(deprecated)]
    let mut config = rustls::ClientConfig::builder().with_root_certificates(authorities).with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    let client = rustls::ClientConnection::new(Arc::new(config), "127.0.0.1".try_into().unwrap()).unwrap();
    let mut stream = rustls::StreamOwned::new(client, TcpStream::connect(&daemon.address).unwrap());
    let mut status = [0; 12];
    stream.write_all(b"GET / HTTP/1.1\r\nhost: x\r\n\r\n").unwrap();
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");

    assert_eq!(check(&daemon, "https", &["--tls-ca=stranger.pem"]).status, 3);
    assert!(daemon.logged("TLS handshake failed")["peer"].is_string());
}

#[test]
fn tokens_follow_their_file_and_outlast_a_bad_one() {
    let folder = Folder::new();
    for (name, text) in [("tokens", "old-secret"), ("old", "old-secret"), ("new", "new-secret")] {
        fs::write(folder.path(name), text).unwrap();
    }
    let daemon = Daemon::start_in(folder, &["--token-file=tokens"], &[]);
    let statuses = || ["old", "new"].map(|file| check(&daemon, "http", &["--token-file", file]).status);
    let path = daemon.folder.path("tokens");

    fs::write(&path, "new-secret\nspaced secret").unwrap();
    daemon.logged("keeping the old tokens: line 2");
    fs::remove_file(&path).unwrap();
    daemon.logged("keeping the old tokens: cannot read");
    assert_eq!(statuses(), [0, 3]);

    fs::write(&path, "new-secret").unwrap();
    daemon.logged("reloaded the tokens");
    assert_eq!(statuses(), [3, 0]);
    assert!(!daemon.log().contains("secret"));
}

/// The files are replaced as Kubernetes does it, by swapping a link to their folder.
#[cfg(unix)]
#[test]
fn certificates_follow_their_files_and_outlast_bad_ones() {
    let [old, new] = [(); 2].map(|()| folder_with_certificates());
    let mount = |folder: &Folder, secret: &Folder| {
        std::os::unix::fs::symlink(secret.path(""), folder.path("next")).unwrap();
        fs::rename(folder.path("next"), folder.path("data")).unwrap();
    };
    let folder = Folder::new();
    mount(&folder, &old);
    let flags = ["--tls-cert=data/server.pem", "--tls-key=data/server.key", "--tls-client-ca=data/ca.pem"];
    let daemon = Daemon::start_in(folder, &flags, &[]);
    let status = |trusted: &Folder, shown: &Folder| {
        let paths = [trusted.path("ca.pem"), shown.path("client.pem"), shown.path("client.key")];
        let [ca, cert, key] = paths.each_ref().map(|path| path.to_str().unwrap());
        check(&daemon, "https", &["--tls-ca", ca, "--tls-cert", cert, "--tls-key", key]).status
    };

    // A new certificate beside the old key.
    fs::copy(new.path("server.pem"), old.path("server.pem")).unwrap();
    daemon.logged("keeping the old TLS files");
    assert_eq!([status(&old, &old), status(&new, &new)], [0, 3]);

    mount(&daemon.folder, &new);
    daemon.logged("reloaded the TLS files");
    assert_eq!([status(&new, &new), status(&old, &new), status(&new, &old)], [0, 3, 3]);
}

#[cfg(unix)]
#[test]
fn sighup_does_not_stop_the_daemon() {
    use rustix::process::Signal;
    let mut daemon = Daemon::start(&[]);
    daemon.process.signal(Signal::HUP);
    daemon.logged("SIGHUP");
    assert_eq!(check(&daemon, "http", &[]).status, 0);
    daemon.process.signal(Signal::TERM);
    assert_eq!(daemon.process.exit_status(), Some(0));
}

#[test]
fn a_password_in_the_servers_url_is_refused_and_never_shown() {
    let daemon = Daemon::start(&[]);
    for before in ["http://me:hunter2@", "https://hunter2@", "me:hunter2@", "http://me:hunter2 /#?@"] {
        let run = |args: &[&str]| {
            let url = format!("{before}{}", daemon.address);
            Ran::of(daemon.folder.command(BINARY, args).env("SLIDED_SERVER", url), b"")
        };
        let refused = run(&["check", FARTHEST_3X3]);
        assert!(refused.status == 2 && refused.err.contains("--token-file"), "{refused:?}");
        for ran in [refused, run(&["solve", "--help"]), run(&["bench", "load", "--help"]), run(&["bench", "load"])] {
            assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
        }
    }
}
