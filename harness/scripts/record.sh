#!/bin/sh
# record.sh PROGRAM FOLDER [PART ...]: measures what a published folder holds.
# CLOCK, if set, is an option such as --lock-clocks. A step that fails does not stop the rest.
# AS_ARCH, if set, is the card to imitate, and the default is then the products alone.
# SEED, if set, draws the sweeps.
set -u
program=$1
folder=$2
shift 2
case $folder in \~/*) folder=$HOME/${folder#*/} ;; esac # not every shell expands TO=~/x
status=0

run() { "$program" "$@" ${AS_ARCH:+"--as-arch=$AS_ARCH"} --out "$folder" || status=1; }
bench() { run bench "$@" ${CLOCK:+"$CLOCK"}; }

# What a generation's instructions change. The short K shows the cost of a tile's start and end.
time_products() {
    for name in gemm conv; do bench $name --isolated; done
    bench gemm/final m=8192 n=2304 k=768 --isolated
}

time_models() {
    for name in gemm transpose reduce conv; do bench $name/final --suite models --isolated; done
}

time_formats() {
    for name in gemm conv; do bench $name/final --suite formats --isolated; done
}

time_suites() {
    bench --isolated
    bench final --suite full --isolated
    bench final --suite full
    time_models
    time_formats
    bench reduce/07 --suite full --isolated
    for side in 4096 8192; do bench gemm/final m=$side n=$side k=$side --sustained; done
    for rung in 26 28; do bench gemm/$rung m=8 n=2304 k=768; done
    bench gemm/baseline m=4096 n=4096 k=4096 --isolated
    bench gemm/final m=4097 n=4097 k=4097 --against gemm/baseline_padded --isolated
    bench gemm/final m=8192 n=50257 k=768 --against gemm/baseline_padded --isolated
    bench conv/final n=64 h=224 w=224 c=3 k=64 r=7 s=7 stride=2 pad=3 --against conv/baseline_padded --isolated
}

without() {
    name=$1 left_out=$2
    shift 2
    bench "$name/final" "$@" --against "$name/baseline_without_$left_out"
}

# Each part at a shape where it should matter. An early start needs calls back to back.
time_parts() {
    without gemm early_start m=8 n=2304 k=768
    without gemm bands m=8192 n=8192 k=8192 --isolated
    without gemm deep_ring m=16 n=4096 k=14336 --isolated
    without gemm turns m=2048 n=2048 k=512 --isolated
    without gemm extra_blocks m=400000 n=512 k=96 --isolated
    without conv halos n=64 h=56 w=56 c=64 k=64 r=3 s=3 pad=1 --isolated
    without conv halos n=16 h=80 w=80 c=96 k=96 r=3 s=3 pad=1 --isolated
    without conv halos n=64 h=224 w=224 c=3 k=64 r=7 s=7 stride=2 pad=3 --isolated
    without conv patches n=8 h=224 w=224 c=3 k=64 r=11 s=11 stride=4 pad=2 --isolated
    without conv extra_blocks n=64 h=56 w=56 c=64 k=256 r=1 s=1 bias=1 act=relu residual=1 --isolated
    without conv extra_blocks n=64 h=112 w=112 c=16 k=96 r=1 s=1 --isolated
    without transpose early_start rows=1024 cols=1024
    without transpose aligned rows=8192 cols=8192 elem=1 --isolated
    without transpose skinny rows=16777216 cols=3 --isolated
    without transpose small rows=3 cols=3 batch=4000000 --isolated
    without reduce early_start n=65536
    without reduce short_sum n=4096 --isolated
    without allgather packets ranks=8 bytes=1024
    without allgather registered ranks=8 bytes=16777216
}

# The ladders, and the finals at the shapes whose limits the chapters discuss.
# The all-gather's ranks wait for each other, and Nsight Compute runs one kernel at a time.
take_profiles() {
    run profile gemm transpose reduce conv
    run profile gemm/final m=1024 n=1024 k=1024
    run profile gemm/final m=128 n=8192 k=8192
    run profile gemm/final m=512 n=512 k=32768
    run profile gemm/final m=3301 n=184 k=8688
    run profile gemm/final m=768 n=768 k=2048 a=km b=kn
    run profile gemm/final m=3072 n=768 k=2048 a=km b=kn beta=1 out=f32
    run profile gemm/final m=8192 n=3072 k=768 bias=1 act=gelu
    run profile gemm/final m=1576 n=3072 k=768 bias=1 act=gelu
    run profile gemm/final m=4096 n=28672 k=4096 act=swiglu
    run profile gemm/final m=520 n=28672 k=4096 act=swiglu
    run profile gemm/final m=8192 n=8192 k=1024 act=swiglu
    run profile gemm/final m=4096 n=4096 k=4096 in=e4m3 scale=block
    run profile gemm/final m=4096 n=24576 k=1536 in=e4m3 scale=block
    run profile gemm/final m=8192 n=8192 k=8192 in=e4m3 scale=row
    run profile gemm/final m=64 n=64 k=64 batch=4096
    run profile gemm/final m=512 n=512 k=64 batch=256
    run profile gemm/final m=16384 n=7168 k=2048 groups=32
    run profile conv/final n=64 h=112 w=112 c=16 k=96 r=1 s=1
    run profile conv/final n=64 h=56 w=56 c=96 k=96 r=7 s=7 pad=3 groups=96
    run profile reduce/final n=4096
}

trace_the_hang() {
    transcript=$(cuda-gdb -batch -x "$(dirname "$0")/trace-hang.gdb" --args "$program" once gemm/11 2>&1)
    case $transcript in
    *TRYWAIT*)
        mkdir -p "$folder/evidence"
        echo "$transcript" | sed -n '/^CUDA thread hit/p; /^+info/,$p' >"$folder/evidence/gemm-11-cuda-gdb.txt"
        ;;
    *)
        echo "cuda-gdb did not reach the hang: $(echo "$transcript" | tail -n 1)" >&2
        status=1
        ;;
    esac
}

[ $# != 0 ] || [ -z "${AS_ARCH:-}" ] || set -- products
[ $# != 0 ] || set -- suites without sweep-gemm sweep-transpose sweep-reduce sweep-conv sweep-allgather probes profiles hang sanitizers
for part; do
    case $part in
    ladders) bench --isolated ;;
    products) time_products ;;
    models) time_models ;;
    formats) time_formats ;;
    suites) time_suites ;;
    without) time_parts ;;
    sweep-*) bench "${part#sweep-}/final" --suite sweep --isolated ${SEED:+"--seed=$SEED"} ;;
    probes) run probe ${CLOCK:+"$CLOCK"} ;;
    profiles) take_profiles ;;
    hang) trace_the_hang ;;
    sanitizers) run sanitize ;;
    *)
        echo "there is no part '$part'; give ladders, products, models, formats, suites, without, sweep-CASE, probes, profiles, hang or sanitizers" >&2
        exit 2
        ;;
    esac
done
[ $status = 0 ] || echo "Some steps failed or could not run here; see above. The others are in $folder." >&2
exit $status
