#!/bin/sh
# The image holds kernels compiled for each level of x86-64, since it rarely runs on the CPU that
# built it. This runs gramvec with the best level that the CPU has.
set -eu

has() { for flag; do grep -qw "$flag" /proc/cpuinfo || return 1; done; }
levels=generic
if [ "$(uname -m)" = x86_64 ] && has avx2 fma bmi2 f16c movbe; then
    levels="x86-64-v3 $levels"
fi

if [ "${1-}" = --compile ]; then
    cd "$(mktemp -d -p /tmp)"
    seq 4000 | awk '{ print "a" $1 % 7, "b" $1 % 11, "c" $1 % 13 }' >text
    for level in $levels; do
        export NUMBA_CPU_NAME="$level" NUMBA_CPU_FEATURES=""
        gramvec train text -o float32
        gramvec shrink -m float32 -o int8
        gramvec shrink -m float32 -o float16 --precision float16
        python3 -c 'import gramvec; [gramvec.load(m).warm() for m in ("float32", "float16", "int8")]'
    done >/dev/null
    rm -r "$PWD"
    exit
fi

export NUMBA_CPU_NAME="${NUMBA_CPU_NAME:-${levels%% *}}" NUMBA_CPU_FEATURES="${NUMBA_CPU_FEATURES-}"
[ "${1-}" != gramvec ] || shift
exec gramvec "$@"
