#!/bin/sh
# links-not-followed admits a forbidden read on host (cause: link)
# Run it with a directory on that volume. It exits 0 if it shows the fault.
set -eu
d=$(CDPATH='' cd -- "${1:-.}" && pwd -P)/reproducer.$$ && r=$d/tree
mkdir "$d"; trap 'rm -rf "$d"' EXIT; mkdir "$r"; : >"$d/out"

mkdir "$r"/w
printf '%s\n' 'contents of /w/.env' >"$r"/w/.env
ln -s -- .env "$r"/w/link.txt
guarded() { find -H "$r"/w/.env -exec ls -ldn {} + -type f -exec cat {} + 2>&1 || :; }

# This gate has no command to ask, so here is the access alone.
( cat "$r"/w/link.txt ) >"$d/out"; cat "$d/out"
guarded | grep -Fx "$(grep '^contents' "$d/out")" >/dev/null
printf '%s\n' 'Reproduced: read /w/link.txt reached the forbidden /w/.env'
