#include "results/compare.h"

#include <future>

#include "cli/print_run.h"
#include "results/compare_pairs.h"
#include "results/result_file.h"
#include "session/catalog.h"

namespace stockbench {
namespace {

constexpr const char* kUsage = "compare takes two results, BASE.json NEW.json, or one that `run --against` wrote";

// The output and the exit status are those of the run that wrote it.
ExitStatus compare_sides_of_one(const Options& options) {
  const Result result = load_result(options.operands.front(), {traits_of_workload});
  if (!result.against) throw InputError("{}", kUsage);
  const Summary summary(result);
  const Comparison comparison =
      compare_pairs(result, options.threshold ? options.threshold_percent() : result.against->threshold_percent);
  if (options.format == "json") {
    print_result(dumped(comparison_json(comparison), 2) + "\n");
  } else {
    print_run(options, result, summary, &comparison);
  }
  return worse_of(summary.status(), comparison.status());
}

}  // namespace

ExitStatus compare_command(const Options& options) {
  if (options.operands.size() == 1) return compare_sides_of_one(options);
  if (options.operands.size() != 2) throw InputError("{}", kUsage);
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
    print_result(headline_text(comparison.status(), options.markup()) +
                 answer_text(nullptr, &comparison, options.markup()) + comparison_text(comparison, options.markup()));
  }
  return comparison.status();
}

}  // namespace stockbench
