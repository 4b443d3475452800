#!/bin/sh
# Run a command with no network but loopback, where the machine allows that; else as it is.
for flags in --net "--net --map-root-user"; do
    if unshare $flags ip link set lo up 2>/dev/null; then
        exec unshare $flags sh -c 'ip link set lo up && exec "$@"' sh "$@"
    fi
done
echo "No network namespace is to be had here; relying on Ray's own settings." >&2
exec "$@"
