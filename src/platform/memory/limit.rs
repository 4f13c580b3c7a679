//! The memory that this process may use.

use std::sync::LazyLock;

/// What is assumed where the system does not tell.
const ASSUMED_BYTES: u64 = 2 << 30;
/// What WebAssembly plans within, which suits a phone. `.cargo/config.toml` lets its memory grow to twice this, since
/// its heap has gaps.
#[cfg(target_family = "wasm")]
const WASM_BYTES: u64 = 256 << 20;

/// The least of the machine's memory, the limits of the process's cgroup and of its ancestors, and what the
/// process's resource limits leave of its address space. It is read once.
pub fn limit() -> usize {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        let limits = [machine()].into_iter();
        #[cfg(target_os = "linux")]
        let limits = limits.chain([linux::cgroup_limit(), linux::address_space_left()]);
        limits.flatten().min().unwrap_or(ASSUMED_BYTES)
    });
    usize::try_from(*LIMIT).unwrap_or(usize::MAX)
}

#[cfg(target_family = "wasm")]
fn machine() -> Option<u64> {
    Some(WASM_BYTES)
}

#[cfg(not(target_family = "wasm"))]
fn machine() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{fs, path::Path};

    use procfs::{
        ProcessCGroup,
        process::{MountInfo, Process},
    };
    use rustix::process::{Resource, getrlimit};

    /// `ulimit -v` and `ulimit -d` count what is reserved, used or not, so the program's code and stacks are taken off.
    pub fn address_space_left() -> Option<u64> {
        let status = Process::myself().and_then(|process| process.status()).ok();
        let left = |resource, used_kib: Option<u64>| {
            Some(getrlimit(resource).current?.saturating_sub(used_kib.unwrap_or(0) << 10))
        };
        let all = left(Resource::As, status.as_ref().and_then(|status| status.vmsize));
        let data = left(Resource::Data, status.as_ref().and_then(|status| status.vmdata));
        all.into_iter().chain(data).min()
    }

    pub fn cgroup_limit() -> Option<u64> {
        let process = Process::myself().ok()?;
        least_limit(&process.cgroups().ok()?.0, &process.mountinfo().ok()?.0)
    }

    fn least_limit(cgroups: &[ProcessCGroup], mounts: &[MountInfo]) -> Option<u64> {
        itertools::iproduct!(cgroups, mounts).filter_map(|(cgroup, mount)| limit_under(cgroup, mount)).min()
    }

    /// The least limit from a cgroup up to the top of a mount, if that is where the cgroup's memory is controlled.
    fn limit_under(cgroup: &ProcessCGroup, mount: &MountInfo) -> Option<u64> {
        let files: &[&str] = match mount.fs_type.as_str() {
            // Above `memory.high` a process is slowed to a crawl, which is no better than being killed.
            "cgroup2" if cgroup.hierarchy == 0 => &["memory.max", "memory.high"],
            "cgroup" if cgroup.controllers.iter().any(|name| name == "memory") => &["memory.limit_in_bytes"],
            _ => return None,
        };
        // A container's mount shows only the part of the hierarchy below its root.
        let own = Path::new(&cgroup.pathname).strip_prefix(&mount.root).ok()?;
        let paths = itertools::iproduct!(own.ancestors(), files);
        // A file that says "max" sets no limit.
        let read =
            |(folder, file)| fs::read_to_string(mount.mount_point.join(folder).join(file)).ok()?.trim().parse().ok();
        paths.filter_map(read).min()
    }

    #[cfg(test)]
    mod tests {
        use procfs::{FromRead, ProcessCGroups};

        use super::*;

        /// The limit of a process in some cgroups, when a hierarchy with some files is mounted from a root.
        fn limit_with(cgroups: &str, file_system: &str, root: &str, files: &[(&str, &str)]) -> Option<u64> {
            let folder = tempfile::tempdir().unwrap();
            for (name, text) in files {
                let path = folder.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, format!("{text}\n")).unwrap();
            }
            let mount = format!("40 36 0:36 {root} {} rw - {file_system} cgroup rw", folder.path().display());
            let cgroups = ProcessCGroups::from_read(cgroups.as_bytes()).unwrap();
            least_limit(&cgroups.0, &[MountInfo::from_line(&mount).unwrap()])
        }

        #[test]
        fn the_least_limit_of_the_cgroup_and_its_ancestors_binds() {
            let files = [
                ("slurm/memory.max", "900"),
                ("slurm/job/memory.max", "500"),
                ("slurm/job/step/memory.max", "max"),
                ("slurm/other/memory.high", "100"),
            ];
            assert_eq!(limit_with("0::/slurm/job/step", "cgroup2", "/", &files), Some(500));
            assert_eq!(limit_with("0::/slurm/other", "cgroup2", "/", &files), Some(100));
            assert_eq!(limit_with("0::/", "cgroup2", "/", &files), None);
        }

        #[test]
        fn version_1_is_read_from_the_memory_controller_and_from_a_containers_root() {
            let files = [("memory.limit_in_bytes", "700"), ("service/memory.limit_in_bytes", "300")];
            assert_eq!(limit_with("4:memory:/service\n1:cpu:/", "cgroup", "/", &files), Some(300));
            assert_eq!(limit_with("4:memory:/\n1:cpu:/service", "cgroup", "/", &files), Some(700));
            assert_eq!(limit_with("4:memory:/docker/abc", "cgroup", "/docker/abc", &files), Some(700));
        }
    }
}
