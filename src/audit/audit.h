#pragma once

#include <string>
#include <vector>

#include "history/record.h"
#include "model/observed.h"
#include "model/verdict.h"

namespace stockbench {

struct Finding {
  std::string kind;
  std::string text;
  std::vector<RequestId> requests = {};  // the example, if it has one
};

// The counts are the result's columns of the same names; nothing means that it could not be known.
struct Audit {
  using Count = std::optional<int64_t>;

  Verdict verdict = Verdict::correct;
  std::array<int64_t, kOutcomeNames.size()> outcomes{};
  Count final_stock, order_rows, lost_updates, stale_writes, oversold, undersold;
  Count duplicates, missing_orders, orphan_orders, overtaken;
  std::vector<Finding> findings;

  int64_t told(Outcome outcome) const { return outcomes[static_cast<size_t>(outcome)]; }
  int64_t failed() const;
};

// Compares what each buyer was told with what the servers hold. It does not know which strategy ran.
Audit audit(const Settings& settings, const HistoryView& history, const Observed& state);

}  // namespace stockbench
