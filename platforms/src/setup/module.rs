//! The drivers that Debian ships only as source, built against the guest's kernel.

use std::path::{Path, PathBuf};

use respell_corpus::volume::Suite;
use xshell::cmd;

use super::{Setup, SetupError, entry_starting, start_afresh};
use crate::Skip;
use crate::guest::kernel::Kernel;
use crate::tool::{self, Tool};

struct Source {
    filesystem: &'static str,
    package: &'static str,
    /// How the name of its directory in `usr/src` starts; the version follows.
    directory: &'static str,
    /// Where kbuild is run, if the source has a `configure` script to run first.
    after_configure: Option<&'static str>,
}

const SOURCES: [Source; 2] = [
    Source { filesystem: "zfs", package: "zfs-dkms", directory: "zfs-", after_configure: Some("module") },
    Source { filesystem: "apfs", package: "apfs-dkms", directory: "linux-apfs-rw-", after_configure: None },
];

impl Setup<'_> {
    /// Builds the driver of `filesystem`, if it is one of those and the kernel lacks it.
    pub(super) fn build_module(&mut self, suite: Suite, filesystem: &str) -> Result<(), SetupError> {
        let Some(source) = SOURCES.iter().find(|source| source.filesystem == filesystem) else {
            return Ok(());
        };
        if Kernel::fetched(suite).is_some_and(|kernel| kernel.has(filesystem)) {
            return Ok(());
        }
        let needed = |name| {
            Tool::installed(name).map_err(|error| Skip::new(error.to_string(), "install gcc and make"))
        };
        let compiler = needed("make").and(needed("gcc-12").or_else(|_| needed("gcc")))?;
        let work = self.cache.root().join("build").join(filesystem);
        if work.to_string_lossy().contains([' ', ':']) {
            let reason = "the kernel's build system cannot work in a path with a space or a colon";
            return Err(Skip::new(reason, "set RESPELL_CACHE to another place").into());
        }
        let headers = self.fetch_sources(suite, source, &work, compiler.path())?;

        (self.report)(&format!("building the {filesystem} module"));
        let sources = work.join("usr/src");
        let name = entry_starting(&sources, source.directory)?;
        // A shell of its own, whose directory and variables go with it.
        let sh = self.sh.clone();
        sh.change_dir(sources.join(&name));
        sh.set_var("KCFLAGS", "-g0");
        sh.set_var("LD_LIBRARY_PATH", work.join("usr/lib/x86_64-linux-gnu"));
        if let Some(subdirectory) = source.after_configure {
            if !sh.path_exists("configured") {
                let common = format!("{}-common", headers.to_string_lossy().trim_end_matches("-amd64"));
                let configure =
                    cmd!(sh, "bash ./configure --with-config=kernel --disable-dependency-tracking");
                let places =
                    [format!("--with-linux={common}"), format!("--with-linux-obj={}", headers.display())];
                tool::run(configure.args(places))?;
                sh.write_file("configured", "")?;
            }
            sh.change_dir(subdirectory);
        }
        let jobs = std::thread::available_parallelism()?.to_string();
        tool::run(cmd!(sh, "make -j{jobs} KERNEL_DIR={headers}"))?;

        let root = self.cache.kernel(suite);
        let extra = sh.create_dir(root.join("lib/modules").join(self.release(suite)?).join("extra"))?;
        for line in sh.read_file("modules.order")?.lines() {
            sh.copy_file(Path::new(line).with_extension("ko"), &extra)?;
        }
        sh.write_file(self.cache.module_source(suite, filesystem), name)?;
        self.index_modules(&root)?;
        Ok(self.sh.remove_path(work)?)
    }

    /// Unpacks the driver's source and the kernel's headers in `work`, and returns where the headers are.
    fn fetch_sources(
        &mut self,
        suite: Suite,
        source: &Source,
        work: &Path,
        compiler: &Path,
    ) -> Result<PathBuf, SetupError> {
        let apt = self.apt(suite)?;
        let mut packages = apt.kernel_packages("linux-headers-amd64")?;
        if !packages.contains(&format!("linux-headers-{}", self.release(suite)?)) {
            // The archive has moved on, and may no longer have the headers of the kernel in the cache.
            self.sh.remove_path(self.cache.kernel(suite))?;
            self.fetch_kernel(suite, &[])?;
        }
        let headers = work.join(format!("usr/src/linux-headers-{}", self.release(suite)?));
        if headers.join("adapted").exists() {
            return Ok(headers);
        }
        (self.report)(&format!("fetching {} and the kernel's headers", source.package));
        start_afresh(self.sh, work)?;
        // kbuild's objtool needs libelf.
        packages.extend([source.package.into(), "libelf1".into()]);
        apt.extract(&packages, work)?;

        // The headers expect to be installed, beside the very compiler that built the kernel.
        let (sh, _inside) = (self.sh, self.sh.push_dir(&headers));
        let sources = format!("{}/usr/src", work.display());
        sh.write_file("Makefile", sh.read_file("Makefile")?.replace("/usr/src", &sources))?;
        let variables = sh.read_file(".kernelvariables")?;
        sh.write_file(".kernelvariables", format!("{variables}CC = {}\n", compiler.display()))?;
        sh.write_file("adapted", "")?;
        Ok(headers)
    }

    fn release(&self, suite: Suite) -> Result<String, SetupError> {
        entry_starting(&self.cache.kernel(suite).join("lib/modules"), "")
    }
}
