#!/bin/bash
# Check the Compose file, the manifests and the image, without a Docker engine or a cluster.
# Needs root, docker-compose, kubectl, kubernetes-validate, buildah and curl. Without BASE, a
# stand-in for the official Python image is made with mmdebstrap from this machine's apt sources.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'pkill -f "gramvec serve --port $port" || true; buildah rm -a >/dev/null; rm -rf "$work"' EXIT
port=8765
chmod 755 "$work"
buildah() { command buildah --storage-driver vfs --root "$work/store" --runroot "$work/run" "$@"; }

docker-compose --profile tools config -q
for folder in deploy deploy/training; do
    kubectl kustomize "$folder" >"$work/manifests.yaml"
    kubernetes-validate --strict "$work/manifests.yaml"
done

if [ -z "${BASE-}" ]; then
    BASE=localhost/base
    sources=$(ls /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources 2>/dev/null | head -1 || true)
    mmdebstrap --quiet --variant=essential --include=python3,python3-venv,ca-certificates,passwd,mawk,libstdc++6 \
        bookworm "$work/base.tar" "$sources"
    base=$(buildah from scratch)
    buildah add -q "$base" "$work/base.tar" /
    buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
    buildah commit -q --rm "$base" "$BASE"
fi
buildah build -q --isolation chroot --format docker --build-arg BASE="$BASE" -t gramvec \
    ${PIP_CERT:+-v "$PIP_CERT:/etc/ssl/certs/ca-certificates.crt:ro"} .

container=$(buildah from gramvec)
root=$(buildah mount "$container")
install -d -o 10001 "$work/models" "$work/snapshots"
touch "$work/built"
run() {
    buildah run --isolation chroot -v "$work/models:/models" -v "$work/snapshots:/snapshots" \
        -e GRAMVEC_HOST=127.0.0.1 -e GRAMVEC_PORT=$port "$container" -- "$@"
}
[ "$(run id -u)" = 10001 ]
run /opt/gramvec/entrypoint.sh train - -o my.gramvec <README.md
run /opt/gramvec/entrypoint.sh serve -m missing.gramvec && exit 1
health=$(buildah inspect --type image --format '{{index .Docker.Config.Healthcheck.Test 3}}' gramvec)
for flags in "" "-m my.gramvec"; do
    SECONDS=0
    run /opt/gramvec/entrypoint.sh serve --port $port $flags &
    curl -fs --retry 30 --retry-connrefused --retry-delay 1 "127.0.0.1:$port/neighbors?word=model&k=1"
    echo " after $SECONDS s"
    run python3 -c "$health"
    pkill -nf "gramvec serve --port $port"
    wait
done
# Nothing was written outside the volumes, so the file system may be read-only.
[ -z "$(find "$root" -type f -newer "$work/built" -not -path "$root/etc/*" -not -path "$root/run/*")" ]
echo "The Compose file, the manifests and the image pass."
