//! Runs the command.

use serde_json::Value;
use std::path::Path;
use std::process::{Command, Output};
use tempfile::TempDir;

/// A folder of files to run the command in.
pub struct Folder {
    folder: TempDir,
    environment: Vec<(&'static str, &'static str)>,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Folder { folder, environment: Vec::new() }
    }

    pub fn setting(mut self, name: &'static str, value: &'static str) -> Folder {
        self.environment.push((name, value));
        self
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// A tab stands for a space within an argument.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fasi"));
        command.args(arguments.split(' ').map(|argument| argument.replace('\t', " ")));
        command.envs(self.environment.clone()).current_dir(self.path());
        command
    }

    pub fn fasi(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        let output = self.fasi(&format!("{arguments} --json"));
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The best so far of a search that fails with this status and cause.
    pub fn fails_late(&self, arguments: &str, status: i32, cause: &str) -> Value {
        let output = self.fasi(&format!("{arguments} --json"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(cause), "{arguments}: {message}");
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(report["stop"] == "failed" && report["error"].as_str().unwrap().contains(cause), "{report}");
        report
    }

    /// Asserts the exit status, and that stderr names the cause.
    pub fn fails(&self, arguments: &str, status: i32, cause: &str) {
        let output = self.fasi(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(cause),
            "{arguments}: expected `{cause}`, got {}: {message}",
            output.status
        );
        assert!(output.stdout.is_empty());
    }
}
