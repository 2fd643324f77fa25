#include "output/report/report.h"

#include "base/interrupt.h"
#include "cli/options.h"
#include "results/result_file.h"
#include "session/catalog.h"

namespace stockbench {

ExitStatus report_command(const Options& options) {
  if (options.operands.empty() || options.operands.size() > kMaxResultsInAReport) {
    throw InputError("report takes 1 to {} results: RESULT.json...", kMaxResultsInAReport);
  }
  std::vector<Result> results;
  for (const std::string& path : options.operands) results.push_back(load_result(path, {traits_of_workload}));
  require_gnuplot();
  const fs::path last = options.operands.back();
  const fs::path beside = fs::is_directory(last) ? last : last.has_parent_path() ? last.parent_path() : ".";
  const fs::path folder = options.output.empty() ? beside : fs::path(options.output);
  prepare_output_folder(folder);
  catch_interrupts();
  write_report(results, folder, kDefaultThresholdPercent);
  print_result((folder / "report.html").string() + "\n");
  return ExitStatus::ok;
}

}  // namespace stockbench
