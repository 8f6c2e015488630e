# shellcheck shell=bash
# MariaDB's server and client, without the service. The test that needs a server starts its own. Sourced by .ci/run.

export PATH="$PATH:/usr/sbin"
if ! has mariadbd || ! has mariadb; then
	apt-get update -qq
	apt-get install -qq -y --no-install-recommends mariadb-server-core mariadb-client-core
fi
