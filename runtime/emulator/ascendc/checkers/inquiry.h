// Runs a launch under its checkers, as often as it takes to judge it.
#pragma once

#include <string>

#include "checker.h"

namespace opgen::host {

// Leaves the results of the first run, prints the warnings, and returns a line for each error.
std::string inquire(const Launch& launch, const Runtime& runtime);

}  // namespace opgen::host
