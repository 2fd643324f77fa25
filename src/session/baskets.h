#pragma once

#include <string_view>
#include <vector>

#include "model/settings.h"

// A request's basket is the list of its products. These are about the baskets of the first two racing requests.

namespace stockbench {

// One copy of the settings for each way in which two baskets can overlap: the same products in the same order or in
// another, none, or some of the same at each pair of positions. Each has a seed that gives such baskets, and may have a
// smaller catalogue.
std::vector<Settings> ways_to_meet(const Settings& settings);

bool share_a_product(const Settings& settings, int64_t earlier_requests);
std::string_view describe_baskets(const Settings& settings, int64_t earlier_requests);
// Whether the requests together ask for more of some product than there is.
bool asks_for_more_than_stock(const Settings& settings);

}  // namespace stockbench
