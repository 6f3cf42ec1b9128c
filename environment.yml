# All that runsilo needs to be built and run, for those without root. docs/guides/install.md has the steps.
name: runsilo
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - expat
  - gnuplot
  - libarchive
  - liblzf
  - libmicrohttpd
  - libpq
  - libsqlite
  - libutf8proc
  - lz4-c
  - make
  - msgpack-c
  - nodejs
  - openssl
  - pcre2
  - pkg-config
  - postgresql
  - snappy
  - tzdata
  - xxhash
  - yajl
  - yaml
  - zlib
  - zstd
