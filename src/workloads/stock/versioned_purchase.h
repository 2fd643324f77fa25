#pragma once

#include "workloads/stock/purchase.h"

namespace stockbench {

// A purchase of an entity with a version column: each write requires the version that was read, and raises it.
class VersionedPurchase : public Purchase {
 public:
  static constexpr const char* kColumn = "version BIGINT NOT NULL DEFAULT 0";

  using Purchase::Purchase;

 protected:
  std::optional<int64_t> read(size_t item) override {
    const SqlResult row = select(item, "remain, version");
    versions_[item] = row.number(0, 1);
    return row.number(0, 0);
  }

  Refusal write(size_t item) override {
    const bool current = update(item, fmt::format(", version = {}", versions_[item] + 1),
                                fmt::format(" AND version = {}", versions_[item]));
    return current ? Refusal() : Outcome::failed_conflict;
  }

  int64_t& version(size_t item) { return versions_[item]; }

 private:
  std::array<int64_t, kMaxItems> versions_{};
};

}  // namespace stockbench
