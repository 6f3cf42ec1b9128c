#!/bin/sh
# Prints a hash of the files named, and when they last changed, in seconds since 1970. Of two builds,
# that tells which is the newer. A checkout gives its files the time of the checkout, so in one that
# has no changes to them, the time is that of the last commit that had.
set -eu

changed=$(git status --porcelain -- "$@" 2>/dev/null || true)
seconds=$([ -n "$changed" ] || git log -1 --format=%ct -- "$@" 2>/dev/null || true)
echo "$(cat "$@" | sha256sum | cut -c1-16) ${seconds:-$(stat -c %Y "$@" | sort -n | tail -1)}"
