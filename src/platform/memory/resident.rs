//! The memory that the system says this process holds.

/// All of WebAssembly's memory, which never shrinks.
#[cfg(target_family = "wasm")]
pub fn resident() -> Option<usize> {
    const PAGE_BYTES: usize = 64 << 10;
    Some(std::arch::wasm32::memory_size::<0>() * PAGE_BYTES)
}

/// The process's resident memory, if the system tells.
#[cfg(not(target_family = "wasm"))]
pub fn resident() -> Option<usize> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new();
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
    system.process(pid)?.memory().try_into().ok()
}

/// The resident memory that is read from files, or 0 if the system does not tell. In a process that maps no tables, that
/// is the program and its libraries.
pub fn code() -> usize {
    #[cfg(target_os = "linux")]
    if let Ok(Some(kibibytes)) =
        procfs::process::Process::myself().and_then(|it| it.status()).map(|status| status.rssfile)
    {
        return (kibibytes as usize) << 10;
    }
    0
}
