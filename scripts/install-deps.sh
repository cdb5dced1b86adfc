#!/usr/bin/env bash
# Installs the Debian packages that are missing. Needs root or sudo only if some are.
# Usage: scripts/install-deps.sh [--tests] [--lint] [--fuzz] [--npm] [--go] [--package]
set -euo pipefail

packages=(
  ccache cmake g++ mold ninja-build pkg-config
  grpc-proto libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc
  libabsl-dev libcli11-dev libspdlog-dev libssl-dev libtbb-dev
  libboost-dev prometheus-cpp-dev
  libeigen3-dev libopenblas-dev libsvm-dev libxgboost-dev
  libarchive-dev libcsv-dev liblzma-dev libzstd-dev zlib1g-dev zstd
  liborcus-dev libre2-dev libsimdjson-dev
  libicu-dev libstemmer-dev libutf8proc-dev
  libpq-dev libpqxx-dev postgresql tzdata
  esbuild libjs-chart.js
  python3-grpcio python3-protobuf
)
for option in "$@"; do
  case $option in
    --tests)
      packages+=(libgmock-dev libgtest-dev liblinear-dev make python3-pytest)
      packages+=(curl libfaketime openssl)
      packages+=(git python3-pip python3-setuptools python3-wheel)
      packages+=(chromium chromium-driver python3-selenium)
      packages+=(haproxy openssl)
      packages+=(python3-openpyxl python3-xlsxwriter)
      ;;
    --fuzz) packages+=(clang-16 libclang-rt-16-dev) ;;
    --npm) packages+=(npm) ;;
    --go)
      packages+=(golang-go golang-google-grpc-dev protoc-gen-go protoc-gen-go-grpc)
      packages+=(golang-github-golang-protobuf-1-5-dev) # With the default, 1.3, the stubs panic.
      ;;
    --package) packages+=(dpkg-dev file) ;;
    --lint) packages+=(clang-format git shellcheck) ;;
    *) echo "Usage: $0 [--tests] [--lint] [--fuzz] [--npm] [--go] [--package]" >&2 && exit 2 ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. The build needs its equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
echo "Installing ${missing[*]}"
"${apt[@]}" update || echo "Some package lists could not be updated; trying those at hand." >&2
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
