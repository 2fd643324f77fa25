// The user's own running service. Its guard is whatever it really does; the scenario's [service] table says how to
// ask it and how to read its tables.
#include "service/client_pool.h"
#include "service/service_stockroom.h"
#include "shop/buyer.h"

namespace stockbench {
namespace {

class Http : public Strategy {
 public:
  explicit Http(Instance& instance) : endpoint_(*instance.shop().service) {
    const Service& service = *instance.shop().service;
    const Settings& settings = instance.shop().settings;
    const int64_t requests = Requests(settings).count();
    const int64_t urls = std::ssize(service.urls);
    for (int64_t url = 0; url < urls; ++url) {
      const int64_t requests_to_url = (requests - url + urls - 1) / urls;
      pools_.emplace_back(service, endpoint_, static_cast<size_t>(url))
          .open(std::min(settings.threads, requests_to_url));
    }
  }

  Outcome attempt(Buyer& buyer) override {
    ActiveStep step(buyer.steps(), {Step::Kind::http, Phase::service, "ask the service"});
    buyer.record().set(Flag::commit_sent);  // from here on the service may commit, whatever we hear
    const HttpAnswer answer =
        pools_[endpoint_.url_index(buyer.request().id)].ask(buyer.request(), buyer.settings().quantity);
    const Outcome outcome = endpoint_.meaning_of(answer);
    // A success or a redirect that fits no rule is more likely a slip in the rules than a sale that the buyer was not
    // told of.
    if (outcome == Outcome::failed_other && answer.status < 400) buyer.record().set(Flag::unsettled);
    if (step.watched()) step.set_result(fmt::format("{} {}", answer.status, name_of(outcome)));

    FirstMessage& remark = buyer.instance().history().control().remark;
    if ((is_failure(outcome) || outcome == Outcome::unknown) && !remark.present()) {
      const bool answered = answer.fate == HttpAnswer::Fate::answered;
      remark.leave(fmt::format(
          "Request {} got {}: {}", buyer.request().id,
          answered ? fmt::format("an answer that fits no rule, with status {}", answer.status) : "no answer",
          endpoint_.safe_to_show(answer.body)));
    }
    return outcome;
  }

 private:
  Endpoint endpoint_;
  std::deque<ClientPool> pools_;
};

const Registration kHttp({
    .name = "http",
    .summary = "your running service, as a scenario's [service] table describes it",
    .guarantee = "Whatever your service gives. It is audited from its answers and from your SQL.",
    .settings = {.ignores = {"instances",  "items",        "item-order", "unique-key",  "cancel-share",
                             "pool",       "pool-timeout", "orders",     "foreign-key", "isolation",
                             "early-read", "precheck",     "lock-wait",  "max-retries", "backoff",
                             "jitter",     "work",         "stall",      "stall-share", "fault"}},
    .create = make_strategy<Http>,
    .needs_service = true,
    .stack_bytes = size_t{1} << 20,
    .stockroom = make_stockroom<ServiceStockroom>,
});

}  // namespace
}  // namespace stockbench
