//! Generates the messages, and for the command their gRPC code and JSON mapping. protox parses the schema, so no protoc is needed.

#[cfg(not(feature = "service"))]
fn main() {}

#[cfg(feature = "service")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::{env, fs, path::PathBuf};

    println!("cargo::rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    // Source info carries the comments, which reflection serves as the reference manual.
    compiler.include_source_info(true).include_imports(true).open_file("slided/v1/solver.proto")?;
    let descriptors = compiler.encode_file_descriptor_set();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("descriptors.bin"), &descriptors)?;

    tonic_prost_build::configure()
        .build_client(cfg!(feature = "cli"))
        .build_server(cfg!(feature = "cli"))
        .compile_well_known_types(true)
        .extern_path(".google.protobuf", "::pbjson_types")
        .compile_fds(compiler.file_descriptor_set())?;
    #[cfg(feature = "cli")]
    pbjson_build::Builder::new().register_descriptors(&descriptors)?.build(&[".slided.v1"])?;
    Ok(())
}
