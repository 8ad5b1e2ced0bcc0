//! From grants as written to a gate.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::judge::{Commands, Denies, Files, FsAllow, Source, Vetoes};
use crate::limits::{self, MAX_RULES};
use crate::path::{Disk, Last, Name, Unresolvable, climbs, is_bare};
use crate::pattern::{self, Alternative, Budget, Part, Program};
use crate::{
    Context, Effect, ExecRule, ExecTarget, FsRules, Gate, Grant, LoadError, Mistake, PatternSet, sys,
};

impl Gate {
    /// Stacks `layers`, all of which must admit an access. With no layers, everything is admitted.
    ///
    /// Sigils are expanded and `fs` allows are resolved now, so a link planted later moves no allow.
    ///
    /// # Errors
    /// If a rule is malformed, is a [`Mistake`], or is past a limit. A path that does not exist is no error.
    pub fn load(layers: &[Grant], context: &Context) -> Result<Self, LoadError> {
        if !context.cwd().is_absolute() {
            return Err(LoadError::RelativeCwd(context.cwd().into()));
        }
        let fs = || layers.iter().filter_map(|layer| layer.fs.as_ref());
        let exec = || layers.iter().filter_map(|layer| layer.exec.as_ref());
        let rules =
            fs().flat_map(|fs| [&fs.read, &fs.write, &fs.deny]).flatten().count() + exec().flatten().count();
        if rules > MAX_RULES {
            return Err(LoadError::TooManyRules(rules));
        }
        let mut loader = Loader { context, disk: Disk::new(), budget: Budget::default() };
        let mut denies = Vec::new();
        let allows = fs().map(|rules| loader.files(rules, &mut denies)).collect::<Result<_, _>>()?;
        let files = Files::new(allows, Denies::load(denies, &mut loader.disk));
        let commands = exec().map(|rules| loader.commands(rules)).collect::<Result<_, _>>()?;
        Ok(Self { context: context.clone(), files, commands })
    }
}

struct Loader<'a> {
    context: &'a Context,
    disk: Disk,
    budget: Budget,
}

impl Loader<'_> {
    fn files(&mut self, rules: &FsRules, denies: &mut Vec<Source>) -> Result<Vec<FsAllow>, LoadError> {
        let mut allows = Vec::new();
        for (written, writes) in [(&rules.read, false), (&rules.write, true)] {
            for written in written {
                let path = self.allow(written)?;
                let resolved = self.disk.resolve(&path, Last::Followed).end(&self.disk);
                allows.push(FsAllow { path, writes, resolved: resolved.ok().map(|place| place.to_path()) });
            }
        }
        for written in &rules.deny {
            denies.extend(self.deny(written)?);
        }
        Ok(allows)
    }

    fn commands(&mut self, rules: &[ExecRule]) -> Result<Commands, LoadError> {
        let (mut allows, mut names, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
        let (mut files, mut directories) = (Vec::new(), Vec::new());
        for ExecRule { target, effect } in rules {
            self.vet_command(target, *effect)?;
            match (effect, target) {
                (Effect::Allow, ExecTarget::Name(_)) => allows.push(target.clone()),
                (Effect::Allow, ExecTarget::Dir(path)) => allows.push(ExecTarget::Dir(self.allow(path)?)),
                (Effect::Allow, ExecTarget::File(written)) => {
                    let path = self.allow(written)?;
                    self.vet_program(written, &path)?;
                    allows.push(ExecTarget::File(path));
                }
                (Effect::Deny, ExecTarget::Dir(path)) => {
                    // `a/**/` is `a/` too.
                    let above = path.parent().filter(|_| path.ends_with("**") && !self.context.is_literal);
                    for path in above.into_iter().chain([&**path]) {
                        directories.extend(self.deny(path)?);
                    }
                }
                (Effect::Deny, ExecTarget::File(written)) => {
                    for source in self.deny(written)? {
                        if source.pattern.is_none() {
                            self.vet_program(written, &source.path)?;
                        }
                        files.push(source);
                    }
                }
                (Effect::Deny, ExecTarget::Name(name)) => self.veto(name, &mut names, &mut patterns)?,
            }
        }
        let denies = [files, directories].map(|sources| Denies::load(sources, &mut self.disk));
        Ok(Commands::new(allows, Vetoes::new(names, patterns), denies, &mut self.disk))
    }

    fn vet_command(&self, target: &ExecTarget, effect: Effect) -> Result<(), LoadError> {
        let ExecTarget::Name(name) = target else { return Ok(()) };
        if name.is_empty() || !is_bare(name) || limits::vet(name.as_ref()).is_err() {
            return Err(LoadError::BadName(name.clone()));
        }
        let is_meant = || self.context.is_literal || self.context.find_program(name).is_some();
        let mistake =
            Mistake::in_command(name.as_encoded_bytes(), effect == Effect::Deny).filter(|_| !is_meant());
        mistake.map_or(Ok(()), |cause| Err(LoadError::Mistaken { rule: name.into(), cause }))
    }

    fn vet_program(&mut self, written: &Path, path: &Path) -> Result<(), LoadError> {
        let existing = |disk: &mut Disk, path: &Path| disk.resolve(path, Last::Followed).existing(disk);
        let first_word = path.to_str().and_then(|text| text.split_once(' ')).map(|(word, _)| Path::new(word));
        match existing(&mut self.disk, path) {
            Some(end) if self.disk.is_directory(end) => Err(LoadError::FileIsDirectory(written.into())),
            None if !self.context.is_literal && first_word.is_some_and(Path::is_file) => {
                Err(LoadError::Mistaken { rule: written.into(), cause: Mistake::Arguments })
            }
            _ => Ok(()),
        }
    }

    fn allow(&mut self, written: &Path) -> Result<PathBuf, LoadError> {
        let (base, rest) = self.split(written, Effect::Allow)?;
        self.join(written, &base, &rest)
    }

    fn deny(&mut self, written: &Path) -> Result<Vec<Source>, LoadError> {
        let (base, rest) = self.split(written, Effect::Deny)?;
        let whole = |path, is_verbatim| Source { path, pattern: None, is_verbatim };
        if self.context.is_literal || !PatternSet::is_pattern(&rest) {
            return Ok(vec![whole(self.join(written, &base, &rest)?, false)]);
        }
        let text: Arc<Path> = pattern::escape(&base).join(&rest).into();
        let mut sources = Vec::new();
        for Alternative { parts, is_verbatim } in self.alternatives(written, rest.as_os_str())? {
            let literal = parts.iter().take_while(|part| matches!(part, Part::Literal(_))).count();
            let path =
                |parts: &[Part]| parts.iter().map(|part| sys::from_bytes(part.text())).collect::<PathBuf>();
            let start = self.join(written, &base, &path(&parts[..literal]))?;
            if literal == parts.len() {
                sources.push(whole(start, is_verbatim));
                continue;
            }
            // A path such as `app/[id]` keeps all that a literal deny does. Few have a `*` or `?`, and
            // each would cost every check a lookup, so for those it has to be there.
            let is_likely = !parts[literal..].iter().flat_map(Part::text).any(|byte| b"*?".contains(byte));
            if is_likely || start.join(path(&parts[literal..=literal])).symlink_metadata().is_ok() {
                sources.push(whole(self.join(written, &base, &path(&parts))?, true));
            }
            let pattern = Some((Program::new(&parts[literal..]), Arc::clone(&text)));
            sources.push(Source { path: start, pattern, is_verbatim });
        }
        Ok(sources)
    }

    fn veto(
        &mut self,
        written: &OsStr,
        names: &mut Vec<Name>,
        patterns: &mut Vec<(Program, OsString)>,
    ) -> Result<(), LoadError> {
        if self.context.is_literal {
            names.push(Name::new(written));
            return Ok(());
        }
        for Alternative { parts, .. } in self.alternatives(written.as_ref(), written)? {
            match &*parts {
                [Part::Literal(name)] => names.push(Name::new(&sys::from_bytes(name))),
                [] => {}
                _ => patterns.push((Program::new(&parts), written.into())),
            }
        }
        Ok(())
    }

    fn alternatives(&mut self, written: &Path, text: &OsStr) -> Result<Vec<Alternative>, LoadError> {
        pattern::alternatives(text.as_encoded_bytes(), &mut self.budget)
            .map_err(|cause| LoadError::BadPattern { rule: written.into(), cause })
    }

    /// As [`Context::split`]. A name that looks like a mistake passes only if it exists.
    fn split(&self, written: &Path, effect: Effect) -> Result<(PathBuf, PathBuf), LoadError> {
        let (base, rest) = self.context.split(written)?;
        let mistaken = |prefix: &Path| {
            let mistake = Mistake::in_name(prefix.file_name()?.as_encoded_bytes(), effect == Effect::Deny)?;
            base.join(prefix).symlink_metadata().is_err().then_some(mistake)
        };
        match rest.ancestors().filter(|_| !self.context.is_literal).filter_map(mistaken).last() {
            Some(cause) => Err(LoadError::Mistaken { rule: written.into(), cause }),
            None => Ok((base, rest)),
        }
    }

    fn join(&mut self, written: &Path, base: &Path, rest: &Path) -> Result<PathBuf, LoadError> {
        let mut path = PathBuf::from(base);
        path.extend(rest.components());
        let path = sys::absolute(self.context.cwd(), &path);
        let mut end = || self.disk.resolve(&path, Last::Followed).end(&self.disk);
        if !self.context.is_literal && climbs(&path) && end() == Err(Unresolvable::NoParent) {
            return Err(LoadError::Mistaken { rule: written.into(), cause: Mistake::ParentOfAbsent });
        }
        Ok(path)
    }
}
