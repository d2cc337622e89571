//! Ctrl-C and `kill` end the process between writes, once what is temporary is gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};

type Undo = dyn Fn() + Send + Sync;

static WRITING: RwLock<()> = RwLock::new(());
static IS_ENDING: AtomicBool = AtomicBool::new(false);
static CLEANUPS: Mutex<Vec<Weak<Undo>>> = Mutex::new(Vec::new());

/// Makes a write past `ulimit -f` fail as one to a full disk does. It would end the process.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Puts off an interrupt until the result is dropped. Calls must not nest.
pub(super) fn postpone() -> RwLockReadGuard<'static, ()> {
    listen();
    while IS_ENDING.load(Ordering::SeqCst) {
        std::thread::park();
    }
    WRITING.read()
}

/// Work that is done if the process is interrupted while this lives, the latest first.
pub(crate) struct OnInterrupt {
    _undo: Arc<Undo>,
}

impl OnInterrupt {
    pub(crate) fn new(undo: impl Fn() + Send + Sync + 'static) -> Self {
        let _whole = postpone();
        let undo: Arc<Undo> = Arc::new(undo);
        let mut cleanups = CLEANUPS.lock();
        cleanups.retain(|cleanup| cleanup.strong_count() > 0);
        cleanups.push(Arc::downgrade(&undo));
        Self { _undo: undo }
    }
}

impl Drop for OnInterrupt {
    /// The owner must not take what an interrupt has undone for a failure, and report it.
    fn drop(&mut self) {
        drop(postpone());
    }
}

fn listen() {
    #[cfg(unix)]
    static STARTED: std::sync::Once = std::sync::Once::new();
    #[cfg(unix)]
    STARTED.call_once(|| {
        use signal_hook::consts::{SIGINT, SIGTERM};
        let (registered, wait) = std::sync::mpsc::channel::<()>();
        // Registered by the thread, so that signals keep their effect if it cannot start.
        let _ = std::thread::Builder::new().spawn(move || {
            let signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]);
            drop(registered);
            let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) else {
                return;
            };
            IS_ENDING.store(true, Ordering::SeqCst);
            let _alone = WRITING.write();
            let cleanups = CLEANUPS.lock();
            cleanups.iter().rev().filter_map(Weak::upgrade).for_each(|undo| undo());
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
        let _ = wait.recv();
    });
}
