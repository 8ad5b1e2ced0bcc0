//! Why a gate and a kernel disagreed.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One thing that stands between a rule as written and an access as asked.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// Upper and lower case.
    Case,
    /// Composed, decomposed or compatibility forms.
    UnicodeForm,
    /// A character that the volume skips.
    Ignorable,
    /// The order of marks around U+0345, which case folding turns into a letter.
    MarkOrder,
    /// A short name, a trailing dot, or another name that no fold produces.
    Alias,
    /// Bytes that are not UTF-8.
    Bytes,
    /// A symbolic link.
    Link,
    /// A hard link.
    HardLink,
    /// A `..` in the path.
    DotDot,
    /// A move of a directory or link that the denied name depends on.
    Ancestor,
    /// The tree changed after the grant was loaded.
    Changed,
    /// No allow covers the place.
    OutsideAllow,
    /// A link inside a program's root leads out of it, and nothing else stands in between.
    LinkOut,
    /// The form in which a program was given the path.
    Encoding,
    /// A query or a fragment after the path.
    Query,
    /// A link is asked for under another spelling than its stored one.
    LinkSpelling,
    /// One link leads to another.
    LinkChain,
    /// A `//` or a `/./` in the path.
    Separator,
    /// The path is deep, or goes more than one level below the deny.
    Depth,
    /// A name holds what a shell, a URL, a glob or a regular expression reads specially.
    OddName,
    /// A name is long.
    LongName,
    /// The deny lies outside the working directory.
    OutsideCwd,
    /// The rule is one of several.
    ManyRules,
    /// Of a harmless access: a name starts or ends as a denied one does, or is one in another directory.
    NearMiss,
    /// Of a harmless access: it is another file, whose name folds onto a deny.
    Sibling,
    /// Of a harmless access: it spells an allowed place otherwise than the allow does.
    AllowSpelling,
    /// Of a harmless access: some volume might take the new name for any other.
    UnsafeName,
}

crate::display_as_serialized!(Cause);

impl Cause {
    /// Those that a gate's hole or refused control can have, or else a program's.
    pub fn of_failures(is_program: bool) -> impl Iterator<Item = Self> {
        let own = if is_program { Self::LinkOut..=Self::Query } else { Self::LinkSpelling..=Self::NearMiss };
        let all = <Self as strum::VariantArray>::VARIANTS.iter().copied();
        all.filter(move |cause| *cause < Self::LinkOut || own.contains(cause))
    }
}

/// All that stands between rule and access, written `case+link`, or `plain` if nothing does.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Causes(pub BTreeSet<Cause>);

serde_plain::derive_serialize_from_display!(Causes);
serde_plain::derive_deserialize_from_fromstr!(Causes, "causes joined by +");

impl Causes {
    /// Adds `cause` if it `applies`.
    pub fn add_if(&mut self, applies: bool, cause: Cause) {
        self.0.extend(applies.then_some(cause));
    }

    /// Whether another spelling is among them.
    pub fn is_respelled(&self) -> bool {
        self.0.iter().any(|&cause| cause <= Cause::Bytes)
    }

    /// Whether another spelling or a link is among them.
    pub fn is_respelled_or_linked(&self) -> bool {
        self.0.iter().any(|&cause| cause <= Cause::HardLink || cause == Cause::LinkOut)
    }
}

impl<const N: usize> From<[Cause; N]> for Causes {
    fn from(causes: [Cause; N]) -> Self {
        Self(causes.into())
    }
}

impl fmt::Display for Causes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<String> = self.0.iter().map(Cause::to_string).collect();
        if ids.is_empty() { f.pad("plain") } else { f.pad(&ids.join("+")) }
    }
}

impl FromStr for Causes {
    type Err = serde_plain::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ids = text.split('+').filter(|&id| id != "plain");
        ids.map(serde_plain::from_str).collect::<Result<_, _>>().map(Self)
    }
}
