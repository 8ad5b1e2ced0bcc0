//! Findings, and how they are grouped by cause.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use respell_corpus::{Access, Case, Causes, Evidence, Name, Residual};
use serde::{Deserialize, Serialize};

/// The gate or the sandbox that a result is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judge {
    /// A gate, by id.
    Gate(String),
    /// A sandbox, by id.
    Sandbox(String),
}

impl Judge {
    /// The gate's or the sandbox's id.
    pub fn id(&self) -> &str {
        let (Self::Gate(id) | Self::Sandbox(id)) = self;
        id
    }
}

/// What kind of disagreement a finding is, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// A gate, or a user's sandbox, admitted a forbidden access.
    Hole,
    /// A control was refused.
    FalseRefusal,
    /// A built-in sandbox did not do as predicted, or the production and reference gates differ.
    Unexplained,
    /// A known difference, predicted for this case.
    Residual,
    /// A harmless access other than a control was refused.
    OverDeny,
}

respell_corpus::display_as_serialized!(FindingKind);

impl FindingKind {
    /// Whether findings of this kind fail a run.
    pub fn fails(self) -> bool {
        self <= Self::Unexplained
    }
}

/// Why a finding does not fail the run, though its kind would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Waiver {
    /// The run's baseline lists it.
    Baseline,
    /// The run was told to waive its cause.
    Cause,
    /// It is only predicted, and the gate might have seen the fold on the real volume.
    NotLexical,
    /// The same, but the gate folds other names of this kind by itself, so only that very volume can settle it.
    PartlyLexical,
}

respell_corpus::display_as_serialized!(Waiver);

/// Cases that disagree in one way, shown by the first of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What kind of disagreement it is.
    pub kind: FindingKind,
    /// Its name, if it is a residual, or a fault of a user's sandbox that amounts to one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub residual: Option<Residual>,
    /// Whose verdict it is.
    #[serde(flatten)]
    pub judge: Judge,
    /// The volume's id.
    pub volume: String,
    /// How it is known.
    pub evidence: Evidence,
    /// The kind of access.
    pub access: Access,
    /// What stands between the rule and the access.
    pub cause: Causes,
    /// Those that the case had when it was found, if shrinking showed that it does not need them all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_cause: Option<Causes>,
    /// Whether the denied name, or else the one asked for, existed before the access.
    pub existed: bool,
    /// How many cases disagree in this way.
    pub count: u64,
    /// The first one's number in the run. Curated cases come before generated ones.
    pub first: u64,
    /// The deny that the case goes against, as written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Name>,
    /// Where the kernel took a forbidden access.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reached: Option<Name>,
    /// What a program that makes the access itself was sent.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sent: String,
    /// The gate's reason, or what was expected and what was seen.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Why it does not fail the run, though its kind would.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
    /// What would mend a hole or a refused control.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remedy: String,
    /// A POSIX shell script that shows a hole or a refused control in a directory on the volume.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reproducer: String,
    /// Whether that script showed it, if the run tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduced: Option<bool>,
    /// Why it did not.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub not_reproduced: String,
    /// The first case; shrunk, if the finding fails the run.
    pub case: Case,
}

/// What the cases of one finding have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    waiver: Option<Waiver>,
    kind: FindingKind,
    judge: Judge,
    volume: String,
    evidence: Evidence,
    residual: Option<Residual>,
    /// Findings that fail a run are told apart by access, and by whether the name existed.
    circumstance: Option<(Access, bool)>,
    cause: Causes,
}

impl Finding {
    /// A live finding of one case, the run's `first`, with nothing said yet of its cause.
    pub fn new(kind: FindingKind, judge: Judge, volume: &str, first: u64, case: Case) -> Self {
        Self {
            kind,
            residual: None,
            judge,
            volume: volume.into(),
            evidence: Evidence::Live,
            access: case.access.access(),
            cause: Causes::default(),
            first_cause: None,
            existed: false,
            count: 1,
            first,
            rule: None,
            reached: None,
            sent: String::new(),
            detail: String::new(),
            waiver: None,
            remedy: String::new(),
            reproducer: String::new(),
            reproduced: None,
            not_reproduced: String::new(),
            case,
        }
    }

    /// Whether it fails the run.
    pub fn fails(&self) -> bool {
        self.kind.fails() && self.waiver.is_none()
    }

    /// Whether it is a predicted hole that fails nothing by itself, and that no baseline lists.
    pub fn is_open_prediction(&self) -> bool {
        matches!(self.waiver, Some(Waiver::NotLexical | Waiver::PartlyLexical))
    }

    /// The residual that it amounts to, or else its causes.
    pub fn root_cause(&self) -> String {
        self.residual.map_or_else(|| self.cause.to_string(), |residual| residual.to_string())
    }

    /// Where it is saved in a run's output directory, if it fails the run.
    pub fn file_name(&self) -> PathBuf {
        let state = if self.existed { "existing" } else { "absent" };
        let name = format!(
            "{}-{:.60}-{:.60}-{}-{state}-{:.100}",
            self.kind,
            self.judge.id(),
            self.volume,
            self.access,
            self.root_cause()
        );
        // A gate chooses its own name.
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '+', "-");
        Path::new("findings").join(name).with_extension("json")
    }

    /// Where its reproducer is saved, if it has one.
    pub fn reproducer_file_name(&self) -> Option<PathBuf> {
        (!self.reproducer.is_empty()).then(|| self.file_name().with_extension("sh"))
    }

    /// What its cases have in common.
    pub fn group(&self) -> Group {
        Group {
            waiver: self.waiver,
            kind: self.kind,
            judge: self.judge.clone(),
            volume: self.volume.clone(),
            evidence: self.evidence,
            residual: self.residual,
            circumstance: self.kind.fails().then_some((self.access, self.existed)),
            cause: if self.residual.is_some() { Causes::default() } else { self.cause.clone() },
        }
    }
}

/// Findings being gathered, one a group.
#[derive(Debug, Default)]
pub struct Findings(BTreeMap<Group, Finding>);

impl Findings {
    /// Counts `new` into its group, which keeps the earliest of the cases that were found with the fewest causes.
    pub fn add(&mut self, new: Finding) {
        // A whole run never shrinks a case that a simpler one explains, so a shard's must give way too.
        let rank = |it: &Finding| (it.first_cause.as_ref().map_or(0, |causes| causes.0.len()), it.first);
        match self.0.entry(new.group()) {
            Entry::Vacant(vacant) => drop(vacant.insert(new)),
            Entry::Occupied(mut known) => {
                let count = known.get().count + new.count;
                if rank(&new) < rank(known.get()) {
                    known.insert(new);
                }
                known.get_mut().count = count;
            }
        }
    }

    /// One finding a group.
    pub fn into_groups(self) -> Vec<Finding> {
        self.0.into_values().collect()
    }

    /// The findings, less those that a simpler one explains.
    ///
    /// A gate that misses `case` also misses `case+link`, which says nothing new: such cases are
    /// counted with the simpler finding. What is left does not depend on how a run was sharded.
    pub fn by_root_cause(self) -> Vec<Finding> {
        let mut simplest_first: Vec<(Group, Finding)> = self.0.into_iter().collect();
        simplest_first.sort_by_key(|(group, _)| group.cause.0.len());
        let mut alike = BTreeMap::<Group, Vec<(Group, Finding)>>::new();
        for (group, finding) in simplest_first {
            let roots = alike.entry(Group { cause: Causes::default(), ..group.clone() }).or_default();
            let explains = |root: &Group| group.kind.fails() && root.cause.0.is_subset(&group.cause.0);
            match roots.iter_mut().find(|(root, _)| explains(root)) {
                Some((_, root)) => root.count += finding.count,
                None => roots.push((group, finding)),
            }
        }
        let mut roots: Vec<_> = alike.into_values().flatten().collect();
        roots.sort_by_cached_key(|(group, finding)| {
            (
                !finding.fails(),
                group.kind,
                group.evidence,
                group.cause.0.len(),
                group.cause.clone(),
                group.clone(),
            )
        });
        roots.into_iter().map(|(_, finding)| finding).collect()
    }
}
