# Needs: heading, baseline_name, count, and with the best ratio first: keys, took (the baseline's
# microseconds) and ratio [count].
# Only the worst losses are named, since more lines than these cannot be told apart.
named = sum [i = 1:count] (ratio[i] < 1 && i > count - 16)
longest = 0
do for [i = count - named + 1:count] { longest = larger(longest, strlen(keys[i])) }
margin = named > 0 ? 98.0 + 7.2 * longest : 30.0
width = 620 + margin
height = 440.0
eval svg(width, height)
set rmargin at screen 1 - margin / width
set bmargin at screen 100 / height

stats took using 2 nooutput
set title heading offset margin / 17, 0
set logscale xy
set xrange [STATS_min / 1.3:STATS_max * 1.3]
set yrange [(ratio[count] < 0.7 ? ratio[count] : 0.7) / 1.1:larger(ratio[1], 1.5) * 1.1]
set xtics (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 1e4, 1e5)
set ytics (0.1, 0.25, 0.5, 0.8, 1, 1.5, 2, 3, 4, 6, 10, 20)
unset mxtics
unset mytics
set grid xtics ytics linestyle 5
set xlabel baseline_name . "'s time (µs)" offset 0, 0.5
set ylabel "its time over the final's"
set key at screen 0.5, screen 0.01 center bottom horizontal Left reverse samplen 3

# They stand in the margin with the worst at the foot, each with a line to its point.
do for [i = count - named + 1:count] {
    level = 16 * (count - i + 0.5) / (height - 150)
    set label sprintf('%.3f  %s', ratio[i], keys[i]) at graph 1.04, graph level offset 0.4, 0 font ',11'
    set arrow from first took[i], first ratio[i] to graph 1.04, graph level nohead linecolor rgb '#c4c4c4' back
}

plot 1 with lines linestyle 3 title baseline_name, \
     0.8 with lines linestyle 4 title 'a cliff, under 0.80', \
     ratio using (took[int($1)]):($2 >= 1 ? $2 : NaN) with points linestyle 1 pointsize 0.7 title 'a win', \
     ratio using (took[int($1)]):($2 < 1 ? $2 : NaN) with points pointtype 10 pointsize 0.8 linecolor rgb ink title 'a loss'
