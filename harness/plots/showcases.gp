# Needs: heading, baseline_name, count, name and story [count], and $shares with the columns: the
# showcase, and the share of the limit of the attempt, of its parent and of the baseline.
height = 140.0 + 38 * count
eval svg(900, height)
stats $shares using 1:(larger($2, larger($3, $4))) nooutput
set tmargin at screen 1 - 50 / height
set bmargin at screen 90 / height
set lmargin 26

set title heading
set xlabel "share of that shape's limit (%)" offset 0, 0.5
set xrange [0:110 * larger(1, STATS_max_y)]
set yrange [count + 0.6:0.25]
set ytics scale 0 ()
do for [i = 1:count] {
    set ytics add (name[i] i - 0.25)
    set label story[i] at 0, i - 0.25 offset 0.6, 0 font ',11'
}
set key at screen 0.55, screen 8 / height center bottom horizontal Left reverse samplen 3

percent(share) = known(100 * share)
plot $shares using (0):1:(0):(percent($2)):($1):($1 + 0.36) with boxxyerror fillstyle solid noborder linecolor rgb pale title 'the attempt', \
     $shares using (percent($3)):($1 + 0.18) with points pointtype 6 pointsize 0.9 linewidth 1.6 linecolor rgb ink title 'its parent', \
     $shares using (percent($4)):($1 + 0.18) with points linestyle 3 dashtype solid pointtype 2 pointsize 0.9 title baseline_name
