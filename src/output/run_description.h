#pragma once

#include "results/summary.h"

// What ran, in words. Each is empty if there is nothing to say.

namespace stockbench {

// "MySQL 8.4.2 (private, durable commits), Redis 7.0.15, 2 cores"
std::string servers_text(const Environment& environment);
// "threads 100, requests 1,000, stock 500, pool 10", as far as the cells agree.
std::string load_text(const Summary& summary);
std::string scenario_description(const Summary& summary);
// One for each setting in which the cases differ, as in "precheck: on for a; off for b".
std::vector<std::string> case_differences(const Summary& summary);
// One for each script, URL, query and check.
std::vector<std::string> tested_items(const Summary& summary);
// The added delays as they really were, and the proxy.
std::vector<std::string> delay_sentences(const Summary& summary);

}  // namespace stockbench
