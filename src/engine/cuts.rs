//! How the trees of recent proofs were cut into parts. The next part is most likely of one of those proofs.

use std::{collections::VecDeque, sync::Arc};

use crate::{platform::Mutex, puzzle::Problem, search::exact::prefixes::TreeCut};

/// The proofs that can take turns without their trees being cut again for each part. A cut holds a megabyte or two.
const KEPT_CUTS: usize = 8;

/// The cuts that were last used, the latest first.
#[derive(Default)]
pub struct RecentCuts(Mutex<VecDeque<Arc<TreeCut>>>);

impl RecentCuts {
    /// The cut of a problem's tree into so many parts, which is made now unless it has been kept.
    pub fn get(&self, Problem { position, metric, .. }: &Problem, parts: u32) -> Arc<TreeCut> {
        let is_wanted = |cut: &Arc<TreeCut>| cut.is_of(position, *metric, parts);
        let known = self.0.lock().iter().find(|cut| is_wanted(cut)).cloned();
        let cut = known.unwrap_or_else(|| Arc::new(TreeCut::new(position, *metric, parts)));
        let mut cuts = self.0.lock();
        cuts.retain(|cut| !is_wanted(cut));
        cuts.push_front(cut.clone());
        cuts.truncate(KEPT_CUTS);
        cut
    }
}
