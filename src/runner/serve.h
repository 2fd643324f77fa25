#pragma once

#include "model/requests.h"
#include "workload/buyer.h"

namespace stockbench {

// One buyer thread's part of the runner: it takes requests from their arrival to their recorded answer.
class RequestServer {
 public:
  // On that thread. `requests` must outlive it.
  RequestServer(Instance& instance, size_t thread, const Requests& requests);

  // Retries as the settings allow. False if another thread had already started the request.
  // Throws an error that is not the request's own, such as a mistake in a script.
  bool serve(RequestId id, Nanos arrival);
  Counters& counters() { return buyer_.steps().counters(); }

 private:
  Request choose_request(RequestId id);
  Outcome attempt();
  // Throws the error again if it is not the request's own.
  Outcome outcome_of(const StoreError& error);
  bool was_lost_to_fault(const StoreError& error) const;
  bool may_retry(Outcome outcome, int64_t retries);
  void record_answer(Outcome outcome);

  const Requests& requests_;
  const MysqlThread library_state_;
  Buyer buyer_;
  std::unique_ptr<Client> client_;
};

}  // namespace stockbench
