#include "workloads/service/service_application.h"

#include "model/requests.h"
#include "workload/buyer.h"
#include "workloads/service/client_pool.h"

namespace stockbench {
namespace {

class ServiceClient : public Client {
 public:
  ServiceClient(Buyer& buyer, const Endpoint& endpoint, std::deque<ClientPool>& pools)
      : buyer_(buyer), endpoint_(endpoint), pools_(pools) {}

  Outcome attempt() override {
    const Request& request = buyer_.request();
    ActiveStep step(buyer_.steps(), {Step::Kind::remote, Phase::service, "ask the service"});
    buyer_.attempt().note_commit_sent();  // from here on the service may commit, whatever we hear
    const HttpAnswer answer = pools_[endpoint_.url_index(request.id)].ask(request, buyer_.settings().quantity);
    const Outcome outcome = endpoint_.meaning_of(answer);
    // A success or a redirect that fits no rule is more likely a mistake in the rules than a failed purchase.
    constexpr long kFirstErrorStatus = 400;
    if (outcome == Outcome::failed_other && answer.status < kFirstErrorStatus) buyer_.record().set(Flag::unsettled);
    if (step.is_watched()) step.set_result(fmt::format("{} {}", answer.status, name_of(outcome)));
    if (is_failure(outcome) || outcome == Outcome::unknown) remark_on(answer);
    return outcome;
  }

 private:
  void remark_on(const HttpAnswer& answer) const {
    FirstMessage& remark = buyer_.history().messages->remark;
    if (remark.present()) return;
    const std::string what = answer.fate == HttpAnswer::Fate::answered
                                 ? fmt::format("an answer that fits no rule, with status {}", answer.status)
                                 : "no answer";
    remark.leave(fmt::format("Request {} got {}: {}", buyer_.request().id, what, endpoint_.safe_to_show(answer.body)));
  }

  Buyer& buyer_;
  const Endpoint& endpoint_;
  std::deque<ClientPool>& pools_;
};

class ServiceApplication : public Application {
 public:
  ServiceApplication(const Service& service, const Settings& settings) : endpoint_(service) {
    const int64_t requests = Requests(settings).count();
    const int64_t urls = std::ssize(service.urls);
    for (int64_t url = 0; url < urls; ++url) {
      const int64_t requests_to_url = (requests - url + urls - 1) / urls;
      ClientPool& pool = pools_.emplace_back(service, endpoint_, static_cast<size_t>(url));
      pool.open(std::min(settings.threads, requests_to_url));
    }
  }

  std::unique_ptr<Client> make_client(Buyer& buyer) override {
    return std::make_unique<ServiceClient>(buyer, endpoint_, pools_);
  }

 private:
  Endpoint endpoint_;
  std::deque<ClientPool> pools_;  // one for each URL
};

}  // namespace

std::unique_ptr<Application> make_service_application(const Service& service, const Settings& settings) {
  return std::make_unique<ServiceApplication>(service, settings);
}

}  // namespace stockbench
