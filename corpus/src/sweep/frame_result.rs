//! What the kernel answered about whole directories of names.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{BLOCK, Batch, Frame, Members, Span};
use crate::Name;

/// Whether a volume was seen to take two names for one, the most telling answer first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// With one of them present, the other reached it.
    Merged,
    /// Both could be created side by side.
    Distinct,
    /// The volume does not accept one of them.
    Refused,
    /// The two were never put side by side, or the driver gave no answer.
    NotMeasured,
}

crate::display_as_serialized!(Answer);

/// How members fell together when created one after another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Partition {
    /// The sets of two or more members that are one name, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Members>,
    /// Members that could not be created, by the error.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub refused: BTreeMap<String, Members>,
    /// Members that were said to exist, yet whose lookup reached none of the files created.
    #[serde(skip_serializing_if = "Members::is_empty")]
    pub blocked: Members,
    /// With the first present the second reaches it, but not the other way about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub one_way: Vec<(Name, Name)>,
    /// Members on which the driver hung or crashed.
    #[serde(skip_serializing_if = "Members::is_empty")]
    pub hung: Members,
}

/// All that was asked and found in one frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameResult {
    /// What made the members names.
    pub frame: Frame,
    /// The members of each directory.
    pub directories: Vec<Members>,
    /// Whether each aligned [`BLOCK`] of scalar values also had a directory, with the empty member.
    pub blocks: bool,
    /// The findings of all the directories.
    pub found: Partition,
}

impl Partition {
    /// The class of a member, if it has others in it.
    pub fn class_of(&self, member: &Name) -> Option<&Members> {
        let wanted = Span::of(member);
        self.classes.iter().find(|class| class.holds(&wanted))
    }

    /// The error with which a member was refused.
    pub fn refusal(&self, member: &Name) -> Option<&str> {
        self.refused.iter().find(|(_, members)| members.contains(member)).map(|(error, _)| &error[..])
    }

    /// Whether a member was created, or found to be one that had been.
    pub fn placed(&self, member: &Name) -> bool {
        self.refusal(member).is_none() && !self.blocked.contains(member) && !self.hung.contains(member)
    }

    /// The findings of several directories as one. Classes that share a member are joined.
    fn union(parts: &[&Self]) -> Self {
        if let [only] = parts {
            return (*only).clone();
        }
        let mut classes: Vec<Members> = Vec::new();
        let mut places = HashMap::new();
        for class in parts.iter().flat_map(|part| &part.classes) {
            let met = class.iter().filter_map(|member| places.get(&member).copied());
            let met: Vec<_> = met.map(|place: usize| std::mem::take(&mut classes[place])).collect();
            let joined = Members::union(met.iter().chain([class]));
            places.extend(joined.iter().map(|member| (member, classes.len())));
            classes.push(joined);
        }
        classes.retain(|class| !class.is_empty());
        classes.sort();
        let errors = parts.iter().flat_map(|part| part.refused.keys());
        let refused_with = |error| Members::union(parts.iter().filter_map(|part| part.refused.get(error)));
        let mut one_way: Vec<_> = parts.iter().flat_map(|part| part.one_way.iter().cloned()).collect();
        one_way.sort();
        one_way.dedup();
        Self {
            classes,
            refused: errors.map(|error| (error.clone(), refused_with(error))).collect(),
            blocked: Members::union(parts.iter().map(|part| &part.blocked)),
            one_way,
            hung: Members::union(parts.iter().map(|part| &part.hung)),
        }
    }
}

impl FrameResult {
    /// One table for each frame that the batches have.
    pub fn gather(results: &[(&Batch, &Partition)]) -> Vec<Self> {
        let table = |frame| {
            let (batches, parts): (Vec<&Batch>, Vec<&Partition>) =
                results.iter().copied().filter(|(batch, _)| batch.frame == frame).unzip();
            let listed = batches.iter().filter(|batch| !batch.is_block());
            (!batches.is_empty()).then(|| Self {
                frame,
                directories: listed.map(|batch| Members::union([&batch.likely, &batch.others])).collect(),
                blocks: batches.iter().any(|batch| batch.is_block()),
                found: Partition::union(&parts),
            })
        };
        Frame::ALL.into_iter().filter_map(table).collect()
    }

    /// Every member that was asked.
    pub fn asked(&self) -> Members {
        let scalars = Members::scalars(self.blocks.then_some(0..=0x10_ffff));
        Members::union(self.directories.iter().chain([&scalars]))
    }

    /// The classes that have two or more single code points.
    pub fn scalar_classes(&self) -> impl Iterator<Item = &Members> {
        self.found.classes.iter().filter(|class| class.scalar_count() > 1)
    }

    /// The members that change nothing in a name, with the empty one; `None` if there are none.
    pub fn ignored(&self) -> Option<&Members> {
        self.found.class_of(&Name::default())
    }

    /// What was seen of two members.
    pub fn answer(&self, a: &Name, b: &Name) -> Answer {
        let found = &self.found;
        let one_way = found.one_way.iter().any(|(x, y)| [(a, b), (b, a)].contains(&(x, y)));
        if one_way || found.class_of(a).is_some_and(|class| class.contains(b)) {
            Answer::Merged
        } else if found.refusal(a).or(found.refusal(b)).is_some() {
            Answer::Refused
        } else if found.placed(a) && found.placed(b) && self.met(a, b) {
            if a == b { Answer::Merged } else { Answer::Distinct }
        } else {
            Answer::NotMeasured
        }
    }

    /// Whether two members were in one directory.
    pub fn met(&self, a: &Name, b: &Name) -> bool {
        let blocks =
            |member: &Name| Some(member.as_str()?.chars().map(|c| u32::from(c) / BLOCK).collect::<Vec<_>>());
        let in_one_block = || match (blocks(a).as_deref(), blocks(b).as_deref()) {
            (Some([a]), Some([b])) => a == b,
            (Some([]), Some([_])) | (Some([_]), Some([])) => true,
            _ => false,
        };
        self.directories.iter().any(|members| members.contains(a) && members.contains(b))
            || self.blocks && in_one_block()
    }
}
