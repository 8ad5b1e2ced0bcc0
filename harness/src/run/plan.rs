//! Decides what of a request runs where on this machine.

use std::cmp::Reverse;

use respell_corpus::generate::programs::Interface;
use respell_corpus::volume::{ZfsCase, ZfsDataset, ZfsForm};
use respell_corpus::{Evidence, VolumeId};
use respell_model::filesystem::model;
use respell_platforms::sandbox::{self, Sandbox};
use respell_platforms::volume::{self, Availability, Mounted, Volume};
use respell_platforms::{Skip, expected};
use respell_reports::record::{Platform, PlatformKind, Record, Skipped};

use super::{BadRequest, Request, RunError, thread};
use crate::gates::{GateUnderTest, Origin};
use crate::judge::{Launcher, SandboxUnderTest};
use crate::parallel::cores;

/// Generated cases in a run of named volumes, which share them.
const THOROUGH: u64 = 30_000;
/// The fewest for one volume, and the number for each in a run that names none.
pub const QUICK: u64 = 2_500;
/// The number for each guest of a run that takes all volumes, since guests may be emulated.
const QUICK_IN_GUEST: u64 = 600;
/// The number for a gate that starts a program for each grant or check, and for one under emulation.
const SLOW: u64 = 1_000;
const SLOW_IN_GUEST: u64 = 100;
/// The number for a tool, a hook or an extractor. It takes each route and each encoding at least once.
const ONE_A_PROCESS: u64 = 200;
const MORE_A_DENY: u64 = 15;

/// Those that a run simulates if it names none. Between them they show every cause.
const SIMULATED: [VolumeId; 5] = [
    VolumeId::ApfsCi,
    VolumeId::Ntfs8dot3,
    VolumeId::Hfsplus,
    VolumeId::Ext4Casefold,
    VolumeId::Zfs(ZfsDataset { case: ZfsCase::Insensitive, form: ZfsForm::Kc }),
];
/// In such a run, each volume but `host` gets this share of the cases. Their trees cost the most.
const FOLDING_SHARE: u64 = 3;
/// Those that run in a guest instead, where there is no FUSE.
const IN_THEIR_PLACE: [VolumeId; 2] = [VolumeId::Ext4Casefold, VolumeId::Vfat];

/// With more cores, volumes run side by side: a short run has few batches, and each worker makes a volume.
const WORKERS_A_VOLUME: usize = 4;
/// So they do when there are this many for each lane, as a volume's start and end keep only one core busy.
const VOLUMES_A_LANE: usize = 2;

pub struct Plan<'a> {
    pub request: &'a Request,
    pub live: Vec<LiveVolume>,
    /// Those for the volumes that run on this kernel. A guest finds out for itself.
    pub(super) sandboxes: Vec<SandboxUnderTest>,
    /// Whether the request left the choice of sandboxes to the run.
    chose_sandboxes: bool,
    /// Whether it left the choice of volumes, and the number of cases.
    chose_cases: bool,
    /// Volumes that do not run live, though the request covers them.
    pub absent: Vec<(&'static Volume, Skip)>,
    /// Its cases go through routes and encodings in turn, so no volume may get only a part of them.
    tests_program: bool,
    absent_sandboxes: Vec<(&'static Sandbox, Skip)>,
    /// How many cases to generate for a volume, at most.
    count: u64,
    /// How many volumes run at once.
    pub lanes: usize,
    /// How many threads judge the cases of each native one.
    pub workers: usize,
}

/// Where a volume's cases run.
pub enum LiveVolume {
    Native(&'static Volume),
    Guest(&'static Volume),
    Dir(Box<Mounted>),
}

impl LiveVolume {
    pub fn id(&self) -> VolumeId {
        match self {
            Self::Native(volume) | Self::Guest(volume) => volume.id(),
            Self::Dir(_) => VolumeId::Dir,
        }
    }

    pub fn is_guest(&self) -> bool {
        matches!(self, Self::Guest(_))
    }
}

impl<'a> Plan<'a> {
    pub fn new(request: &'a Request, tested: &GateUnderTest) -> Result<Self, RunError> {
        let named = matching(&request.volumes, volume::matching, |volume| volume.id().as_str())?;
        let named_sandboxes =
            matching(request.sandboxes.as_deref().unwrap_or_default(), sandbox::matching, |sandbox| {
                sandbox.id().as_str()
            })?;
        // A directory that cannot be worked in is bad input, and is found out before anything runs.
        let dir =
            request.dir.as_deref().map(Mounted::dir).transpose().map_err(BadRequest::from)?.map(Box::new);
        let surveys = request.all || named.is_empty() && dir.is_none();
        let live = dir.into_iter().map(LiveVolume::Dir).collect();
        // No gate takes part in a sandbox's results, so they come unasked only in the main job.
        let unasked = request.sandboxes.is_none()
            && request.sandbox_cmd.is_none()
            && matches!(tested.origin, Origin::Production);
        let mut plan = Self {
            request,
            live,
            sandboxes: vec![],
            chose_sandboxes: unasked,
            chose_cases: surveys && request.count.is_none(),
            tests_program: tested.scope.program.is_some(),
            absent: vec![],
            absent_sandboxes: vec![],
            count: 0,
            lanes: 1,
            workers: 1,
        };

        let stand_ins = if surveys { stand_ins() } else { vec![] };
        for volume in volume::all().iter().chain(volume::simulated()) {
            let id = volume.id();
            let is_named = named.iter().any(|named| named.id() == id);
            let is_surveyed =
                !id.is_simulated() || cfg!(target_os = "linux") && SIMULATED.contains(&id.real());
            match (is_named || surveys && is_surveyed).then(|| availability(volume, tested)) {
                None => {}
                Some(Availability::Native) => plan.live.push(LiveVolume::Native(volume)),
                // Each of its lookups is a round trip, which under emulation outlasts all the others together.
                Some(Availability::Guest) if id == VolumeId::CifsSamba && !is_named => {
                    plan.absent.push((volume, Skip::new("it takes minutes", "add --volume cifs-samba")))
                }
                Some(Availability::Guest) if is_named || request.all || stand_ins.contains(&id) => {
                    plan.live.push(LiveVolume::Guest(volume))
                }
                Some(Availability::Guest) => {
                    plan.absent.push((volume, Skip::new("it needs the guest", "add --all")))
                }
                // The machine is as expected, and only this gate cannot go into its guest.
                Some(Availability::Unavailable(skip))
                    if !is_named && volume.availability() == Availability::Guest =>
                {
                    plan.absent.push((volume, skip))
                }
                Some(Availability::Unavailable(skip)) => {
                    plan.absent.push((volume, tolerated(volume.id().as_str(), is_named, skip)?))
                }
            }
        }

        let starts_once_a_case = tested.scope.program.is_some_and(|interface| interface != Interface::Http);
        if starts_once_a_case && surveys && !request.all && plan.live.iter().any(|it| it.id().is_simulated())
        {
            let is_kept = |id: VolumeId| {
                id == VolumeId::Host || id.is_simulated() && SIMULATED[..3].contains(&id.real())
            };
            let left_out = plan.live.extract_if(.., |it| !is_kept(it.id())).map(|it| volume::get(it.id()));
            plan.absent.extend(
                left_out.map(|volume| (volume, Skip::new("each case starts a program", "add --all"))),
            );
        }

        // Volumes of one kernel follow one another, to share a guest. The oldest has the most, and the quickest.
        plan.live.sort_by_key(|live| match live {
            LiveVolume::Guest(volume) => Some(Reverse(volume.id().recipe().map(|recipe| recipe.suite))),
            _ => None,
        });

        if !plan.live.iter().all(LiveVolume::is_guest) {
            for sandbox in if unasked { sandbox::all().iter().collect() } else { named_sandboxes } {
                match sandbox.support() {
                    Ok(_) => plan.sandboxes.push(SandboxUnderTest::BuiltIn(sandbox)),
                    Err(skip) => plan
                        .absent_sandboxes
                        .push((sandbox, tolerated(sandbox.id().as_str(), !unasked, skip)?)),
                }
            }
        }

        // It comes last, as it may leave mount points in a tree that the others share.
        plan.sandboxes.extend(request.sandbox_cmd.clone().map(|command| {
            let has_own_policy = !request.denies.is_empty();
            SandboxUnderTest::User(Launcher { command, timeout: request.answer_timeout(), has_own_policy })
        }));

        let default = match tested.is_slow() {
            true if plan.has_guest() && !surveys => SLOW_IN_GUEST,
            true => SLOW,
            false if starts_once_a_case => ONE_A_PROCESS + MORE_A_DENY * tested.scope.own_denies.len() as u64,
            false if tested.scope.program.is_some() => QUICK,
            false if surveys || request.sandbox_cmd.is_some() => QUICK,
            false => QUICK.max(THOROUGH / plan.live.len() as u64),
        };
        plan.count = if request.is_saved() { 0 } else { request.count.unwrap_or(default) };
        plan.share_out_cores(tested);
        Ok(plan)
    }

    fn has_guest(&self) -> bool {
        self.live.iter().any(LiveVolume::is_guest)
    }

    /// A guest fills a core, and so does a worker.
    fn share_out_cores(&mut self, tested: &GateUnderTest) {
        if thread::can_be_set_apart(tested) {
            let native = cores().div_ceil(WORKERS_A_VOLUME).max(self.live.len() / VOLUMES_A_LANE);
            self.lanes =
                if self.has_guest() { cores() } else { native.min(cores()) }.min(self.live.len()).max(1);
            self.workers = cores() / self.lanes;
        }
    }

    pub fn asks_other_programs(&self, tested: &GateUnderTest) -> bool {
        self.request.sandbox_cmd.is_some()
            || matches!(tested.origin, Origin::Adapter(_) | Origin::Command(_) | Origin::Program(_))
    }

    /// How many cases to generate for a volume.
    pub fn count_on(&self, volume: VolumeId) -> u64 {
        let is_guest = self.live.iter().any(|place| place.id() == volume && place.is_guest());
        match self.chose_cases {
            true if is_guest => {
                self.count.min(if self.count > SLOW { QUICK_IN_GUEST } else { SLOW_IN_GUEST })
            }
            true if volume != VolumeId::Host && !self.tests_program => self.count / FOLDING_SHARE,
            _ => self.count,
        }
    }

    /// What a sandbox does on FUSE says nothing of the volume that is simulated, so there none comes unasked.
    pub(super) fn sandboxes_on(&self, volume: VolumeId) -> &[SandboxUnderTest] {
        if self.chose_sandboxes && volume.is_simulated() { &[] } else { &self.sandboxes }
    }

    pub fn cases_in_all(&self) -> u64 {
        let counts = self.live.iter().map(|place| self.count_on(place.id()));
        self.request.shard.share(counts.fold(0, u64::saturating_add))
    }

    /// The part of the record that needs no case: the gate, the seed, and what was skipped.
    /// A live volume stands as skipped too, until its own record is merged in.
    pub fn outline(&self, tested: &GateUnderTest) -> Record {
        let cut_short =
            Skip::new("the run ended before it did", "run it again, and merge with `respell report`");
        let live = self.live.iter().map(|place| {
            let mut platform = skipped(place.id().as_str(), PlatformKind::Volume, &cut_short);
            platform.skipped.iter_mut().for_each(|skipped| skipped.unfinished = true);
            platform
        });
        let volumes = self
            .absent
            .iter()
            .map(|(volume, skip)| skipped(volume.id().as_str(), PlatformKind::Volume, skip));
        let sandboxes = self
            .absent_sandboxes
            .iter()
            .map(|(sandbox, skip)| skipped(sandbox.id().as_str(), PlatformKind::Sandbox, skip));
        Record {
            seeds: vec![self.request.seed],
            gates: vec![tested.info.clone()],
            replays: self.request.replays,
            platforms: live.chain(volumes).chain(sandboxes).collect(),
            ..Record::default()
        }
    }
}

/// The guests that are set up and can take the place of simulated volumes, if none of those can be mounted.
fn stand_ins() -> Vec<VolumeId> {
    if volume::simulated().iter().any(|volume| volume.native().is_ok()) {
        return vec![];
    }
    let is_set_up = |&id: &VolumeId| volume::get(id).availability() == Availability::Guest;
    let folds = |&id: &VolumeId| model(id).is_some_and(|model| model.same(&"a".into(), &"A".into()));
    match Vec::from_iter(IN_THEIR_PLACE.into_iter().filter(is_set_up)) {
        none if none.is_empty() => VolumeId::all().filter(folds).filter(is_set_up).take(1).collect(),
        some => some,
    }
}

/// A guest runs the current executable, which for an embedded gate is someone's test.
fn availability(volume: &Volume, tested: &GateUnderTest) -> Availability {
    match (volume.availability(), &tested.origin) {
        (Availability::Guest, Origin::Embedded) => Availability::Unavailable(Skip::new(
            "it needs the guest, which only the respell command starts",
            "serve the gate with respell::serve, and use `respell run --all --gate-cmd`",
        )),
        (availability, _) => availability,
    }
}

/// All that the globs match, each once.
fn matching<T: 'static, E: Into<BadRequest>>(
    globs: &[String],
    find: fn(&str) -> Result<Vec<&'static T>, E>,
    id: fn(&'static T) -> &'static str,
) -> Result<Vec<&'static T>, BadRequest> {
    let mut found =
        globs.iter().map(|glob| find(glob).map_err(Into::into)).collect::<Result<Vec<_>, _>>()?.concat();
    found.sort_by_key(|&item| id(item));
    found.dedup_by_key(|item| id(item));
    Ok(found)
}

/// What was named must run, and so must what the environment expects.
fn tolerated(id: &str, is_named: bool, skip: Skip) -> Result<Skip, RunError> {
    if is_named || expected(id) { Err(RunError::Unavailable(id.into(), skip)) } else { Ok(skip) }
}

pub fn skipped(id: &str, kind: PlatformKind, Skip { reason, remedy }: &Skip) -> Platform {
    let skipped = Some(Skipped { unfinished: false, reason: reason.clone(), remedy: remedy.clone() });
    Platform { skipped, ..Platform::new(id, kind, Evidence::Skipped) }
}
