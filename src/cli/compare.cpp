#include <future>

#include "cli/options.h"
#include "results/result_file.h"
#include "session/catalog.h"

namespace stockbench {

ExitStatus compare_command(const Options& options) {
  if (options.operands.size() != 2) throw InputError("compare takes two results: BASE.json NEW.json");
  const double threshold = options.threshold_percent();
  const ReadOptions reading{traits_of_workload, /*with_evidence=*/false};
  auto loading_base = std::async(std::launch::async, [&] { return load_result(options.operands[0], reading); });
  const Result now = load_result(options.operands[1], reading);
  const Comparison comparison = compare(loading_base.get(), now, threshold);
  if (options.format == "json") {
    print_result(dumped(comparison_json(comparison), 2) + "\n");
  } else if (options.format == "junit") {
    print_result(junit_xml(nullptr, &comparison));
  } else {
    print_result(comparison_text(comparison, options.markup()));
  }
  return comparison.status();
}

}  // namespace stockbench
