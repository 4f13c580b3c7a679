//! The server's certificate, and the authority that signs its clients'.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        RootCertStore, ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
        server::WebPkiClientVerifier,
    },
};

use super::reload::{self, Reloaded};

pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// If given, clients must show a certificate that it signed.
    pub client_ca: Option<PathBuf>,
}

impl Tls {
    /// An acceptor that follows the files. Connections that are open keep the one that they began with.
    pub fn reloaded(self) -> Result<Reloaded<TlsAcceptor>> {
        let paths = [&self.certificate, &self.key].into_iter().chain(&self.client_ca).cloned().collect();
        reload::start("TLS files", paths, move || self.acceptor())
    }

    fn acceptor(&self) -> Result<TlsAcceptor> {
        // The provider that rustls prefers needs CMake and NASM on some platforms. This is tonic's too.
        #[allow(deprecated)]
        let provider = Arc::new(ring::default_provider());
        let clients = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut authorities = RootCertStore::empty();
                authorities.add_parsable_certificates(certificates(path)?);
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(Arc::new(authorities), provider.clone()).build();
                verifier.with_context(|| format!("{} holds no authority's certificate", path.display()))?
            }
        };
        let chain = certificates(&self.certificate)?;
        let key = PrivateKeyDer::from_pem_file(&self.key)
            .with_context(|| format!("cannot read a PEM key from {}", self.key.display()))?;
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = config.with_client_cert_verifier(clients).with_single_cert(chain, key);
        let mut config = config.context("cannot use the TLS certificate and key")?;
        // gRPC needs the first, and clients of gRPC-Web may have only the second.
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    certificates.with_context(|| format!("cannot read PEM certificates from {}", path.display()))
}
