#!/bin/sh
# What runsilo needs from the machine, and how to get it.
#
#   deps.sh check GROUP...     fails, and says what to install, if something is missing
#   deps.sh install GROUP...   installs it from Debian where that is possible, and says so
#   deps.sh try GROUP...       the same, for what runsilo can do without
#   deps.sh bpls FOLDER        installs ADIOS2 there for the tests, if micromamba is at hand
#   deps.sh conda FOLDER SPEC  installs a package of conda-forge there, unless it has been
#   deps.sh python             prints a Python that has the test suite's modules
set -eu

# GROUP, how to test for it, its name there, Debian's package, conda-forge's package
NEEDS='
build compiler cc          build-essential    c-compiler
build program  pkg-config  pkg-config         pkg-config
build library  libpq       libpq-dev          libpq
build library  libarchive  libarchive-dev     libarchive
build library  libpcre2-8  libpcre2-dev       pcre2
build library  yaml-0.1    libyaml-dev        yaml
build library  libxxhash   libxxhash-dev      xxhash
build library  libmicrohttpd libmicrohttpd-dev libmicrohttpd
build library  zlib        zlib1g-dev         zlib
build library  libzstd     libzstd-dev        zstd
build header   yajl/yajl_parse.h libyajl-dev  yajl
build library  expat       libexpat1-dev      expat
build library  liblzf      liblzf-dev         liblzf
build library  libutf8proc libutf8proc-dev    libutf8proc
build library  sqlite3     libsqlite3-dev     libsqlite
build header   msgpack.h   libmsgpack-dev     msgpack-c
codec header   lz4.h       liblz4-dev         lz4-c
codec header   snappy-c.h  libsnappy-dev      snappy
otf2  header   otf2/otf2.h libotf2-trace-dev  -
page  program  npm         npm                nodejs
run   server   initdb      postgresql         postgresql
run   program  openssl     openssl            openssl
plot  program  gnuplot     gnuplot-nox        gnuplot
recipe module  pandas      python3-pandas     pandas
recipe module  sqlalchemy  python3-sqlalchemy sqlalchemy
recipe module  jsonschema  python3-jsonschema jsonschema
recipe rpackage RPostgreSQL r-cran-rpostgresql r-rpostgresql
test  header   CUnit/Basic.h libcunit1-dev    cunit
test  program  zstd        zstd               -
test  zones    UTC         tzdata             tzdata
test  module   pytest      python3-pytest     pytest
test  module   xdist       python3-pytest-xdist pytest-xdist
test  module   psycopg2    python3-psycopg2   psycopg2
test  module   yaml        python3-yaml       pyyaml
pooler program pgbouncer   pgbouncer          -
shell program  zsh         zsh                -
shell program  man         man-db             -
browser program chromium-headless-shell chromium-headless-shell -
browser program lighttpd   lighttpd           -
browser program pdftotext  poppler-utils      poppler
fuzz  program  clang       clang              clang
fuzz  fuzzer   libFuzzer   libclang-rt-dev    compiler-rt
lint  program  clang-format clang-format      clang-format
lint  program  clang-tidy  clang-tidy         clang-tools
lint  program  sqlfluff    sqlfluff           sqlfluff
lint  program  shellcheck  shellcheck         shellcheck
lint  program  flake8      flake8             flake8
lint  program  black       black              black
lint  program  mypy        mypy               mypy
'

# Debian's modules are for its own Python, which may not be the first on PATH.
find_python() {
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import pytest, xdist, psycopg2, yaml' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    if [ -x /usr/bin/python3 ]; then echo /usr/bin/python3; else echo python3; fi
}

has_server() {
    for folder in "${RUNSILO_PG_BIN:-}" /usr/lib/postgresql/*/bin /usr/pgsql-*/bin; do
        [ -x "$folder/initdb" ] && return
    done
    command -v initdb
}

has() {
    # CC and CPPFLAGS are lists of words.
    # shellcheck disable=SC2086
    case $1 in
    compiler) echo '#include <stdio.h>' | ${CC:-cc} -E - ;;
    header) echo "#include <$2>" | ${CC:-cc} ${CPPFLAGS:-} -E - ;;
    program) PATH=$PATH:/usr/sbin command -v "$2" ;;
    library) "${PKG_CONFIG:-pkg-config}" --exists "$2" ;;
    module) "$(find_python)" -c "import $2" ;;
    fuzzer) ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*.a || ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer*.a ;;
    rpackage) Rscript -e "library($2)" ;;
    server) has_server ;;
    zones) [ -f "${TZDIR:-/usr/share/zoneinfo}/$2" ] || [ -f "${CONDA_PREFIX:-}/share/zoneinfo/$2" ] ;;
    esac >/dev/null 2>&1
}

missing_packages() {
    echo "$NEEDS" | while read -r group how name debian _; do
        case " $* " in
        *" $group "*) [ -z "$group" ] || has "$how" "$name" || printf '%s ' "$debian" ;;
        esac
    done
}

# One environment serves for the demo and the tests alike.
advise() {
    conda=$(echo "$NEEDS" | awk -v asked=" $* " '$1 != "" && $5 != "-" && ($1 !~ /lint|recipe|fuzz/ || index(asked, " " $1 " ")) { printf " %s", $5 }')
    cat >&2 <<EOF
With root on Debian or Ubuntu:
    apt-get install $missing
Without root, this one command gets everything from conda-forge (conda and mamba work too):
    micromamba create -n runsilo -c conda-forge make$conda
Then run make again, after: micromamba activate runsilo
EOF
}

# Prints how to run a command as root, or fails if there is no way.
way_to_root() {
    if [ "$(id -u)" -eq 0 ]; then
        echo env
    elif sudo -n true 2>/dev/null; then
        echo sudo
    elif [ -t 0 ] && command -v sudo >/dev/null && id -nG | grep -Eqw 'sudo|wheel|admin'; then
        echo sudo
    else
        return 1
    fi
}

install_packages() {
    command -v apt-get >/dev/null && as_root=$(way_to_root) || return 1
    echo "Installing missing packages with apt-get: $missing" >&2
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086
    $as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

install_from_conda() {
    [ -d "$1/bin" ] && return
    has program micromamba || return
    echo "Installing $2 from conda-forge in $1" >&2
    micromamba create -q -y -p "$(realpath -m "$1")" -c conda-forge "$2" >/dev/null
}

action=${1:?usage: deps.sh check|install|try GROUP... or deps.sh python}
shift
if [ "$action" = python ]; then
    find_python
    exit
fi
if [ "$action" = bpls ]; then
    has program bpls || install_from_conda "$1" 'adios2=*=nompi*' || true
    exit
fi
if [ "$action" = conda ]; then
    install_from_conda "$1" "$2"
    exit
fi

missing=$(missing_packages "$@")
if [ -n "$missing" ] && [ "$action" != check ] && install_packages; then
    missing=$(missing_packages "$@")
fi
if [ -n "$missing" ] && [ "$action" = try ]; then
    echo "Going on without these, which cannot be installed here: $missing" >&2
elif [ -n "$missing" ]; then
    echo "runsilo needs packages that are missing here: $missing" >&2
    [ "$action" = install ] || echo "\`make demo\` installs them where it can." >&2
    advise "$@"
    exit 1
fi
