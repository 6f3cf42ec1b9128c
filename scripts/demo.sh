#!/bin/sh
# Loads examples/ and shows what can be asked of them.
set -eu

runsilo=$1
export PAGER=

show() {
    printf '\n$ %s' "$runsilo"
    for word in "$@"; do
        case $word in
        *[\ *]*) printf ' "%s"' "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    echo
    "$runsilo" "$@"
}

show load examples
show explain mapreduce
show compare 'workers4-*' 'workers8-*'
show report scaling --run 'workers*'
show report worker_lifetime --run eviction
show report dagman_delay --run diamond-scripts
show sql "select r.name, a.outcome, a.reason, count(*)
    from run r join attempt a using (run_id)
    where a.outcome <> 'succeeded' group by 1, 2, 3 order by 1, 2"

cat <<EOF

Next, the dashboards: open the address below. In another terminal, or after Ctrl-C:
  $runsilo load PATH     your own runs, such as a vine-run-info folder
  $runsilo report        the list of reports
  $runsilo db stop       stops the embedded database, which is still running

EOF
