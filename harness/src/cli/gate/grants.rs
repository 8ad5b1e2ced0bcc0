//! The flags that make a gate.

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use respell_corpus::Name;
use respell_gate::limits::MAX_GRANT_BYTES;
use respell_gate::{Context, Gate, Grant};

#[derive(clap::Args)]
pub struct Grants {
    /// A grant file (TOML). Each is one layer, and every layer must admit
    #[arg(long = "grant", value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What `cwd:` stands for, and where a relative path starts
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
}

impl Grants {
    pub fn load(&self) -> Result<Gate> {
        let cwd = directory(&self.cwd).with_context(|| format!("--cwd {}", Name::from(&self.cwd)))?;
        let layer = |file: &PathBuf| read(file).with_context(|| Name::from(file));
        let layers = self.files.iter().map(layer).collect::<Result<Vec<_>>>()?;
        Ok(Gate::load(&layers, &Context::from_env_in(cwd).for_another_process())?)
    }
}

fn directory(path: &Path) -> Result<PathBuf> {
    ensure!(fs::metadata(path)?.is_dir(), "not a directory");
    Ok(path::absolute(path)?)
}

fn read(file: &Path) -> Result<Grant> {
    let mut text = String::new();
    // One byte past the limit is enough for the parser to refuse it.
    File::open(file)?.take(MAX_GRANT_BYTES as u64 + 1).read_to_string(&mut text)?;
    Ok(Grant::from_toml(&text)?)
}
