#!/usr/bin/env bash
# Makes every icon from resources/packaging/icon.svg. Needs librsvg's rsvg-convert.
set -euo pipefail
cd "$(dirname "$0")/.."
assets=resources/packaging
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Only macOS wants the margin and the shadow in it.
sed 's/viewBox="[^"]*"/viewBox="100 100 824 824"/; /id="shadow"/d; /<!--/d' $assets/icon.svg >renderer/public/icon.svg
rsvg-convert --width 256 renderer/public/icon.svg --output resources/icon.png
rsvg-convert --width 1024 renderer/public/icon.svg --output "$scratch/windows.png"
rsvg-convert --width 1024 $assets/icon.svg --output "$scratch/mac.png"
npx --yes png2icons@2.0.1 "$scratch/windows.png" $assets/icon -icowe -bc
npx --yes png2icons@2.0.1 "$scratch/mac.png" $assets/icon -icns -bc
