// Exact samples and gradients of Markov random fields under hard constraints.
#pragma once

#include <cmrf/build_info.h>
#include <cmrf/builder.h>
#include <cmrf/constraints.h>
#include <cmrf/diagnostics.h>
#include <cmrf/errors.h>
#include <cmrf/functions.h>
#include <cmrf/modules.h>
#include <cmrf/trees.h>
