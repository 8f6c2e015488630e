# shellcheck shell=bash
# nginx, which the tests put in front of replicas. Sourced by .ci/run.

export PATH="$PATH:/usr/sbin:/sbin"
if ! has nginx; then
	apt-get update -qq
	apt-get install -qq -y --no-install-recommends nginx-light
fi
