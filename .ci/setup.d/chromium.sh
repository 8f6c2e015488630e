# shellcheck shell=bash
# The browser that the web page is tested in. Sourced by .ci/run.

if ! command -v chromium >/dev/null; then
	apt-get update -qq
	apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
fi
