#!/busybox sh
# The guest's first process. It runs twice: in the initramfs, and then on the real root,
# because bubblewrap cannot pivot away from an initramfs.
set -e

load_modules() {
    for module in "$1"/*.ko; do [ ! -e "$module" ] || /.respell/busybox insmod "$module"; done
}

prepare_root() {
    /busybox mkdir -p /.respell /proc /bin /host /changes /root
    /busybox mount -t proc proc /proc
    /busybox --install -s /bin
    export PATH=/bin
    ln -s /busybox /.respell/busybox
    . /job
    load_modules /modules

    # Programs may write wherever they are used to. The host's files stay as they are.
    ninep=trans=virtio,version=9p2000.L,msize=512000
    mount -t 9p -o "$ninep,ro,cache=loose" host /host
    mount -t tmpfs changes /changes
    mkdir /changes/upper /changes/work
    mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work root /root
    # In a sandbox root has no capabilities, and the host user's private directories are not its own.
    open_directories

    mkdir -p /root/respell-tmp /root/.respell/control
    mount -t tmpfs -o size=16g,nr_inodes=0 scratch /root/respell-tmp
    mount -t proc proc /root/proc
    mount -t sysfs sysfs /root/sys
    # A user may keep files in /dev/shm, which the guest's own /dev would hide.
    mkdir -p /shm /root/dev/shm
    mount -o bind /root/dev/shm /shm
    mount -t devtmpfs devtmpfs /root/dev
    mkdir -p /root/dev/pts /root/dev/shm
    mount -t devpts devpts /root/dev/pts
    mount -o move /shm /root/dev/shm
    ln -s /proc/self/fd /root/dev/fd
    ln -s fd/0 /root/dev/stdin
    ln -s fd/1 /root/dev/stdout
    ln -s fd/2 /root/dev/stderr
    mkdir -p "/root$exchange"
    mount -t 9p -o "$ninep" exchange "/root$exchange"
    mount -t 9p -o "$ninep" control /root/.respell/control
    mkswap /root/dev/vda >/dev/null
    swapon /root/dev/vda
    ip link set lo up

    cp /busybox /init /job /root/.respell
    exec switch_root /root /.respell/busybox sh /.respell/init on-real-root
}

# Each job has a numbered directory, which the host moves into place. The host also ends the guest.
run_jobs() {
    number=0
    while :; do
        control=/.respell/control/$number
        until [ -e $control ]; do /.respell/busybox usleep 20000; done
        load_modules $control
        status=0
        (. $control/job) </dev/null >$control/stdout 2>$control/stderr || status=$?
        echo $status >$control/status
        number=$((number + 1))
    done
}

if [ "$1" = on-real-root ]; then run_jobs; else prepare_root; fi
