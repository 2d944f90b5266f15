#!/bin/sh
# bundle.sh ARCH: packs build/gpu/ with the libraries that Criterion needs.
# The host supplies the driver, glibc, and for `casebook` the toolkit's cuBLASLt.
set -eu
name=casebook-$1
folder=build/$name

rm -rf "$folder"
mkdir -p "$folder/lib"
find build/gpu -maxdepth 1 -type f -exec cp {} "$folder" \;
ldd build/gpu/tests | awk '$2 == "=>" { print $1, $3 }' |
    grep -Ev '^(libc|libm|libdl|librt|libpthread|libresolv|libanl|libstdc\+\+|libgcc_s)\.so' |
    while read -r library file; do cp -L "$file" "$folder/lib/$library"; done
tar -C build -czf "$folder.tar.gz" "$name"
echo "wrote $folder.tar.gz; unpack it on the host, and run ./tests or ./casebook there"
