//! Creates every name of a batch exclusively and, where one is taken, asks by which.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use respell_corpus::Name;
use respell_corpus::sweep::{Batch, Frame, Members, Partition, Span};

use super::Monitor;
use super::directory::Directory;
use super::refusal::{refusal, refusal_of_bare};

/// ext4 allows a file 65,000 links.
const LINKS_AN_ANCHOR: usize = 60_000;

/// What stands under the names that are unlikely to collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler {
    /// Empty files, which every volume can hold.
    Files,
    /// Hard links, which spare allocating an inode. Only on Linux, as root; elsewhere as `Files`.
    Links,
}

/// Makes the directory `path`, and others beside it with that name as their stem, and measures the batch.
pub fn partition(
    path: &Path,
    batch: &Batch,
    filler: Filler,
    monitor: &mut dyn Monitor,
) -> io::Result<Partition> {
    let mut forward = Filling::new(path, batch.frame, monitor)?;
    batch.likely.iter().try_for_each(|member| forward.add_tagged(member))?;
    let mut anchor = None;
    for (index, member) in batch.others.iter().enumerate() {
        if filler == Filler::Links && index % LINKS_AN_ANCHOR == 0 {
            anchor = Some(File::create_new(path.with_extension(index.to_string()))?);
        }
        forward.add_untagged(member, anchor.as_ref())?;
    }
    if forward.supplanted {
        forward.find_supplanted(&batch.others)?;
    }
    let mut found = forward.finish();

    // A name that exists but reaches nothing shows that the order of creation matters here.
    if !found.blocked.is_empty() && batch.frame != Frame::Bare {
        let mut backward = Filling::new(&path.with_extension("reversed"), batch.frame, monitor)?;
        batch.likely.iter().rev().try_for_each(|member| backward.add_tagged(member))?;
        for (present, reaching) in backward.reached() {
            let new =
                reaching.iter().filter(|member| !found.class_of(present).is_some_and(|c| c.contains(member)));
            let new: Vec<_> = new.map(|member| (present.clone(), member)).collect();
            found.one_way.extend(new);
        }
        found.one_way.sort();
    }
    Ok(found)
}

struct Filling<'a> {
    directory: Directory,
    frame: Frame,
    monitor: &'a mut dyn Monitor,
    /// By tag: the member whose file it is, and those that reached it.
    files: Vec<(Name, Vec<Span>)>,
    /// Whether an untagged file was found to be taken, and was replaced by a tagged one.
    supplanted: bool,
    refused: BTreeMap<String, Vec<Span>>,
    blocked: Vec<Span>,
    hung: Vec<Span>,
}

impl<'a> Filling<'a> {
    fn new(path: &Path, frame: Frame, monitor: &'a mut dyn Monitor) -> io::Result<Self> {
        Ok(Self {
            directory: Directory::make(path)?,
            frame,
            monitor,
            files: Vec::new(),
            supplanted: false,
            refused: BTreeMap::new(),
            blocked: Vec::new(),
            hung: Vec::new(),
        })
    }

    fn add_tagged(&mut self, member: Name) -> io::Result<()> {
        let Some(name) = self.name_if_safe(&member)? else { return Ok(()) };
        match self.directory.create_tagged(&name, self.files.len()) {
            Ok(()) => self.files.push((member, Vec::new())),
            Err(error) => {
                if !self.place(&member, &name, error)? {
                    self.blocked.push(Span::of(&member));
                }
            }
        }
        Ok(())
    }

    fn add_untagged(&mut self, member: Name, anchor: Option<&File>) -> io::Result<()> {
        let Some(name) = self.name_if_safe(&member)? else { return Ok(()) };
        let Err(error) = self.directory.occupy(&name, anchor) else { return Ok(()) };
        if !self.place(&member, &name, error)? {
            self.directory.remove(&name)?;
            self.directory.create_tagged(&name, self.files.len())?;
            self.files.push((member, Vec::new()));
            self.supplanted = true;
        }
        Ok(())
    }

    fn name_if_safe(&mut self, member: &Name) -> io::Result<Option<Name>> {
        let name = self.frame.name(member);
        let safe = self.monitor.about_to_ask(&name)?;
        if !safe {
            self.hung.push(Span::of(member));
        }
        Ok(safe.then_some(name))
    }

    /// Accounts for a member that could not be created. Returns `false` if it reaches a file with no tag.
    fn place(&mut self, member: &Name, name: &Name, error: io::Error) -> io::Result<bool> {
        let refusal = if self.frame == Frame::Bare { refusal_of_bare } else { refusal };
        let list = if error.kind() == ErrorKind::AlreadyExists {
            match self.directory.tag(name) {
                Ok(tag) => match tag.and_then(|tag| self.files.get_mut(tag)) {
                    Some((_, reaching)) => reaching,
                    None => return Ok(false),
                },
                Err(error) => refusal(error, name).map(|_| &mut self.blocked)?,
            }
        } else {
            self.refused.entry(refusal(error, name)?).or_default()
        };
        list.push(Span::of(member));
        Ok(true)
    }

    /// The members whose files were replaced now reach the tags of those that replaced them.
    fn find_supplanted(&mut self, untagged: &Members) -> io::Result<()> {
        for member in untagged.iter() {
            let Some(name) = self.name_if_safe(&member)? else { continue };
            match self.directory.tag(&name) {
                Ok(tag) => {
                    let file =
                        tag.and_then(|tag| self.files.get_mut(tag)).filter(|(owner, _)| *owner != member);
                    file.into_iter().for_each(|(_, reaching)| reaching.push(Span::of(&member)));
                }
                Err(error) => drop(refusal(error, &name)?),
            }
        }
        Ok(())
    }

    /// Each file that was reached, with the members that reached it.
    fn reached(&self) -> impl Iterator<Item = (&Name, Members)> {
        let reached = self.files.iter().filter(|(_, reaching)| !reaching.is_empty());
        reached.map(|(owner, reaching)| (owner, Members::from_spans(reaching.iter().cloned())))
    }

    fn finish(self) -> Partition {
        let class = |(owner, reaching): (&Name, Members)| {
            Members::from_spans(reaching.spans().iter().cloned().chain([Span::of(owner)]))
        };
        let mut classes: Vec<_> = self.reached().map(class).collect();
        classes.sort();
        Partition {
            classes,
            refused: self
                .refused
                .into_iter()
                .map(|(error, spans)| (error, Members::from_spans(spans)))
                .collect(),
            blocked: Members::from_spans(self.blocked),
            one_way: Vec::new(),
            hung: Members::from_spans(self.hung),
        }
    }
}
