#pragma once

#include "base/files.h"
#include "results/run_json.h"

namespace stockbench {

inline constexpr int kSchemaVersion = 1;

// The text of result.json. `extra` members come before the runs.
std::string result_json(const Result& result, const Summary& summary, const Json& extra = Json::object());

struct ReadOptions {
  TraitsOfWorkload traits_of_workload;
  bool with_evidence = true;  // it is most of the file, and a comparison needs none
};

// Both throw InputError.
Result parse_result(const std::string& text, const std::string& source, const ReadOptions& options);
// From a result.json, or the folder that holds one.
Result load_result(const fs::path& path, const ReadOptions& options);

}  // namespace stockbench
