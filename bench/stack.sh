# Sourced: a local stack with a server, which the commands reach through Kafka until `use_api`. All ends with the caller.
sluice=${SLUICE:-$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../sluice")}
work=$(mktemp -d)
started=()
trap 'kill "${started[@]}" || true; wait "${started[@]}" || true; rm -rf "$work"' EXIT
export SLUICE_SPOOL=$work/spool SLUICE_CACHE=$work/classes

# usage: await COMMAND... Gives up if the process that was started last has ended.
await() {
  until "$@"; do
    kill -0 "${started[-1]}" || exit
    sleep 0.5
  done
}

# usage: start_stack [OPTION-OF-UP...]
start_stack() {
  token=$("$sluice" token "$(id -un)" --role operator --tokens "$work/tokens.json")
  "$sluice" up --dir "$work/up" --port 0 --serve 0 --tokens "$work/tokens.json" --json "$@" >"$work/up.json" &
  started+=($!)
  await test -s "$work/up.json"
  echo "bootstrap: $(jq -r .bootstrap "$work/up.json")" >"$work/sluice.yaml"
  export SLUICE_CONFIG=$work/sluice.yaml
}

# usage: start_agent NAME GPUS. SLUICE_AGENT may name the command of the agent's own archive.
start_agent() {
  "${SLUICE_AGENT:-$sluice}" agent --node "$1" --gpus "$2" --cpus 32 --address 127.0.0.1 --dir "$work/$1" --run-as "$(id -un)" 2>"$work/$1.log" &
  started+=($!)
  await grep -qs Joined "$work/$1.log"
}

use_api() {
  SLUICE_SERVER=$(jq -r .api "$work/up.json")
  export SLUICE_SERVER SLUICE_TOKEN=$token
}
