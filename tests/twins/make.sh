#!/bin/sh
# Makes one run of a case: make.sh PYTHON CASE SIDE FOLDER
# The engines call outside hosts by default, so the run has no network but loopback.
set -eu

case $2 in
spark_*) program=spark.py ;;
*) program=vine.py ;;
esac
PATH=$(dirname "$1"):$PATH exec unshare --net --uts \
    sh -c 'ip link set lo up; hostname localhost; exec timeout 90 "$@"' sh \
    "$1" "$(dirname "$0")/$program" "$2" "$3" "$4"
