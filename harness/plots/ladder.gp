# Needs: heading, unit, baseline_name, baseline, limit, count, and name, remark, speed and kind [count].
height = 140.0 + 24 * count
eval svg(900, height)
set tmargin at screen 1 - 50 / height
set bmargin at screen 90 / height

widest = larger(baseline, limit)
do for [i = 1:count] { widest = larger(widest, speed[i]) }
set title heading
set xlabel unit offset 0, 0.5
set xrange [0:1.1 * widest]
set yrange [count + 0.7:0.3]
set grid xtics linestyle 5
set lmargin 26
set ytics scale 0 ()
set key at screen 0.55, screen 8 / height center bottom horizontal Left reverse samplen 3

do for [i = 1:count] {
    set ytics add (name[i] i)
    caption = remark[i].(kind[i] eq 'slower' ? '  (a step back)' : '')
    if (speed[i] > 0.2 * widest) {
        set label caption at 0, i offset 0.6, 0 front textcolor rgb (kind[i] eq 'final' ? '#ffffff' : ink)
    } else {
        set label caption at speed[i], i offset 0.6, 0 front
    }
}

bar(i, wanted) = kind[i] eq wanted ? known(speed[i]) : NaN
bars(wanted) = 'speed using (0):1:(0):(bar(int($1), "'.wanted.'")):($1 - 0.36):($1 + 0.36) with boxxyerror notitle'
line(at) = sprintf('speed using (known(%e)):(0.3):(0):($1 == 1 ? count + 0.4 : NaN) with vectors nohead', at)
eval 'plot '.bars('step').' fillstyle solid noborder linecolor rgb pale, ' \
    .bars('final').' fillstyle solid noborder linecolor rgb accent, ' \
    .bars('slower').' fillstyle empty linecolor rgb accent, ' \
    .line(baseline).' linestyle 3 title baseline_name." ".sprintf("%.0f", baseline), ' \
    .line(limit).' linestyle 4 title sprintf("limit %.0f", limit)'
