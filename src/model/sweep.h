#pragma once

#include "model/setting.h"

namespace stockbench {

// The values to try of each setting.
using Sweeps = std::map<SettingId, std::vector<double>>;

// A comma list of values. Throws InputError.
std::vector<double> parse_sweep(const Setting& setting, std::string_view list);
// For a list that could also be one number, as 1,500 or 0,5ms: how it is read, and how to write the other meaning.
// Otherwise empty.
std::string sweep_warning(const Setting& setting, std::string_view list);

}  // namespace stockbench
