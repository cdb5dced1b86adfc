#!/usr/bin/env bash
# Runs each fuzzer in tests/fuzz under ASan and UBSan. Run scripts/build.sh first: only the parsers
# are compiled again, and all else comes from that build. A failing input is left in build/fuzz.
# Usage: scripts/fuzz.sh [LIBFUZZER_OPTION...]    By default, a short run with a fixed seed.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
"$root/scripts/install-deps.sh" --fuzz

parsers=(
  engine/ingest/values/{dates,listed_hours}.cc engine/records/{osm_hours,week}.cc api/quoted.cc
  engine/records/hours_text/{folding,ordinary_week,read_hours,rules,seasons,shifts,tokens}.cc
  engine/records/hours_text/vocabulary.cc
  engine/ingest/xlsx/{cell_text,grid,number_format,sheet}.cc engine/ingest/files/sheet_text.cc
  engine/ingest/formats/{json_parser,json_records,list_cells,table}.cc
  engine/ingest/layouts/{bindings,path}.cc engine/ingest/values/{geometry,hours_shapes}.cc
  engine/ingest/rows/{attributes,record_reader,row}.cc
  engine/pipeline/{artifact,spelling}.cc
  engine/hours/statements/{clauses,groups,links,reader,terms,times,words}.cc
  engine/text/{characters,clock_words,markup,tokeniser,word_breaks,word_table}.cc
)
sanitize=("-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
read -ra libraries < <(pkg-config --libs absl_{flat_hash_map,random_random,statusor,str_format} \
  absl_time libcrypto icu-i18n icu-uc liborcus-0.17 libutf8proc protobuf re2 simdjson tbb)

mkdir -p "$MAITRE_BUILD_DIR/fuzz"
cd "$MAITRE_BUILD_DIR/fuzz"
printf '%s\0' "${parsers[@]/#/$root/}" "$root"/tests/fuzz/*.cc |
  xargs -0 -n 1 -P "$(job_count)" ccache clang++-16 -std=c++20 -DNDEBUG -gline-tables-only \
    "${sanitize[@]}" -I"$root" -I"$root/plugins/sdk/include" -isystem ../protos/generated -c
objects=("${parsers[@]##*/}")

for seeds in "$root"/tests/fuzz/seeds/*.txt; do
  name=$(basename "$seeds" .txt)
  clang++-16 "${sanitize[@]}" -fuse-ld=mold -o "$name" "${name}_fuzzer.o" "${objects[@]/%.cc/.o}" \
    ../engine/ingest/xlsx/libmaitre_xlsx.a \
    ../engine/{libmaitre_engine.a,ingest/libmaitre_ingest.a,records/libmaitre_records.a} \
    ../api/libmaitre_api.a ../protos/libmaitre_messages.a "${libraries[@]}" -lcsv -lstemmer
  rm -rf "$name.corpus" && mkdir "$name.corpus"
  mapfile -t lines <"$seeds"
  for i in "${!lines[@]}"; do printf %s "${lines[i]}" >"$name.corpus/$i"; done
  # Matching a record against every layout takes far longer than parsing one value.
  [[ $name == records ]] && runs=1500 || runs=50000
  options=("$@")
  # In a short run, most of the time would go to libFuzzer's entropic schedule.
  (($# > 0)) || options=(-seed=1 -entropic=0 "-runs=$runs")
  echo "== $name"
  "./$name" -timeout=10 -artifact_prefix="$name-" "${options[@]}" "$name.corpus" 2>"$name.log" ||
    { tail -n 60 "$name.log" >&2 && exit 1; }
  grep DONE "$name.log"
done
