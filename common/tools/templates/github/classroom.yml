# Grades each push against the tests in the teacher's copy of the course.
name: Autograding Tests

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: grade-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run-autograding-tests:
    if: ${{ !github.event.repository.is_template }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      HOSTSIDE_CUDA: '13.0'
      EXERCISES: '@EXERCISES@'
    steps:
      - name: Check out the answers
        uses: actions/checkout@v7
        with:
          path: submission
          persist-credentials: false
      - name: Check out the course
        uses: actions/checkout@v7
        with:
          repository: '@REPOSITORY@'
          ref: '@REF@'
          path: hostside
          persist-credentials: false
      - uses: actions/cache/restore@v6
        id: toolchain
        with:
          path: ~/.cache/hostside
          key: toolchain-${{ hashFiles('hostside/common/build/toolchain/pins/*') }}
      - name: Set up
        run: hostside/course list --yes
      # Saved now, since a job that ends with a failed exercise would save nothing.
      - uses: actions/cache/save@v6
        if: steps.toolchain.outputs.cache-hit != 'true'
        with:
          path: ~/.cache/hostside
          key: ${{ steps.toolchain.outputs.cache-primary-key }}
      - name: Grade
        shell: bash
        run: |
          status=0
          hostside/course grade "$EXERCISES" --from submission --seed '@SEED@' --confined \
            --junit reports/junit.xml --gradescope reports/results.json | tee verdicts || status=$?
          # Indented, so that Markdown shows it as plain text.
          sed 's/^/    /' verdicts >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
