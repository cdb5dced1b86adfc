#!/usr/bin/env bash
# Generates Go stubs from the protos, and builds ask.go against them and Debian's Go packages,
# which `scripts/install-deps.sh --go` installs.
# Usage: build.sh OUTPUT_FILE
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
protos=$here/../../../protos
stubs=$(mktemp -d)
trap 'rm -rf "$stubs"' EXIT
mkdir "$stubs/src"

# The protos name no Go package, since its path is that of the module which uses them.
files=() packages=
for file in "$protos"/maitre/v1/*.proto; do
  files+=("${file#"$protos"/}")
  packages+="M${files[-1]}=maitre/v1,"
done
protoc -I"$protos" --go_out="$packages:$stubs/src" --go-grpc_out="$packages:$stubs/src" "${files[@]}"
GO111MODULE=off GOPATH=$stubs:/usr/share/gocode go build -trimpath -o "$1" "$here/ask.go"
