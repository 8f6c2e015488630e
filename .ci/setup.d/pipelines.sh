# shellcheck shell=bash
# Airflow, lkml, Django and SQLAlchemy, with which the tests compare our readers. Sourced by .ci/run.

export SEXTANT_TEST_PIPELINES=$CACHE/pipelines
# In an environment of its own, so that its libraries' versions need not suit dbt.
PIP_NO_DEPS=1 PIP_COMPILE=0 install_python "$SEXTANT_TEST_PIPELINES" .ci/requirements-pipelines.txt
