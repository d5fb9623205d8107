# A tag such as v0.2.0 runs every test that needs no corpus, and publishes the wheels as a GitHub release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  wheel:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx run maturin build --release --out dist
      - name: Try the wheel outside the checkout
        run: |
          pipx install dist/*.whl
          cd "$RUNNER_TEMP"
          test "$(opgen --version)" = "opgen ${GITHUB_REF_NAME#v}"
          opgen new demo
          opgen generate demo/specs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*.whl

  publish:
    needs: [test, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.whl --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
