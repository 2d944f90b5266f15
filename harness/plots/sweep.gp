# Needs: heading, baseline_name, and $points with the columns: the baseline's microseconds, the ratio.
eval svg(760, 420)
stats $points using 1:2 nooutput
set title heading
set logscale xy
set xrange [STATS_min_x / 1.3:STATS_max_x * 1.3]
set yrange [(STATS_min_y < 0.7 ? STATS_min_y : 0.7) / 1.1:larger(STATS_max_y, 2) * 1.3]
set ytics (0.1, 0.25, 0.5, 0.8, 1, 1.5, 2, 3, 4, 6, 10, 20)
unset mytics
set grid xtics ytics linestyle 5
set xlabel baseline_name . "'s time (µs)"
set ylabel "its time over the final's"
set key top right Left reverse opaque
set xtics (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 1e4, 1e5)
unset mxtics
plot 1 with lines linestyle 3 title baseline_name, \
     0.8 with lines linestyle 4 title 'a cliff is anything under 0.80', \
     $points using 1:2 with points linestyle 1 pointsize 0.7 title 'a shape'
