#!/usr/bin/env bash
# A new user's first minutes with the programs on PATH: import, train and predict, in this folder.
# Usage: first_use.sh PYTHON [SERVER_FLAG...]
set -euo pipefail
python=$1
shift
share=$(dirname "$(command -v maitre)")/../share/maitre

mkfifo ready
maitre-server "$@" >ready &
trap 'kill $! && wait $!' EXIT
exec 3<ready
read -r line <&3
export MAITRE_SERVER=127.0.0.1:${line##*:}

maitre-sample sample --restaurants 150
user=$(grep -m 1 -oP '"user_id": ?"\K[^"]+' sample/review.json)
maitre import first sample
maitre train hours --dataset first
maitre train taste --dataset first
maitre --json hours --missing | grep -c '"intervals":\[{'
maitre --json recommend --open now -- "$user" | grep -c '"basis":"PERSONAL"'
"$python" "$share/clients/examples/python/main_job.py" sample "$user" | grep 'likely to like'
