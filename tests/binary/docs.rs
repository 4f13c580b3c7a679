//! The manual and the pages beside the README: their links lead somewhere, and their commands work.

use std::{
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use crate::harness::*;

/// Commands with any of these take minutes or need a daemon. They are only parsed.
const NOT_RUN: [&str; 5] = ["slided serve", "slided tables build", "slided bench", "--server", "--part"];
/// The files that commands are shown with.
const FILES: [(&str, &str); 3] = [
    ("answers.csv", "board,answer\n1 2 3/4 5 6/0 7 8,left left\n"),
    ("board.txt", FARTHEST_3X3),
    ("boards.csv", "id,board\n1,1 2 3/4 5 6/0 7 8\n2,1 2 3/4 0 6/7 5 8\n"),
];

#[derive(Default)]
struct Page {
    anchors: Vec<String>,
    links: Vec<String>,
    /// What is in backticks.
    names: Vec<String>,
    /// The lines of shell blocks.
    commands: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (text, mut page) = (fs::read_to_string(path).unwrap(), Self::default());
        let (mut heading, mut is_shell) = (None::<String>, false);
        for event in TextMergeStream::new(Parser::new_ext(&text, Options::ENABLE_TABLES)) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => is_shell = &*language == "sh",
                Event::End(TagEnd::CodeBlock) => is_shell = false,
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::End(TagEnd::Heading(_)) => page.anchors.extend(heading.take().map(|text| anchor(&text))),
                Event::Text(text) | Event::Code(text) if heading.is_some() => heading.as_mut().unwrap().push_str(&text),
                Event::Text(text) if is_shell => {
                    page.commands.extend(text.replace("\\\n", "").lines().map(String::from))
                }
                Event::Code(name) => page.names.push(name.to_string()),
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: PathBuf) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(path) } else { vec![path] }).collect()
}

fn pages() -> impl Iterator<Item = (PathBuf, Page)> {
    let at_root = fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path());
    let paths = files_in(root().join("docs")).into_iter().chain(at_root);
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(|path| (path.clone(), Page::read(&path)))
}

#[test]
fn links_and_the_names_of_source_files_lead_somewhere() {
    // The packaged crate has the docs without the chart, the examples and the Python package.
    let is_packaged = root().join("Cargo.toml.orig").exists();
    let sources = ["src", "tests"].into_iter().flat_map(|folder| files_in(root().join(folder))).collect_vec();
    let mut broken = Vec::new();
    for (path, Page { links, names, .. }) in pages() {
        let holds = |link: &String| {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || anchor.is_empty() || Page::read(&target).anchors.iter().any(|known| known == anchor);
            link.contains("://") || if target.exists() { has_anchor() } else { is_packaged }
        };
        let is_lost = |name: &String| {
            name.ends_with(".rs") && !root().join(name).exists() && !sources.iter().any(|file| file.ends_with(name))
        };
        let faults = links.into_iter().filter(|link| !holds(link)).chain(names.into_iter().filter(is_lost));
        broken.extend(faults.map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Runs some lines in one folder, as a reader would, with nothing but the binary on the path.
fn run_all(lines: impl Iterator<Item = String>) -> usize {
    let (folder, path) = (Folder::new(), Path::new(BINARY).parent().unwrap());
    FILES.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
    let lines = lines.map(|line| line.trim().replace("cargo run --release --", "slided"));
    let run = |line: String| {
        let script = match NOT_RUN.iter().any(|mark| line.contains(mark)) {
            true => format!("{} --help", line.split(['#', '&', '>']).next().unwrap()),
            false => line.clone(),
        };
        let ran = Ran::of(folder.command("/bin/sh", &["-c", &script]).env("PATH", path), b"");
        // Status 1 is the answer no, which an example may show.
        assert!(ran.status <= 1 && !ran.err.replace("slided: read ", "").contains("slided:"), "{line}: {ran:?}");
    };
    lines.filter(|line| line.starts_with("slided ")).map(run).count()
}

#[test]
#[cfg_attr(not(unix), ignore = "the commands are for a POSIX shell")]
fn the_commands_of_the_docs_work() {
    assert!(pages().map(|(_, page)| run_all(page.commands.into_iter())).sum::<usize>() > 20);
}

#[test]
#[cfg_attr(not(unix), ignore = "the commands are for a POSIX shell")]
fn the_examples_in_the_help_work() {
    let help = |command| Folder::new().run(&[command, "--help"]).out;
    for command in ["solve", "prove", "check", "hint", "scramble", "verify", "moves", "render", "serve", "bench"] {
        let help = help(command);
        let (_, examples) = help.split_once("Examples:").unwrap_or_else(|| panic!("{command} has no examples"));
        assert!(run_all(examples.lines().map(String::from)) > 0, "{command}");
    }
}

#[test]
fn the_help_shows_only_the_flags_that_matter() {
    let shows = |command, flag| Folder::new().run(&[command, "--help"]).out.contains(flag);
    assert!(!shows("moves", "--tls-ca") && !shows("moves", "--table-dir") && !shows("check", "--workers"));
    assert!(shows("check", "--server") && shows("solve", "--table-dir"));
    assert_eq!(Folder::new().run(&["moves", "R", "--workers=1"]).status, 0);
}
