#!/usr/bin/env bash
# Builds Maitre and shows its whole job on a scratch server: import, train, evaluate and predict.
# Usage: scripts/demo.sh [DATA_DIR]    (Yelp-format files; by default a synthetic sample)
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

readonly not_possible=4 # maitre's exit code for data that lacks what a task needs.

data=${1:-}
if (($# > 1)) || [[ -n $data && ! -e $data ]]; then
  echo "Usage: $0 [DATA_DIR], where DATA_DIR holds businesses, and reviews or events" >&2
  exit 2
fi

"$root/scripts/build.sh"
bin=$MAITRE_BUILD_DIR/bin
PATH=$bin:$PATH

scratch=$(mktemp -d)
server=
clean_up() {
  if [[ -n $server ]] && kill "$server" 2>/dev/null; then wait "$server" || true; fi
  rm -rf "$scratch"
}
trap clean_up EXIT

start_server() {
  local ready
  mkfifo "$scratch/ready"
  maitre-server --data-dir "$scratch/data" --listen 127.0.0.1:0 \
    >"$scratch/ready" 2>"$scratch/server.log" &
  server=$!
  exec 3<"$scratch/ready"
  if ! read -r -t 120 ready <&3; then
    echo "The server did not start:" >&2
    cat "$scratch/server.log" >&2
    exit 1
  fi
  export MAITRE_SERVER=${ready##* }
}

# Prints a command, then runs it.
show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

# Announces the next part of the demo.
section() {
  printf '\n== %s ==\n' "$1"
}

# Evaluates a task, and prints only the first table, of the model beside the baselines, and its notes.
show_evaluation() {
  show maitre evaluate "$1" --dataset demo |
    awk -v RS= '/CANDIDATE/ { ++tables } tables < 2 { print "\n" $0 }' | fold -s -w 110
}

# Trains and evaluates a task. Fails if the data does not support the task.
learn() {
  local status=0
  show maitre train "$1" --dataset demo || status=$?
  if ((status == not_possible)); then
    echo "So the demo skips the task \"$1\"."
    return 1
  fi
  ((status == 0)) || exit "$status"
  show_evaluation "$1" || exit
  echo "The model is \"default\", and the rest are baselines."
  [[ $1 == hours ]] || echo "Brackets hold 95% confidence intervals."
}

# Prints the user with the most reviews near the start of the files.
frequent_user() {
  local file
  find -L "$data" -type f -not -name '.*' | sort | while read -r file; do
    zstd --decompress --stdout --force --quiet --long=31 -- "$file" | head -n 200000
  done | grep -aoE '"user_id": ?"[^"]+"' | cut -d '"' -f 4 | sort | uniq -c | sort -rn |
    awk 'NR == 1 { print $2 }'
}

# Prints the restaurant with the most reviews among those that the arguments select.
most_reviewed() {
  maitre --json hours "$@" |
    sed -E 's/.*"businessId":"([^"]*)".*"reviewCount":([0-9]+).*/\2 \1/' | sort -rn |
    awk 'NR == 1 { print $2 }'
}

# Has a newcomer book a place from this user's list, and shows the newcomer's own list after that.
show_event() {
  local place
  place=$(maitre --json recommend --limit 1 -- "$1" | grep -oE '"businessId":"[^"]+"' | cut -d '"' -f 4) ||
    return 0 # They have been everywhere.
  section "A new event counts at once, with no training"
  show maitre event demo newcomer "$place" booking
  show maitre recommend newcomer --limit 3
}

section "Import restaurants and reviews"
if [[ -z $data ]]; then
  data=$scratch/sample
  show maitre-sample "$data"
fi
start_server
show maitre import demo "$data"

learned=0
section "Learn where each person will like to eat"
if learn taste; then
  learned=1
  user=$(frequent_user) || true # head cuts its pipe short.
  show maitre recommend "${user:-newcomer}" --limit 5
  show_event "${user:-newcomer}"
fi
section "Learn when each restaurant is open"
if learn hours; then
  learned=1
  restaurant=$(most_reviewed --missing)
  show maitre hours "${restaurant:-$(most_reviewed --all)}" --evidence
fi
if ((learned == 0)); then
  echo "This data supports neither task." >&2
  exit 1
fi

cat <<END

The demo's server and its data are now deleted. To run your own:

  export PATH="$bin:\$PATH"
  maitre-server --data-dir maitre-data &
  maitre import mine ${1:-DATA_DIR}
  maitre --help

docs/command-line.md describes every command.
END
