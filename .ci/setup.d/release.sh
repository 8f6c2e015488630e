# shellcheck shell=bash
# What checks the release files and the REST API's description. Sourced by .ci/run.

if [ ! -x "$CACHE/release/bin/goreleaser" ]; then
	micromamba create -q -y -p "$CACHE/release" -c conda-forge 'goreleaser=2.11.2' 'actionlint=1.7.12' 'docker-compose=5.5.1'
fi
# In an environment of its own, so that its libraries' versions need not suit dbt.
install_python "$CACHE/schemathesis" .ci/requirements-api.txt
ln -sf "$CACHE/schemathesis/bin/schemathesis" "$CACHE/release/bin/"
export PATH="$PATH:$CACHE/release/bin"
