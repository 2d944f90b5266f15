// A failed attempt, which writes nothing. With no rows there is nothing to write, and it is right.
#include "tests/toy/toy.h"

static cb_status idle(cb_context * /*context*/, const toy_args * /*toy*/) {
    return CB_SUCCESS;
}

ATTEMPT(idle, .title = "does nothing", .parent = 1, .expect = WRONG,
        .witness = {"rows=1 columns=1", ON_MODEL | ON_GPU}, .sanitizer = "initcheck")
