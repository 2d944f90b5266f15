# Needs: heading, unit, baseline_name, size_label, count, name and parent [count], and $points with
# the columns panel, size, speed, the baseline's speed and the limit's.
across = count < 4 ? count + 1 : 4
down = (count + across) / across
eval svg(260 * across, 60 + 190 * down)

stats $points using 3 name 'OURS' nooutput
stats $points using 2:(larger($3, larger($4, $5))) nooutput
set logscale x 2
set xrange [STATS_min_x / 1.2:STATS_max_x * 1.2]
set yrange [0:1.05 * STATS_max_y]
# Over so many sizes the speed grows a thousandfold, and a linear axis would hide the small ones.
if (STATS_max_x > 1e4 * STATS_min_x) {
    set yrange [OURS_min / 2:2 * STATS_max_y]
    set logscale y
    unset mytics
}
set xtics STATS_min_x, 2 ** ceil(log(STATS_max_x / STATS_min_x + 0.1) / log(2) / 4.5) font ',9' offset 0, 0.4
set ytics font ',10'
set format x (STATS_max_x > 1e5 ? '%.0b%B' : '%.0f')
set grid ytics linestyle 5
set xlabel size_label font ',10' offset 0, 1
set ylabel unit font ',10' offset 1.5, 0
unset key

of(panel, column_number) = column(1) == panel ? known(column(column_number)) : NaN
set multiplot layout down, across title heading
do for [i = 1:count] {
    set title name[i] offset 0, -0.7
    plot $points using 2:(of(count, 5)) with lines linestyle 4, \
         $points using 2:(of(count, 4)) with lines linestyle 3, \
         $points using 2:(of(parent[i], 3)) with linespoints linestyle 2, \
         $points using 2:(of(i, 3)) with linespoints linestyle 1
}

# The last panel holds only the key.
unset title; unset border; unset tics; unset xlabel; unset ylabel; unset grid
set key center center Left reverse
plot NaN with linespoints linestyle 1 title 'the attempt', NaN with linespoints linestyle 2 title 'its parent', \
     NaN with lines linestyle 3 title baseline_name, NaN with lines linestyle 4 title 'limit'
unset multiplot
