// Checking a final with its plan chosen for it, so that every path is reached at small shapes.
#pragma once

#include "common/study/tunable.h"
#include "tests/trials.h"

// For listing and pricing plans, with no device.
extern const cb_context HOPPER_CARD;

bool are_same_plans(const matmul_plan *a, const matmul_plan *b);

// The plan is completed first, but keeps its count of blocks if it has one. Returns it as it ran.
PRINTF_LIKE(4, 5)
matmul_plan assert_exact_in_plan(cb_context *context, const char *case_name, matmul_plan forced,
                                 const char *keys, ...);

// In the cheapest of its plans that take this path. Returns false if none does.
bool is_exact_on_path(cb_context *context, const char *case_name, kernel_path path, int inputs,
                      const char *keys);

// In every plan that it could choose, or on the model in `on_model` of them.
void assert_exact_in_plans(const char *case_name, const char *keys, size_t on_model);
