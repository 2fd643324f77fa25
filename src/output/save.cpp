#include "output/writers.h"
#include "results/result_file.h"

namespace stockbench {

void save_result(const Result& result, const fs::path& folder) {
  write_atomically(folder / "result.json", result_json(result, Summary(result)));
  write_atomically(folder / "runs.csv", runs_csv(result));
}

}  // namespace stockbench
