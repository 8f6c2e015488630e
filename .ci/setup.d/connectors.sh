# shellcheck shell=bash
# DataHub's command and Alertmanager, which the tests point at a running Sextant. Sourced by .ci/run.

export SEXTANT_TEST_DATAHUB=$CACHE/datahub
PIP_NO_DEPS=1 PIP_COMPILE=0 install_python "$SEXTANT_TEST_DATAHUB" .ci/requirements-datahub.txt

if ! has prometheus-alertmanager; then
	apt-get update -qq
	apt-get install -qq -y --no-install-recommends prometheus-alertmanager
fi
