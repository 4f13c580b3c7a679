//! The memory for a layer of a beam's states.

use bytemuck::{cast_slice, cast_slice_mut};

use super::score::Block;
use crate::platform::memory::{OutOfMemory, Pages, Purpose};

/// States of one size, side by side. A wide beam streams through them, so they are on huge pages.
#[derive(Default)]
pub struct Layer(Option<Pages>);

impl Layer {
    /// Makes room for so many blocks, whose contents are then unspecified.
    pub fn make_room(&mut self, blocks: usize) -> Result<(), OutOfMemory> {
        if self.blocks().len() < blocks {
            // The old pages go first, so that the two are never held at once.
            self.0 = None;
            self.0 = Some(Pages::new(blocks * size_of::<Block>(), Purpose::Beams)?);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[Block] {
        self.0.as_ref().map_or(&[], |pages| cast_slice(pages.bytes()))
    }

    #[inline(always)]
    pub fn blocks_mut(&mut self) -> &mut [Block] {
        self.0.as_mut().map_or(&mut [], |pages| cast_slice_mut(pages.bytes_mut()))
    }
}
