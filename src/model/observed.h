#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace stockbench {

struct OrderRow {
  int64_t id, user, product, quantity;
};

// What a workload reads back from the servers once every connection of the run has ended.
struct Observed {
  std::vector<int64_t> stock;             // product n is at n - 1
  std::vector<int64_t> second_copy = {};  // of a strategy that keeps the stock in two places

  std::optional<int64_t> order_rows = {};
  std::optional<std::vector<bool>> has_order = {};  // request n is at n - 1; where rows can be matched to requests
  std::optional<std::vector<int64_t>> buyers = {};  // or else the user of each row, if that is known
  std::vector<OrderRow> contents = {};              // where the user's own SQL wrote the rows
};

}  // namespace stockbench
