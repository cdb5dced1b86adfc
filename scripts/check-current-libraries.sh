#!/usr/bin/env bash
# Builds and tests the source with conda-forge's compiler and libraries, which are newer than those
# of any Debian or Ubuntu. Needs micromamba and 3 GB, so it is not part of CI.
# Usage: scripts/check-current-libraries.sh [TARGET...]    (with targets, it only builds them)
set -euo pipefail
MAITRE_BUILD_DIR=${MAITRE_BUILD_DIR:-$(dirname "$0")/../build-current}
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/maitre/current
# As root, one test runs the server as another user, who must reach the libraries.
if ((EUID == 0)); then prefix=/var/cache/maitre/libraries; fi
packages=(
  cmake gxx pkg-config
  libabseil libgrpc libprotobuf 'libpqxx=7' 'libxgboost=*=cpu*'
  cli11 eigen gmock gtest icu libarchive libboost-devel liblzma-devel libsvm libutf8proc openblas
  openssl prometheus-cpp simdjson spdlog tbb-devel zlib zstd
  grpcio openpyxl pip protobuf pytest selenium setuptools xlsxwriter
)

"$root/scripts/install-deps.sh" --tests
if [[ ! -d $prefix ]]; then
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${packages[@]}"
fi

# conda-forge lacks these, and its compiler does not look in the system's folders.
system_libraries=/usr/lib/$(gcc -print-multiarch)
ln -sf /usr/include/{csv,libstemmer,linear}.h "$prefix/include"
ln -sf "$system_libraries"/lib{csv,linear,stemmer}.so* "$prefix/lib"
ln -sf "$system_libraries"/liborcus-{,parser-}0.17.so* "$prefix/lib"
sed "s|^libdir=.*|libdir=$prefix/lib|" "$system_libraries/pkgconfig/liborcus-0.17.pc" \
  >"$prefix/lib/pkgconfig/liborcus-0.17.pc"

# No speed is measured here, so it compiles quickly: at -O1, and the two large programs at -O0.
mkdir -p "$MAITRE_BUILD_DIR"
printf 'cmake_language(DEFER CALL target_compile_options %s PRIVATE -O0)\n' maitre maitre_server \
  >"$MAITRE_BUILD_DIR/quick.cmake"
"$prefix/bin/cmake" -G Ninja -S "$root" -B "$MAITRE_BUILD_DIR" --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$prefix/bin/gcc" \
  -DCMAKE_CXX_COMPILER="$prefix/bin/g++" -DMAITRE_PYTHON="$prefix/bin/python" \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O1 -DNDEBUG' \
  -DCMAKE_PROJECT_INCLUDE="$MAITRE_BUILD_DIR/quick.cmake"
ninja -C "$MAITRE_BUILD_DIR" -j "$(job_count)" -k 0 "$@"
(($# == 0)) || exit 0

"$prefix/bin/ctest" --test-dir "$MAITRE_BUILD_DIR" --parallel "$(job_count)" --output-on-failure
cd "$root"
"$prefix/bin/python" -m pytest tests/integration
micromamba list --prefix "$prefix" | grep -E '^ *(gxx|lib(abseil|grpc|pqxx|protobuf|xgboost)) '
