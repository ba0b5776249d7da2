#!/usr/bin/env bash
# Records the tool output in recordings/. It installs nothing outside a temporary folder.
# Needs Debian with apt's package lists, Node with its headers, python3, make and g++.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
prefix=$(node -p 'path.resolve(process.execPath, "../..")')
python=$(python3 -c 'import sys; print(sys.executable)')

mkdir "$scratch/home" "$scratch/bin"
cp -R "$here/project" "$scratch/shop"
cd "$scratch/shop"

# A PATH with all that node-gyp needs to configure a build, and no make.
for tool in node npm sh env; do ln -s "$(command -v "$tool")" "$scratch/bin/"; done
ln -s "$python" "$scratch/bin/python3"
without_make=$scratch/bin
with_make=$scratch/bin:/usr/bin:/bin

# run PATH COMMAND...: an empty environment keeps the user's npm settings out of the recordings.
run() {
  env -i PATH="$1" HOME="$scratch/home" CI=true npm_package_config_node_gyp_nodedir="$prefix" \
    npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false npm_config_fetch_retries=0 \
    "${@:2}" 2>&1
}

# record NAME STATUS PATH COMMAND...: saves the output only if the command exits with STATUS.
record() {
  local status=0
  run "${@:3}" >"$scratch/output" || status=$?
  [ "$status" = "$2" ] || return 1
  sed -e "s|$scratch/shop|/home/runner/work/shop/shop|g" -e "s|$scratch/home|/home/runner|g" \
    -e "s|$scratch/bin|/usr/bin|g" -e "s|$python|/usr/bin/python3|g" -e "s|$(uname -r)|6.1.0-31-amd64|g" \
    -e "s|http://127.0.0.1:$port|https://registry.example.com|g" "$scratch/output" >"$here/recordings/$1.txt"
}

# A registry on loopback that serves the addon, or answers 503 while the file "down" exists.
run "$with_make" npm pack "$here/addon" --pack-destination "$scratch" >/dev/null
node -e '
  const [folder] = process.argv.slice(1);
  const server = http.createServer((request, response) => {
    if (fs.existsSync(`${folder}/down`)) response.writeHead(503).end();
    else response.end(fs.readFileSync(`${folder}/acme-barcode-1.4.0.tgz`));
  });
  server.listen(0, "127.0.0.1", () => fs.writeFileSync(`${folder}/port`, String(server.address().port)));
' "$scratch" &
server=$!
until [ -s "$scratch/port" ]; do kill -0 "$server" && sleep 0.1 || exit 1; done
port=$(cat "$scratch/port")
cat >package-lock.json <<LOCK
{ "name": "shop", "lockfileVersion": 3, "packages": {
  "": { "dependencies": { "@acme/barcode": "^1.3.0" } },
  "node_modules/@acme/barcode": { "version": "1.4.0", "hasInstallScript": true,
    "resolved": "http://127.0.0.1:$port/@acme/barcode/-/barcode-1.4.0.tgz" } } }
LOCK

touch "$scratch/down"
record install-503 1 "$with_make" npm ci
rm "$scratch/down"
record install-no-make 1 "$without_make" npm ci
record install 0 "$with_make" npm ci

record env 0 "$with_make" node scripts/env.js
record lint 0 "$with_make" npm run lint
record unit 0 "$with_make" npm run test:unit
record e2e 0 "$with_make" npm run test:e2e

# The race goes either way, so run the test until it has done both.
race() {
  for _ in $(seq 100); do record "$1" "$2" "$with_make" npm run test:integration && return; done
  return 1
}
race integration 0
race integration-race 1

# apt plans against a bare system's packages. The lines after its summary only exist in a simulation.
apt-get install -s --no-install-recommends -o Dir::State::status=/dev/null '?essential' apt git python3 |
  awk '$1 == "Inst" { print $2 }' | xargs apt-cache show --no-all-versions |
  sed '/^Package: /a Status: install ok installed' >"$scratch/status"
plan() {
  record "$1" 0 "$with_make" apt-get install -s --no-install-recommends -o Dir::State::status="$scratch/status" \
    -o Dir::State::extended_states=/dev/null "${@:2}"
  sed -i '/newly installed/q' "$here/recordings/$1.txt"
}
plan apt-build-essential build-essential sqlite3
plan apt-postgresql-client postgresql-client
