name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    name: All tests, on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let Chromium's sandbox start
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  package:
    name: Package for ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: macOS
            runner: macos-15
            command: release/mac-arm64/Whetstone.app/Contents/Resources/bin/whetstone
          - system: Windows
            runner: windows-2025
            command: release/win-unpacked/resources/bin/whetstone.cmd
          - system: Linux
            runner: ubuntu-24.04
            command: release/linux-unpacked/resources/bin/whetstone
    env:
      WHETSTONE: ${{ matrix.command }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - name: Package and check
        run: npm run package
        env:
          CSC_LINK: ${{ matrix.system == 'macOS' && github.event_name != 'pull_request' && secrets.MAC_CERTIFICATE || '' }}
          CSC_KEY_PASSWORD: ${{ matrix.system == 'macOS' && secrets.MAC_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          WIN_CSC_LINK: ${{ github.event_name != 'pull_request' && secrets.WINDOWS_CERTIFICATE || '' }}
          WIN_CSC_KEY_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
      - uses: actions/upload-artifact@v4
        with:
          name: Whetstone-${{ matrix.system }}
          path: release/Whetstone-*
          compression-level: 0
          if-no-files-found: error
      - name: Verify the signature
        if: matrix.system == 'macOS'
        run: codesign --verify --deep --strict --verbose release/mac-arm64/Whetstone.app
      - name: Run the packaged doctor on the CPU
        run: '"$WHETSTONE" doctor --device cpu'
      - name: Run the packaged doctor on Metal
        if: matrix.system == 'macOS'
        run: '"$WHETSTONE" doctor'
      # The command line's tests, which signal process groups, run in the job above.
      - name: Test the engine and the packaging on this system
        if: ${{ !cancelled() && matrix.system != 'Linux' }}
        run: |
          npm test -- test/native
          npx vitest run --config test/package/vitest.config.ts check command-link
