# Copy this to .github/workflows/stockbench.yml, and set the repository variable STOCKBENCH_REPOSITORY to
# stockbench's owner/name. Each push to main records a baseline; each pull request is compared with the latest one.
name: stockbench
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  race:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.STOCKBENCH_REPOSITORY }}
          path: stockbench
      - uses: actions/cache/restore@v4
        if: github.event_name == 'pull_request'
        with:
          path: baseline
          key: stockbench-${{ github.event.pull_request.base.sha }}
          restore-keys: stockbench-
      - name: Race
        run: |
          against=()
          if [ -f baseline/result.json ]; then against=(--baseline=baseline/result.json); fi
          status=0
          stockbench/scripts/stockbench run --scenario=ci "${against[@]}" --output=result --report \
            --format=markdown >>"$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" = 4 ]; then
            echo "::warning::stockbench could not judge this run; the job summary says why"
          else
            exit "$status"
          fi
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: stockbench-report
          path: result
      - if: github.event_name == 'push'
        run: mkdir baseline && cp result/result.json baseline/
      - uses: actions/cache/save@v4
        if: github.event_name == 'push'
        with:
          path: baseline
          key: stockbench-${{ github.sha }}
