# Traces the hang of gemm/11_stuck_phase to its instruction:
#   cuda-gdb -batch -x harness/scripts/trace-hang.gdb --args build/gpu/casebook once gemm/11
# It stops where a watched wait gives up, and then shows the loops that lead there.
set breakpoint pending on
set print thread-events off
set print inferior-events off
set filename-display basename
break watchdog.cuh:14
run
set trace-commands on
info cuda warps
pipe backtrace | grep -o 'inlined from.*'
cuda thread (128,0,0)
pipe backtrace | grep -o 'inlined from.*'
pipe disassemble | grep -B1 -A4 TRYWAIT
