name: respell
description: Test a deny list, a permission gate or a sandbox against real filesystems

inputs:
  gate-cmd:
    description: Your gate, as a command that speaks the gate protocol
  gate:
    description: Instead of gate-cmd, a built-in gate or an adapter, such as deno
  server-cmd:
    description: Instead, an HTTP file server, with {root} and {port}
  extract-cmd:
    description: Instead, an extractor, with {archive} and {root}
  archive:
    description: What the extractor is given, tar or zip
  read-cmd:
    description: Instead, a tool that prints the file at {path}
  write-cmd:
    description: Instead, a tool that writes its input to {path}
  check-cmd:
    description: Instead, a hook that is given {access} and {path}, and exits 0 to admit
  waive:
    description: Causes that do not fail the job, such as link-out, one a line
  sandbox-cmd:
    description: Your sandbox, which is run as COMMAND GRANT.json -- PROGRAM ARGS...
  deny:
    description: The names and patterns that your own policy denies, one a line
  volumes:
    description: >-
      The ids or globs of the volumes that must run live, one a line. If it is empty, Linux takes host,
      ext4-casefold and vfat, and other systems take all that they can mount.
  baseline:
    description: A file of known findings, written by respell run --write-baseline
  cases:
    description: How many cases to generate for each volume. A gate gets 2500, and a program as many as it needs.
  timeout:
    description: The seconds that your gate or sandbox has for each answer
  out:
    description: Where the record and the findings are written
    default: respell-out

runs:
  using: composite
  steps:
    - id: plan
      name: Choose the volumes and the cache
      shell: bash
      env:
        VOLUMES: ${{ inputs.volumes }}
      run: |
        if [ -z "$VOLUMES" ] && [ "$RUNNER_OS" = Linux ]; then VOLUMES='host ext4-casefold vfat'; fi
        volumes=$(tr -s '[:space:]' ' ' <<<"$VOLUMES")
        # hashFiles sees only the workspace, and an action is unpacked outside it.
        sources=$(cd "$GITHUB_ACTION_PATH" && find . \( -name .git -o -name target \) -prune -o -type f -print |
          LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        {
          echo "volumes=$volumes"
          echo "key=respell-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$sources-$(git hash-object --stdin <<<"$volumes")"
        } >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/respell
        key: ${{ steps.plan.outputs.key }}

    - name: Build respell and fetch what the volumes need
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        VOLUMES: ${{ steps.plan.outputs.volumes }}
        RESPELL_CACHE: ${{ runner.temp }}/respell/cache
      run: |
        cd "$GITHUB_ACTION_PATH"
        rust=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$rust" --profile minimal --no-self-update
        cargo "+$rust" install --locked --path harness --root "$RUNNER_TEMP/respell" \
          --target-dir "$RUNNER_TEMP/respell-build"
        read -ra volumes <<<"$VOLUMES"
        if [ "$RUNNER_OS" = Linux ]; then
          # Debian's keyring comes out of Ubuntu's archive, of which a runner's lists may be stale.
          sudo -n apt-get update --quiet || echo "::warning::apt's lists could not be brought up to date"
          "$RUNNER_TEMP/respell/bin/respell" setup "${volumes[@]}"
        fi

    # Saved now, since a job that fails on a finding would save nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/respell
        key: ${{ steps.plan.outputs.key }}

    - name: Allow KVM, and user namespaces for a launcher
      if: runner.os == 'Linux'
      shell: bash
      env:
        SANDBOX_CMD: ${{ inputs.sandbox-cmd }}
      run: |
        if [ -e /dev/kvm ] && [ ! -w /dev/kvm ]; then
          sudo -n chmod a+rw /dev/kvm || echo '::warning::/dev/kvm is closed, so guests are emulated, and slow'
        fi
        restriction=kernel.apparmor_restrict_unprivileged_userns
        if [ -n "$SANDBOX_CMD" ] && [ "$(sysctl -n "$restriction" 2>/dev/null)" = 1 ]; then
          sudo -n sysctl -w "$restriction=0" || echo "::warning::$restriction is set, so bubblewrap cannot run"
        fi

    - name: Run respell
      shell: bash
      env:
        GATE_CMD: ${{ inputs.gate-cmd }}
        GATE: ${{ inputs.gate }}
        SERVER_CMD: ${{ inputs.server-cmd }}
        EXTRACT_CMD: ${{ inputs.extract-cmd }}
        ARCHIVE: ${{ inputs.archive }}
        READ_CMD: ${{ inputs.read-cmd }}
        WRITE_CMD: ${{ inputs.write-cmd }}
        CHECK_CMD: ${{ inputs.check-cmd }}
        WAIVE: ${{ inputs.waive }}
        SANDBOX_CMD: ${{ inputs.sandbox-cmd }}
        DENY: ${{ inputs.deny }}
        VOLUMES: ${{ steps.plan.outputs.volumes }}
        BASELINE: ${{ inputs.baseline }}
        CASES: ${{ inputs.cases }}
        TIMEOUT: ${{ inputs.timeout }}
        OUT: ${{ inputs.out }}
        RESPELL_CACHE: ${{ runner.temp }}/respell/cache
      run: |
        program=$SERVER_CMD$EXTRACT_CMD$READ_CMD$WRITE_CMD$CHECK_CMD
        if [ -z "$program" ]; then CASES=${CASES:-2500}; fi
        if [ -z "$GATE_CMD$GATE$SANDBOX_CMD$program" ]; then
          echo '::error::Nothing of yours would be tested: give gate, or one of the inputs that end in -cmd'
          exit 2
        fi
        args=(run --no-sandbox)
        add() { if [ -n "$2" ]; then args+=("--$1=$2"); fi; }
        add gate-cmd "$GATE_CMD"
        add gate "$GATE"
        add sandbox-cmd "$SANDBOX_CMD"
        add server-cmd "$SERVER_CMD"
        add extract-cmd "$EXTRACT_CMD"
        add archive "$ARCHIVE"
        add read-cmd "$READ_CMD"
        add write-cmd "$WRITE_CMD"
        add check-cmd "$CHECK_CMD"
        while IFS= read -r cause; do add waive "${cause%$'\r'}"; done <<<"$WAIVE"
        add baseline "$BASELINE"
        add cases "$CASES"
        add timeout "$TIMEOUT"
        add out "$OUT"
        while IFS= read -r name; do add deny "${name%$'\r'}"; done <<<"$DENY"
        while IFS= read -r id; do add volume "$id"; done < <(tr ' ' '\n' <<<"$VOLUMES")
        # On Windows, RUNNER_TEMP has a colon. The shell's own form of it has none.
        bin=$(cd "$RUNNER_TEMP/respell/bin" && pwd)
        PATH="$bin:$PATH" "$bin/respell" "${args[@]}"
