# Needs: heading, unit, baseline_name, baseline, baseline_x, slope, slope_bytes, ceiling,
# has_arithmetic, count, name, across and speed [count] with the fastest first, and $points with the
# columns intensity, speed, and whether the row is the final's.
eval svg(820, larger(440, 150 + 17 * count))
smaller(a, b) = a < b ? a : b

stats $points using 1:2 nooutput
ridge = ceiling / slope
left = smaller(STATS_min_x, ridge) / 2
right = larger(STATS_max_x, ridge) * 2
top = ceiling * 2.5
bottom = smaller(speed[count], left * slope) / 2
bottom = has_arithmetic ? bottom : smaller(bottom, STATS_min_y / 1.5)
set logscale xy
set xrange [left:right]
set yrange [bottom:top]
set title heading offset 8, 0
set xlabel (has_arithmetic ? 'arithmetic intensity (FLOP for each byte of the operands)' : 'bytes that a call must move') offset 0, 0.5
set ylabel unit
set format x (has_arithmetic ? '%.0f' : '%.0s %cB')
set format y '%g'
set grid xtics ytics linestyle 5
set rmargin 27
set bmargin 6
set key at screen 0.5, screen 0.01 center bottom horizontal Left reverse samplen 3

roof(x) = smaller(slope * x, ceiling)
slope_text = has_arithmetic ? sprintf('memory, %.0f GB/s on %.0f MB', 1e3 * slope, slope_bytes / 1e6) : sprintf('the shortest call, %.1f µs', 1e-3 / slope)
ceiling_text = sprintf('%s, %.0f %s', has_arithmetic ? 'arithmetic' : 'memory', ceiling, unit)
set label 'Slope: '.slope_text.'.  Ceiling: '.ceiling_text.'.' at graph 0.02, first ceiling offset 0, 1.2

# The names stand in the margin in order of speed, each with a line to its point.
do for [i = 1:count] {
    height = 0.95 * (1 - (i - 0.5) / count)
    set label name[i] at graph 1.06, graph height offset 0.4, 0
    set arrow from first across[i], first speed[i] to graph 1.06, graph height nohead linecolor rgb '#c4c4c4' back
}

set samples 400
plot roof(x) linestyle 4 linewidth 2.4 title 'limit', \
     $points using 1:($3 > 0 ? $2 : NaN) with points linestyle 2 pointsize 0.7 title 'the final, at each shape', \
     speed using (across[int($1)]):2 with points linestyle 1 pointsize 0.7 title 'the attempts', \
     speed using (baseline_x):($1 == 1 ? known(baseline) : NaN) with points linestyle 3 pointtype 2 pointsize 1.1 title baseline_name
