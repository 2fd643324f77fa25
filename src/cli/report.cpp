#include "output/report/report.h"

#include "base/interrupt.h"
#include "cli/options.h"
#include "results/result_file.h"
#include "session/catalog.h"

namespace stockbench {
namespace {

// A result is named by its file, or by the folder that holds it.
fs::path folder_of(const fs::path& result) {
  if (fs::is_directory(result)) return result;
  return result.has_parent_path() ? result.parent_path() : ".";
}

}  // namespace

ExitStatus report_command(const Options& options) {
  if (options.operands.empty() || options.operands.size() > kMaxResultsInAReport) {
    throw InputError("report takes 1 to {} results: RESULT.json...", kMaxResultsInAReport);
  }
  std::vector<Result> results;
  for (const std::string& path : options.operands) results.push_back(load_result(path, {traits_of_workload}));
  require_gnuplot();
  const fs::path folder = options.output.empty() ? folder_of(options.operands.back()) : fs::path(options.output);
  prepare_output_folder(folder);
  catch_interrupts();
  write_report(results, folder, kDefaultThresholdPercent);
  print_result((folder / "report.html").string() + "\n");
  return ExitStatus::ok;
}

}  // namespace stockbench
