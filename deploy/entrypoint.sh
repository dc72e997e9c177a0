#!/bin/sh
# The image holds kernels compiled for each level of x86-64, since it rarely runs on the CPU that
# built it. This runs gramvec with the best level that the CPU has.
set -eu

has() { for flag; do grep -qw "$flag" /proc/cpuinfo || return 1; done; }
level=generic
if [ "$(uname -m)" = x86_64 ] && has avx2 fma bmi2 f16c movbe; then
    level=x86-64-v3
fi

export NUMBA_CPU_NAME="${NUMBA_CPU_NAME:-$level}" NUMBA_CPU_FEATURES="${NUMBA_CPU_FEATURES-}"
[ "${1-}" != gramvec ] || shift
exec gramvec "$@"
