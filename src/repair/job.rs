//! A command whose processes end with it, and with goldsweep, however that ends.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub(super) struct Job {
    child: Child,
    #[cfg(unix)]
    _group: group::Group,
}

impl Job {
    pub(super) fn start(command: &mut Command) -> io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            _group: group::Group::around(command)?,
            child: command.spawn()?,
        })
    }

    /// `None` while it runs.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    use crate::store::OnInterrupt;

    /// It reads a pipe from goldsweep, which the system closes even after `kill -9`.
    const WARDEN: &str = "trap '' HUP INT TERM; read -r line; kill -s KILL 0";

    pub(super) struct Group {
        warden: Child,
        _end: OnInterrupt,
    }

    impl Group {
        pub(super) fn around(command: &mut Command) -> io::Result<Self> {
            let mut shell = Command::new("sh");
            shell.args(["-c", WARDEN]).process_group(0).stdin(Stdio::piped());
            // Commands can read the environment of their neighbours.
            shell.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            let warden = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            let id = Pid::from_child(&warden);
            command.process_group(id.as_raw_nonzero().get());
            let end = OnInterrupt::new(move || _ = kill_process_group(id, Signal::KILL));
            Ok(Self { warden, _end: end })
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            let _ = kill_process_group(Pid::from_child(&self.warden), Signal::KILL);
            let _ = self.warden.wait();
        }
    }
}
