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
    let (folder, mut authority) = (Folder::new(), CertificateParams::default());
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    fs::write(folder.path("ca.pem"), authority.pem()).unwrap();
    for name in ["server", "client", "stranger"] {
        let (params, key) = (CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(), KeyPair::generate().unwrap());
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
    assert_eq!(check(&daemon, "http", &[]).status, 3);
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
    let (mut stream, mut status) =
        (rustls::StreamOwned::new(client, TcpStream::connect(&daemon.address).unwrap()), [0; 12]);
    stream.write_all(b"GET / HTTP/1.1\r\nhost: x\r\n\r\n").unwrap();
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");

    assert_eq!(check(&daemon, "https", &["--tls-ca=stranger.pem"]).status, 3);
    assert!(daemon.logged("TLS handshake failed")["peer"].is_string());
}
