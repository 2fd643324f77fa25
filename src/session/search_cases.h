#pragma once

#include "explore/schedule.h"
#include "workload/workload.h"

namespace stockbench {

struct SearchPlan {
  std::vector<SearchCase> cases;
  std::vector<std::string> left_out = {};  // sentences about what the cases do not cover
  std::string untested = {};               // why a search that finds nothing proves nothing; or empty
};

// The cases that `explore` searches. What neither `given` nor the workload's own defaults fix is chosen so that the
// buyers meet in each way, and run into each limit. Throws InputError.
SearchPlan plan_search(const Workload& workload, Values given);

enum class CellStock { chosen, kept };
// The cases for a cell of `run`: its guards and kinds of request, with two buyers. Throws InputError.
SearchPlan plan_search_of_cell(const Workload& workload, const Settings& settings, CellStock cell_stock);

// Nothing if it has two buyers or fewer.
std::optional<SearchCase> with_one_buyer_less(const SearchCase& search_case);

}  // namespace stockbench
