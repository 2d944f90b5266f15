// The plots of one case in one run.
#pragma once

#include "harness/report/gnuplot.h"
#include "harness/report/view.h"

// Every attempt's speed at one shape, against the baseline and the limit.
drawing plot_ladder(const view *of, const char *file, failure *why);

// The attempts that have a showcase, each against its parent there.
drawing plot_showcases(const view *of, const char *file, failure *why);

// Speed against size: a panel an attempt, with its parent, the baseline and the limit.
drawing plot_sizes(const view *of, const char *file, failure *why);

// Speed against the key that one of the attempts sweeps.
drawing plot_setting(const view *of, const char *file, failure *why);

// The final's ratio at each of the sweep's random shapes.
drawing plot_sweep(const view *of, const char *file, failure *why);

// The ladder and the final's other shapes, under the roof that the measured limits make.
drawing plot_roofline(const view *of, const char *file, failure *why);
