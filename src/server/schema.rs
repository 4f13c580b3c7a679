//! The descriptors of everything that the daemon serves.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;
use tonic_reflection::pb::{v1, v1alpha};

use crate::rpc::proto;

pub static SCHEMA: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = DescriptorPool::new();
    for set in [
        proto::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        // Clients need these to decode the details of an error.
        tonic_types::pb::FILE_DESCRIPTOR_SET,
        v1::FILE_DESCRIPTOR_SET,
        v1alpha::FILE_DESCRIPTOR_SET,
    ] {
        pool.decode_file_descriptor_set(set).expect("a generated set is whole");
    }
    pool
});
