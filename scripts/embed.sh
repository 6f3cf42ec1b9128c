#!/bin/sh
# Prints a C file that defines `assets` (base/assets.h) with the files named. A file in the folder
# given first goes by its path from there.
set -eu

built=$1
shift
echo '#include "base/assets.h"'
n=0
for file in "$@"; do
    printf '__asm__(".pushsection .rodata\\ntext_%d: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' \
        "$n" "$file"
    echo "extern const char text_${n}[] __attribute__((visibility(\"hidden\")));"
    n=$((n + 1))
done

echo 'const Asset assets[] = {'
n=0
for file in "$@"; do
    echo "{\"${file#"$built"/}\", text_$n},"
    n=$((n + 1))
done
echo '{0, 0}};'
