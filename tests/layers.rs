//! Dependencies run one way: down the order of `lib.rs`, and with no circle among the modules of any folder.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use itertools::Itertools;

/// A module's path from the root of the crate.
type Module = Vec<String>;

/// Every module but those of tests, with its code up to its own tests and without comments.
fn modules(folder: &Path, parent: &Module) -> BTreeMap<Module, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = if name == "mod" { parent.clone() } else { [&parent[..], &[name]].concat() };
        if module.contains(&"tests".to_owned()) {
            continue;
        } else if path.is_dir() {
            found.extend(modules(&path, &module));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            found.insert(module, code.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n"));
        }
    }
    found
}

/// The paths of the tree that a text begins with, such as `a::{b, c::d}`, and the text after it.
fn paths(text: &str) -> (Vec<Module>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        while !rest.starts_with('}') {
            let (inner, after) = paths(rest);
            all.extend(inner);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',').trim_start();
        }
        return (all, &rest[1..]);
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let (tails, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), paths);
    (tails.into_iter().map(|tail| [vec![name.to_owned()], tail].concat()).collect(), rest)
}

/// Each module with each of its siblings that it, or a module within it, uses.
fn uses() -> BTreeSet<(Module, Module)> {
    let modules = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new());
    let mut uses = BTreeSet::new();
    for (user, code) in &modules {
        let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
        let starts =
            starts.filter(|&(at, _)| !code[..at].trim_end().ends_with([':', '{', ',']) || code[at..].starts_with('c'));
        for path in starts.flat_map(|(at, _)| paths(&code[at..]).0) {
            let mut used = user.clone();
            for name in path {
                match &*name {
                    "crate" => used.clear(),
                    "super" => drop(used.pop()),
                    _ => used.push(name),
                }
            }
            let depth = 1 + user.iter().zip(&used).take_while(|(one, other)| one == other).count();
            if let Some((user, used)) =
                user.get(..depth).zip(used.get(..depth)).filter(|(_, used)| modules.contains_key(*used))
            {
                uses.insert((user.to_vec(), used.to_vec()));
            }
        }
    }
    uses
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let order = include_str!("../src/lib.rs").lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    let place = |module: &Module| order.clone().position(|name| name == module[0]);
    let between_folders = uses().into_iter().filter(|(user, _)| user.len() == 1 && place(user).is_some()).collect_vec();
    assert!(between_folders.contains(&(vec!["engine".into()], vec!["search".into()])));
    let upward = between_folders.iter().filter(|(user, used)| place(used) > place(user)).collect_vec();
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let mut uses = uses();
    // What is left when those are taken away that lead to, or come from, nothing else.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
        let count = uses.len();
        uses.retain(|(from, to)| users.contains(to) && used.contains(from));
        if uses.len() == count {
            break;
        }
    }
    let circles = uses.iter().map(|(user, used)| format!("{} uses {}", user.join("::"), used.join("::")));
    assert!(uses.is_empty(), "{}", circles.format("\n"));
}
