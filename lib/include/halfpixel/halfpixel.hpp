#pragma once

#include "halfpixel/error.hpp"
#include "halfpixel/limits.hpp"
#include "halfpixel/options.hpp"
#include "halfpixel/plan.hpp"
#include "halfpixel/request.hpp"
#include "halfpixel/route.hpp"
#include "halfpixel/tensor.hpp"
