//! The names by which users ask for sets of tables.

use anyhow::{Context, Result, bail};

use crate::{
    puzzle::{Layout, Metric, Shape, Space},
    tables::{Recipe, Subject},
};

pub const HELP: &str = "A set is WxH, then any of :LAYOUT or :home-X-Y for another place of the blank, and \
                        :multi-tile. 4x4 takes 1.4 GiB of disk and memory, and the slower 4x4:compact 190 MiB. \
                        4x4:multi-tile takes 424 MiB, and the faster 4x4:multi-tile:large 2.2 GiB";

/// Reads the name of a set of full tables, as users write it or as files and logs have it.
pub fn recipe(name: &str) -> Result<Recipe> {
    let name = name.replace("-home", ":home").replace("-single", ":single").replace("-multi", ":multi");
    let mut words = name.split(':');
    let shape: Shape = words.next().unwrap_or_default().parse()?;
    let mut goal = Layout::BlankLast.board(shape);
    let mut metric = Metric::SingleTile;
    let mut form = None;
    for word in words {
        let home = || {
            let (x, y) = word.strip_prefix("home-")?.split_once('-')?;
            let (x, y) = (x.parse().ok()?, y.parse().ok()?);
            (x < shape.width() && y < shape.height()).then(|| shape.cell(x, y))
        };
        if let Some(layout) = Layout::named(word) {
            goal = layout.board(shape);
        } else if let Some(home) = home() {
            goal.swap(goal.blank(), home);
        } else if let Some(named) = Metric::ALL.into_iter().find(|metric| metric.name() == word) {
            metric = named;
        } else if ["compact", "large"].contains(&word) {
            form = Some(word);
        } else {
            bail!("{word:?} is no layout, home or metric of {shape}, nor `compact` or `large`");
        }
    }
    let why = "full tables are for 14 to 32 cells (25 in the multi-tile metric)";
    let subject = Subject::new(Space::of(&goal), metric);
    let recipe = Recipe::full(&subject).with_context(|| format!("{shape} has none: {why}"))?;
    match form {
        None => Ok(recipe),
        Some("large") => Recipe::large(&subject).context("only multi-tile 4x4 sets have a large form"),
        Some(_) => Recipe::compact(&subject).context("only single-tile 4x4 and 5x5 sets have a compact form"),
    }
}
