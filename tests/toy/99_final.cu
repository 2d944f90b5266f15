#include "tests/toy/toy.h"

static cb_status copy(cb_context *context, const toy_args *toy) {
    return toy_copy(context, toy, 160);
}

ATTEMPT(copy, .title = "a copy", .parent = 2)
