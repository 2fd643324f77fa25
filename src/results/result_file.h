#pragma once

#include "base/files.h"
#include "results/summary.h"

namespace stockbench {

inline constexpr int kSchemaVersion = 1;

// The text of result.json. `extra` members follow the summary.
std::string result_json(const Result& result, const Summary& summary, const Json& extra = Json::object());
// Writes result.json and runs.csv, each atomically. Throws EnvironmentError.
void save_result(const Result& result, const fs::path& folder);

enum class Evidence { keep, skip };
// Both throw InputError. A setting that an older result lacks is given its default.
Result parse_result(const std::string& text, const std::string& source, Evidence evidence = Evidence::keep);
// From a result.json, or the folder that holds one.
Result load_result(const fs::path& path, Evidence evidence = Evidence::keep);

}  // namespace stockbench
