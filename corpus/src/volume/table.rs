//! Every volume, one entry each. After adding one, the compiler asks for its model, or for `None`.

use std::sync::LazyLock;

use super::recipe::{ByCapacity, Driver, Finish, Ntfs, Recipe, Suite, System, ZfsDataset};

/// What the id of a simulated volume starts with.
pub const SIMULATED: &str = "simulated-";

const MKNTFS: &str = "mkntfs -Q -F";
const MKEXFAT: &str = "mkfs.exfat -c 4K";

pub struct Entry {
    pub id: String,
    pub description: String,
    pub system: System,
}

/// Makes the type and the list from one table. A variant with a field has an entry for each value of it.
macro_rules! volumes {
    ($($variant:ident $(($each:ident: $family:ty))? => ($id:expr, $description:expr, $system:expr),)+) => {
        /// A kind of filesystem, made in one particular way.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[expect(missing_docs, reason = "`description` says what each is")]
        pub enum VolumeId {
            $($variant $(($family))?,)+
            /// A FUSE filesystem that takes names as the model of that volume does.
            Simulated(&'static VolumeId),
        }

        pub static ENTRIES: LazyLock<Vec<(VolumeId, Entry)>> = LazyLock::new(|| {
            let mut entries = Vec::new();
            $($(for $each in <$family>::all())? {
                let entry = Entry { id: $id.into(), description: $description.into(), system: $system.into() };
                entries.push((VolumeId::$variant $(($each))?, entry));
            })+
            entries
        });
    };
}

/// One for each volume of a known kind, whether or not it has a model.
pub static SIMULATED_ENTRIES: LazyLock<Vec<(VolumeId, Entry)>> = LazyLock::new(|| {
    let simulated = |(real, entry): &'static (VolumeId, Entry)| {
        let (id, description) =
            (format!("{SIMULATED}{}", entry.id), format!("the names of {}", entry.description));
        (VolumeId::Simulated(real), Entry { id, description, system: System::Simulated })
    };
    ENTRIES.iter().filter(|(_, entry)| !matches!(entry.system, System::Any)).map(simulated).collect()
});

volumes! {
    Host => ("host", "the temporary directory", System::Any),
    // What Wine answers is evidence about Wine, and must never pass for Windows' own.
    Wine => ("wine", "the temporary directory, as Wine presents it", System::Any),
    Dir => ("dir", "a directory of the machine that swept it", System::Any),
    Ntfs3g => ("ntfs-3g", "NTFS through lowntfs-3g, ignoring case", Recipe {
        driver: Driver::Fuse { program: "lowntfs-3g", needs_device: false },
        ..recipe("fuse", &["ntfs-3g"], MKNTFS, "ignore_case")
    }),
    // lowntfs-3g, which alone can ignore case, has no such streams.
    Ntfs3gStreams => ("ntfs-3g-streams", "NTFS through ntfs-3g, with named streams", Recipe {
        driver: Driver::Fuse { program: "ntfs-3g", needs_device: false },
        ..recipe("fuse", &["ntfs-3g"], MKNTFS, "streams_interface=windows")
    }),
    ExfatFuse => ("exfat-fuse", "exFAT through FUSE", Recipe {
        driver: Driver::Fuse { program: "mount.exfat-fuse", needs_device: true },
        ..recipe("fuse", &["exfatprogs", "exfat-fuse"], MKEXFAT, "noatime")
    }),
    Ext4Casefold => ("ext4-casefold", "ext4, in a casefolded directory", ext4(ByCapacity {
        cases: "mkfs.ext4 -O casefold,^has_journal -N 200000",
        sweep: "mkfs.ext4 -O casefold,large_dir,^has_journal,^metadata_csum -b 1024 -I 128 -N 1500000",
    })),
    Ext4CasefoldStrict => ("ext4-casefold-strict", "casefolded ext4 that takes only UTF-8", ext4(ByCapacity {
        cases: "mkfs.ext4 -O casefold,^has_journal -E encoding_flags=strict -N 200000",
        sweep: "mkfs.ext4 -O casefold,large_dir,^has_journal,^metadata_csum -E encoding_flags=strict \
            -b 1024 -I 128 -N 1500000",
    })),
    F2fsCasefold => ("f2fs-casefold", "f2fs, in a casefolded directory", Recipe {
        finish: Finish::Casefold,
        suite: Suite::TrixieBackports,
        // Without this option each miss searches the whole directory.
        ..recipe("f2fs", &["f2fs-tools"], "mkfs.f2fs -O casefold -C utf8", "lookup_mode=perf")
    }),
    TmpfsCasefold => ("tmpfs-casefold", "tmpfs, in a casefolded directory", Recipe {
        finish: Finish::Casefold,
        suite: Suite::TrixieBackports,
        ..recipe("tmpfs", &[], "", "casefold,nr_inodes=0")
    }),
    Vfat => ("vfat", "FAT32 with long names", Recipe {
        modules: &["nls_cp437", "nls_ascii"],
        ..recipe("vfat", &["dosfstools"], "mkfs.fat -F 32", "utf8")
    }),
    Exfat => ("exfat", "exFAT through the kernel's driver", recipe("exfat", &["exfatprogs"], MKEXFAT, "iocharset=utf8")),
    Ntfs3 => ("ntfs3", "NTFS through ntfs3, ignoring case", Recipe {
        suite: Suite::Trixie,
        modules: &["nls_utf8"],
        ..recipe("ntfs3", &["ntfs-3g"], MKNTFS, "nocase,iocharset=utf8")
    }),
    NtfsLinux => ("ntfs-linux", "NTFS through the ntfs driver of Linux 7, ignoring case", Recipe {
        suite: Suite::TrixieBackports,
        modules: &["nls_utf8"],
        ..recipe("ntfs", &["ntfs-3g"], MKNTFS, "nocase,iocharset=utf8")
    }),
    CifsSamba => ("cifs-samba", "a Samba share, through Linux's SMB client", Recipe {
        driver: Driver::Samba,
        suite: Suite::TrixieBackports,
        modules: &["dns_resolver", "nls_utf8", "gcm", "ccm"],
        // The client falls back to `noserverino` anyway, once a directory is found under two spellings.
        ..recipe("cifs", &["samba"], "", "sec=none,nosharesock,noserverino,mapposix,mfsymlinks,iocharset=utf8")
    }),
    XfsCi => ("xfs-ci", "XFS that ignores ASCII case", Recipe {
        modules: &["crc32c_generic"],
        ..recipe("xfs", &["xfsprogs"], "mkfs.xfs -n version=ci", "")
    }),
    HfsplusLinux => ("hfsplus-linux", "HFS+ through Linux's driver", Recipe {
        modules: &["nls_utf8"],
        ..recipe("hfsplus", &["hfsprogs"], "mkfs.hfsplus", "nls=utf8")
    }),
    ApfsLinuxCi => ("apfs-linux-ci", "case-insensitive APFS through linux-apfs-rw", apfs("mkapfs")),
    ApfsLinuxCs => ("apfs-linux-cs", "case-sensitive APFS through linux-apfs-rw", apfs("mkapfs -s")),
    Zfs(dataset: ZfsDataset) => (
        format!("zfs-{}-{}", dataset.case, dataset.form),
        format!("OpenZFS, casesensitivity={}, normalization={}", dataset.case, dataset.form),
        Recipe { driver: Driver::Zfs(dataset), ..recipe("zfs", &["zfsutils-linux"], "", "") }
    ),
    ApfsCi => ("apfs-ci", "case-insensitive APFS", System::MacOs("APFS")),
    ApfsCs => ("apfs-cs", "case-sensitive APFS", System::MacOs("Case-sensitive APFS")),
    Hfsplus => ("hfsplus", "HFS+", System::MacOs("HFS+")),
    Ntfs => ("ntfs", "NTFS", System::Windows(Ntfs::Plain)),
    Ntfs8dot3 => ("ntfs-8dot3", "NTFS with short names", System::Windows(Ntfs::ShortNames)),
    NtfsCaseSensitive => ("ntfs-case-sensitive", "NTFS, in a case-sensitive directory", System::Windows(Ntfs::CaseSensitive)),
}

/// The usual recipe. An empty `format` is for a filesystem that needs no formatter.
fn recipe(
    filesystem: &'static str,
    packages: &'static [&'static str],
    format: &'static str,
    options: &'static str,
) -> Recipe {
    Recipe {
        driver: Driver::Kernel(filesystem),
        format: (!format.is_empty()).then_some(ByCapacity::same(format)),
        options,
        finish: Finish::Nothing,
        packages,
        suite: Suite::Bookworm,
        modules: &[],
    }
}

/// A lookup of `.` with an ignorable in it is a filesystem error, which must not stop the volume.
fn ext4(format: ByCapacity) -> Recipe {
    Recipe {
        format: Some(format),
        finish: Finish::Ext4Casefold,
        modules: &["crc32c_generic"],
        ..recipe("ext4", &["e2fsprogs"], "", "errors=continue,noinit_itable")
    }
}

fn apfs(format: &'static str) -> Recipe {
    Recipe { modules: &["crc32c_generic"], ..recipe("apfs", &["apfsprogs"], format, "readwrite") }
}
