# What every plot shares. A plot has its own white ground, so it reads on a dark page, and its
# lines differ in dash and marker, so it reads without colour.
set encoding utf8
ink = '#1a1a1a'
accent = '#1f5fa8'
pale = '#9dbbe0'
grey = '#8a8a8a'
svg(width, height) = sprintf("set terminal svg size %d,%d dynamic noenhanced font 'sans-serif,12' background '#ffffff'", width, height)
larger(a, b) = a > b ? a : b
known(speed) = speed > 0 ? speed : NaN

set border 3 linecolor rgb grey
set tics nomirror out scale 0.5 textcolor rgb ink
set style line 1 linecolor rgb accent linewidth 2 pointtype 7 pointsize 0.5    # ours
set style line 2 linecolor rgb grey linewidth 1 pointtype 6 pointsize 0.5      # its parent
set style line 3 linecolor rgb '#b3500b' linewidth 1.6 dashtype (6, 3)         # the baseline
set style line 4 linecolor rgb ink linewidth 1.6 dashtype (1, 3)               # the limit
set style line 5 linecolor rgb '#e4e4e4' linewidth 1                           # the grid
