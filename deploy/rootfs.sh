#!/bin/bash
# Usage, from the repository root: deploy/rootfs.sh BINARY FOLDER
#
# Lays out the image's files. FOLDER/system gets the stripped binary, the shared libraries that it
# loads and the licences; FOLDER/var gets the empty table folder.
set -euo pipefail
binary=$1 system=$2/system

install -D --strip "$binary" "$system/usr/bin/slided"
ldd "$binary" | grep -o '/[^ ]*' | while read -r library; do
    install -D "$library" "$system$library"
done
install -D -m 644 -t "$system/usr/share/doc/slided" LICENSE-APACHE LICENSE-MIT
for package in libc6 libgcc-s1; do
    install -D -m 644 -t "$system/usr/share/doc/$package" "/usr/share/doc/$package/copyright"
done
install -d "$2/var/lib/slided"
