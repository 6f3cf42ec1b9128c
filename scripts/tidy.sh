#!/bin/sh
# Runs clang-tidy on one C file, and exits with its status. Usage: tidy.sh FILE FLAG...
#
# It is slow, so a file that has passed is noted in the user's cache, under a hash of all that the
# verdict depends on: the program, its rules, the flags, and the text of the file and its headers.
set -eu

file=$1
shift
passed=${XDG_CACHE_HOME:-$HOME/.cache}/runsilo/clang-tidy

rule=$(${CC:-cc} -M -MT '' "$@" "$file")
hash=$({
    clang-tidy --version | head -n 1
    echo "$file $* $ANALYSER_STATES"
    echo "$rule" | tr -d '\\:' | xargs cat "$0" .clang-tidy
} | sha256sum | cut -d ' ' -f 1)

if [ ! -e "$passed/$hash" ]; then
    clang-tidy --quiet "$file" -- "$@" -fno-caret-diagnostics \
        -Xclang -analyzer-config -Xclang "max-nodes=$ANALYSER_STATES"
    { mkdir -p "$passed" && touch "$passed/$hash"; } 2>/dev/null || true
fi
