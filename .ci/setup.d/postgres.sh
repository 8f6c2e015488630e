# shellcheck shell=bash
# A real PostgreSQL on loopback, with pgvector, which the pagila schema uses.
# Sourced by .ci/run. The server stops when the shell that sourced this does.

# Not in $CACHE: the server refuses to run as root, and no other user may be able to read that.
postgres_prefix=/var/tmp/sextant-ci-postgres-$(id -u)
export PATH="$postgres_prefix/bin:$PATH"
if [ ! -e "$postgres_prefix/share/extension/vector.control" ]; then
	micromamba create -q -y -p "$postgres_prefix" -c conda-forge 'postgresql=18' pgvector
fi

start_postgres() {
	local dir port password as_owner=()
	dir=$(mktemp -d)
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	password=$(python3 -c 'import secrets; print(secrets.token_hex(12))')
	echo "$password" >"$dir/password"
	if [ "$(id -u)" = 0 ]; then
		chown -R nobody "$dir"
		as_owner=(runuser -u nobody --)
	fi
	(
		cd "$dir" || exit
		"${as_owner[@]}" "$postgres_prefix/bin/initdb" -D data -U postgres -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync >/dev/null
		"${as_owner[@]}" "$postgres_prefix/bin/postgres" -D data -p "$port" -h 127.0.0.1 -k "$dir" -F >log 2>&1 &
		while kill -0 $$ 2>/dev/null; do sleep 1; done
		"${as_owner[@]}" "$postgres_prefix/bin/pg_ctl" -D data stop -m immediate
		rm -rf "$dir"
	) >/dev/null 2>"$dir/errors" </dev/null &
	for _ in $(seq 120); do
		if pg_isready -q -h 127.0.0.1 -p "$port"; then
			export SEXTANT_TEST_POSTGRES="postgres://postgres:$password@127.0.0.1:$port/postgres?sslmode=disable"
			return
		fi
		sleep 0.5
	done
	cat "$dir/errors" "$dir/log" >&2
	return 1
}
start_postgres
