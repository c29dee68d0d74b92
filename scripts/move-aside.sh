#!/bin/sh
# Renames a folder after the time of its last change, so that a new run can take its place.
set -eu

[ -d "$1" ] || exit 0
aside="$(dirname "$1")/$(date -r "$1" +%Y%m%d-%H%M%S)"
while [ -e "$aside" ]; do aside="$aside+"; done
mv "$1" "$aside"
echo "Moved $1 to $aside" >&2
