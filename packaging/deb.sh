#!/bin/sh
# deb.sh ROOT VERSION: packs a tree that `make install` has filled, into the folder above it.
set -eu

cd "$1"
version=$2
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The runsilo authors} <${DEBEMAIL:-$(id -un)@localhost}>"

strip --strip-unneeded usr/bin/runsilo
gzip -9n usr/share/man/man1/runsilo.1
mv usr/share/doc/runsilo/LICENSE usr/share/doc/runsilo/copyright
mv usr/share/zsh/site-functions usr/share/zsh/vendor-completions

# dpkg-shlibdeps wants to be in a source package.
mkdir debian DEBIAN
touch debian/control
libraries=$(dpkg-shlibdeps -O usr/bin/runsilo 2>/dev/null)
rm -r debian

cat > DEBIAN/control <<END
Package: runsilo
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk usr | cut -f1)
Depends: ${libraries#shlibs:Depends=}, tzdata
Recommends: postgresql (>= 14), openssl
Suggests: gnuplot-nox
Section: science
Priority: optional
Description: SQL warehouse for the logs of workflows and distributed runs
 It loads the logs of TaskVine, Pegasus, DAGMan, Spark, Kepler and traced HPC
 codes into PostgreSQL, and says why a run was slow and what changed since the
 last one, in the terminal or in the browser.
END
chmod -R go=rX .
dpkg-deb --root-owner-group --build . "../runsilo_${version}_$architecture.deb"
