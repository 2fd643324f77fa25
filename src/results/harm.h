#pragma once

#include <array>
#include <string_view>

#include "results/column.h"

namespace stockbench {

// A count of what went wrong with the data.
struct HarmColumn {
  Column column;
  std::string_view heading;
  std::string_view noun;  // for one of them
};

inline constexpr std::array kHarmColumns = {
    HarmColumn{Column::lost_updates, "lost", "lost update"},
    HarmColumn{Column::oversold, "oversold", "oversold unit"},
    HarmColumn{Column::duplicates, "duplicates", "duplicate order"},
    HarmColumn{Column::missing_orders, "missing orders", "missing order"},
    HarmColumn{Column::orphan_orders, "orphan orders", "orphan order"},
    HarmColumn{Column::failed_checks, "failed checks", "failed check"},
    HarmColumn{Column::stale_writes, "stale writes", "stale write"},
    HarmColumn{Column::undersold, "undersold", "unsold unit"},
};

}  // namespace stockbench
