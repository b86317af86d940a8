name: spx
description: Audit a pull request's claims and run the recorded tests, with a job summary and annotations.
branding:
  icon: check-circle
  color: green

inputs:
  mode:
    description: all (audit a pull request, then check), audit, check, or merge (join the shards of this run).
    default: all
  shard:
    description: I/N. Checks that share of the recorded files, and uploads the result for a merge job.
    default: ''
  base:
    description: What the audit compares with. By default, the base branch of the pull request.
    default: ''
  accept:
    description: true passes removed or reworded entries, dropped tests or cases, and loosened config.
    default: 'false'
  new-only:
    description: true runs only the checks of the features that the branch passed or changed.
    default: 'false'
  cache:
    description: true lets a pull request reuse the passes of the default branch whose inputs are unchanged.
    default: 'true'
  working-directory:
    description: The project's root.
    default: .
  name:
    description: Keeps the caches and artifacts of several projects or platforms apart.
    default: spx
  spx:
    description: The program to run. By default, the action's own build, else the project's, else the one on PATH.
    default: ''

runs:
  using: composite
  steps:
    # Inputs and event data reach the scripts as environment variables, so that none is ever read as shell.
    - id: plan
      name: Plan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MODE: ${{ inputs.mode }}
        SHARD: ${{ inputs.shard }}
        BASE: ${{ inputs.base }}
        SWITCHES: ${{ inputs.accept }} ${{ inputs.new-only }} ${{ inputs.cache }}
        CACHE: ${{ inputs.cache }}
        NAME: ${{ inputs.name }}
        SPX: ${{ inputs.spx }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        refuse() { echo "::error title=spx::$1"; exit 2; }
        [[ $MODE =~ ^(all|audit|check|merge)$ ]] || refuse 'mode must be all, audit, check or merge.'
        [[ $SWITCHES =~ ^((true|false)\ ?){3}$ ]] || refuse 'accept, new-only and cache must be true or false.'
        [[ $NAME =~ ^[[:alnum:]_.-]+$ ]] || refuse 'name may hold letters, digits, dots, dashes and underscores.'
        [[ -z $SHARD || ($MODE == check && $SHARD =~ ^[0-9]+/[0-9]+$) ]] || refuse 'shard takes I/N, and needs mode: check.'
        [[ $GITHUB_EVENT_NAME != pull_request_target ]] ||
          refuse 'pull_request_target runs with the rights and the cache of the base branch. Use pull_request.'

        is_pull=false
        [[ $GITHUB_EVENT_NAME != pull_request ]] || is_pull=true
        if [[ $MODE != all && $MODE != audit ]]; then BASE=
        elif [[ -z $BASE && $is_pull == true ]]; then BASE=refs/remotes/origin/$GITHUB_BASE_REF
        elif [[ -z $BASE && $MODE == audit ]]; then refuse 'Outside a pull request, an audit needs the input base.'
        elif [[ -z $BASE ]]; then echo 'No audit: this is no pull request, and the input base is not set.'
        fi
        [[ $BASE$SPX != *$'\n'* ]] || refuse 'base and spx must each be one line.'

        # Local state that came with the checkout, or from an earlier job on this machine, is not evidence.
        [[ -n $SPX || ! -x $GITHUB_ACTION_PATH/dist/spx.cjs ]] || SPX=$GITHUB_ACTION_PATH/dist/spx.cjs
        folder=$(pwd -P)
        top=$(git rev-parse --show-toplevel 2>/dev/null) || top=$folder
        while [[ $folder/ == "$top"/* ]]; do
          rm -rf "$folder/.spx"
          [[ -n $SPX || ! -x $folder/node_modules/.bin/spx-ledger ]] || SPX=$folder/node_modules/.bin/spx-ledger
          folder=${folder%/*}
        done
        SPX=$(command -v "${SPX:-spx-ledger}") || refuse 'spx was not found. Install spx-ledger in an earlier step.'

        # The cache flows one way. Only a push to the default branch writes it, and only a pull request reads it.
        cache=none
        if [[ $CACHE == true && $MODE != audit ]]; then
          if [[ $is_pull == true && $MODE != merge ]]; then cache='read'
          elif [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; then cache='write'
          fi
        fi

        results=$RUNNER_TEMP/spx-$NAME
        rm -rf "$results"
        mkdir -p "$results"
        {
          echo "spx=$SPX"
          echo "base=$BASE"
          echo "check=$([[ $MODE == all || $MODE == check ]] && echo true)"
          echo "shard=${SHARD%/*}"
          echo "results=$results"
          echo "cache=$cache"
          echo "cache-path=$PWD/.spx/cache"
          echo "cache-key=spx/$NAME/$RUNNER_OS/$RUNNER_ARCH/"
        } >>"$GITHUB_OUTPUT"

    # It comes before the check, because a test could rewrite the files that it judges.
    - name: Audit
      if: steps.plan.outputs.base != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPX: ${{ steps.plan.outputs.spx }}
        BASE: ${{ steps.plan.outputs.base }}
        ACCEPT: ${{ inputs.accept }}
        NEW_ONLY: ${{ inputs.new-only }}
      run: |
        flags=(--base="$BASE" --format github --summary "$GITHUB_STEP_SUMMARY")
        [[ $ACCEPT != true ]] || flags+=(--accept)
        [[ $NEW_ONLY != true ]] || flags+=(--new-only)
        "$SPX" audit "${flags[@]}"

    - name: Restore the passes of the default branch
      if: ${{ !cancelled() && steps.plan.outputs.cache == 'read' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.cache-path }}
        key: ${{ steps.plan.outputs.cache-key }}${{ github.event.pull_request.base.sha }}
        restore-keys: ${{ steps.plan.outputs.cache-key }}

    - name: Check
      if: ${{ !cancelled() && steps.plan.outputs.check == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPX: ${{ steps.plan.outputs.spx }}
        SHARD: ${{ inputs.shard }}
        CACHE: ${{ steps.plan.outputs.cache }}
        RESULTS: ${{ steps.plan.outputs.results }}
      run: |
        share=${SHARD:-1/1}
        result=$RESULTS/shard-${share%/*}.json
        flags=(--shard "$share" --json)
        [[ $CACHE != read ]] || flags+=(--changed)
        status=0
        "$SPX" check "${flags[@]}" >"$result" || status=$?
        ((status <= 1)) || exit "$status"

        "$SPX" annotate "$result"
        if [[ -z $SHARD ]]; then
          "$SPX" report --merge "$result" --format md >>"$GITHUB_STEP_SUMMARY" || status=$?
        elif [[ $CACHE == write && -d .spx/cache ]]; then
          cp -R .spx/cache "$RESULTS/cache"
        fi
        exit "$status"

    - name: Upload the shard's result
      if: ${{ !cancelled() && steps.plan.outputs.shard != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-shard-${{ steps.plan.outputs.shard }}
        path: ${{ steps.plan.outputs.results }}
        overwrite: true
        retention-days: 7

    - name: Download the shards' results
      if: inputs.mode == 'merge'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.plan.outputs.results }}
        merge-multiple: true

    - name: Merge
      if: inputs.mode == 'merge'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPX: ${{ steps.plan.outputs.spx }}
        RESULTS: ${{ steps.plan.outputs.results }}
      run: |
        shopt -s nullglob
        shards=("$RESULTS"/shard-*.json)
        if ((${#shards[@]} == 0)); then
          echo '::error title=spx::No shard uploaded a result.'
          exit 2
        fi
        # The log quotes what tests printed, and the runner would obey a command in it.
        token=spx-$RANDOM$RANDOM$RANDOM$RANDOM
        echo "::stop-commands::$token"
        status=0
        "$SPX" report --merge "${shards[@]}" --out "$RESULTS/summary.md" 2>&1 || status=$?
        echo "::$token::"
        ((status > 1)) || cat "$RESULTS/summary.md" >>"$GITHUB_STEP_SUMMARY"
        if [[ -d $RESULTS/cache ]]; then
          mkdir -p .spx
          cp -R "$RESULTS/cache" .spx/
        fi
        exit "$status"

    - name: Save the passes of the default branch
      if: steps.plan.outputs.cache == 'write' && inputs.shard == ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.cache-path }}
        key: ${{ steps.plan.outputs.cache-key }}${{ github.sha }}
