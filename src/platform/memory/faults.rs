//! Survives SIGBUS in the mappings that are being watched. Any other goes to the handler that was there before.
#![allow(unsafe_code)]

use std::{
    ffi::{c_int, c_void},
    mem, process, ptr,
    sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize, Ordering::SeqCst},
};

use once_cell::race::OnceBox;

/// The most mappings at once. A set of tables has one for each table, and at most 128.
const SLOTS: usize = 1024;

/// A handler can take no lock, so a mapping is described by atomics. `start` is 0 unless the rest is valid.
struct Slot {
    start: AtomicUsize,
    end: AtomicUsize,
    /// What to set on a fault. It is null while the slot is free.
    flag: AtomicPtr<AtomicBool>,
}

static WATCHED: [Slot; SLOTS] =
    [const { Slot { start: AtomicUsize::new(0), end: AtomicUsize::new(0), flag: AtomicPtr::new(ptr::null_mut()) } };
        SLOTS];
/// The action that was there before the handler, and one that the child of a `fork` had put in the handler's place.
static EARLIER_ACTION: OnceBox<libc::sigaction> = OnceBox::new();
static CHILDS_ACTION: AtomicPtr<libc::sigaction> = AtomicPtr::new(ptr::null_mut());
/// The process that last installed the handler.
static INSTALLER: AtomicU32 = AtomicU32::new(0);

/// Installs the handler the first time in each process, and returns whether it is still in place.
///
/// A forked worker often sets up its signals afresh, as those of PyTorch do, and should still share its tables.
pub fn are_handled() -> bool {
    let handler = on_fault as *const () as libc::sighandler_t;
    if INSTALLER.load(SeqCst) != process::id() {
        install(handler);
    }
    present_action().sa_sigaction == handler
}

/// Threads that meet here all install the same handler, and none takes that for an earlier one.
fn install(handler: libc::sighandler_t) {
    let mut action = present_action();
    if action.sa_sigaction != handler {
        if EARLIER_ACTION.get_or_init(|| action.into()).sa_sigaction != action.sa_sigaction {
            CHILDS_ACTION.store(Box::into_raw(action.into()), SeqCst);
        }
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        // SAFETY: the handler has the signature that SA_SIGINFO calls for, and does only what a handler may.
        unsafe { libc::sigaction(libc::SIGBUS, &action, ptr::null_mut()) };
    }
    INSTALLER.store(process::id(), SeqCst);
}

fn present_action() -> libc::sigaction {
    // SAFETY: zeros are a valid action, and the call only fills it in.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(libc::SIGBUS, ptr::null(), &mut action);
        action
    }
}

/// Has a fault in a mapping set a flag, which must live until the slot that this returns is forgotten.
pub fn watch(map: &[u8], flag: &AtomicBool) -> Option<usize> {
    let flag = ptr::from_ref(flag).cast_mut();
    let slot =
        WATCHED.iter().position(|slot| slot.flag.compare_exchange(ptr::null_mut(), flag, SeqCst, SeqCst).is_ok())?;
    // SAFETY: it takes no pointers.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let start = map.as_ptr() as usize;
    WATCHED[slot].end.store(start + map.len(), SeqCst);
    WATCHED[slot].start.store(start - start % page, SeqCst);
    Some(slot)
}

pub fn forget(slot: usize) {
    WATCHED[slot].start.store(0, SeqCst);
    WATCHED[slot].flag.store(ptr::null_mut(), SeqCst);
}

extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid description of the signal.
    if replace_with_zeros(unsafe { (*info).si_addr() } as usize) {
        return;
    }
    // The child's handler may pass the signal back to this one, so it gets it only once.
    // SAFETY: the pointer is null, or that of a box which is never freed.
    let childs = unsafe { CHILDS_ACTION.swap(ptr::null_mut(), SeqCst).as_ref() };
    let Some(earlier) = childs.or(EARLIER_ACTION.get()) else { return };
    // SAFETY: the earlier handler is called with the signature that its flags declare. If there was none, its action
    // is put back, and the signal is raised again to meet that.
    unsafe {
        match earlier.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, earlier, ptr::null_mut());
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO == 0 => {
                mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal);
            }
            handler => {
                type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
        }
    }
}

/// Returns whether the address is in a watched mapping, which can now be read.
fn replace_with_zeros(address: usize) -> bool {
    WATCHED.iter().any(|slot| {
        let start = slot.start.load(SeqCst);
        let end = slot.end.load(SeqCst);
        // Reading `start` again shows that both ends are those of one mapping.
        if start == 0 || !(start..end).contains(&address) || slot.start.load(SeqCst) != start {
            return false;
        }
        let kind = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: the interrupted code borrows this mapping, so it and its flag are alive. The range is the mapping's
        // own, and its owner will unmap the zeros as it would have unmapped the file.
        unsafe {
            (*slot.flag.load(SeqCst)).store(true, SeqCst);
            libc::mmap(start as *mut c_void, end - start, libc::PROT_READ, kind, -1, 0) != libc::MAP_FAILED
        }
    })
}
