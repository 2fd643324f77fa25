#include <future>

#include "cli/options.h"
#include "results/result_file.h"

namespace stockbench {

ExitStatus compare_command(const Options& options) {
  if (options.operands.size() != 2) throw InputError("compare takes two results: BASE.json NEW.json");
  const double threshold = options.threshold_percent();
  auto loading_base = std::async(std::launch::async, [&] { return load_result(options.operands[0], Evidence::skip); });
  const Result now = load_result(options.operands[1], Evidence::skip);
  const Comparison comparison = compare(loading_base.get(), now, threshold);
  print_result(options.format == "json"    ? dumped(comparison_json(comparison), 2) + "\n"
               : options.format == "junit" ? junit_xml(nullptr, &comparison)
                                           : comparison_text(comparison, options.markup()));
  return comparison.status();
}

}  // namespace stockbench
