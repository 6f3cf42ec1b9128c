#!/bin/sh
# The classic DAGMan delay procedure: parse, load, query.
#
#   delays.sh SUBMIT_DIR WORK_DIR [NAME]
#
# SUBMIT_DIR holds a PIDnn folder for each partition. It needs nl_parser, nl_loader and nl_dbquery
# on PATH (make install-compat). `runsilo load SUBMIT_DIR` and `runsilo report dagman_delay` give
# the same rows in two commands.
set -eu

submit_dir=$1
work_dir=$2
name=${3:-delays}
mkdir -p "$work_dir"

for folder in "$submit_dir"/PID*/; do
    partition=$(basename "$folder")
    for record in "$folder"*.out.[0-9]*; do
        [ -e "$record" ] || continue
        job=$(basename "$record")
        nl_parser -m kickstart -p one_event=true "$record" -p "comp.id=${job%.out.*}" \
            -p "p.id=$partition"
    done
    nl_parser -m jobstate "$folder/jobstate.log" -p "p.id=$partition"
    nl_parser -m condor_dag "$folder"*.dag -p "p.id=$partition"
done > "$work_dir/all.bp"

nl_loader -p "db=$name" --no-unique --drop --restore="$work_dir/state" -i "$work_dir/all.bp" >&2
nl_dbquery -d "$name" -c "$(dirname "$0")/dagman_queries.conf" -q1
