#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/rpc/handlers.h"
#include "server/serving/loaded_models.h"

namespace maitre {

// Runs `answer`, which reads the revision that this server takes for a dataset's newest. If that
// has been pruned, the server catches up and runs it again. That is too late once a response has
// been sent, and the call is then ABORTED.
absl::Status AnswerFromKeptRevision(LoadedModels& models, Stream& stream,
                                    absl::FunctionRef<absl::Status(Stream&)> answer);

// Gives a handler that does so with answer(request, stream).
template <typename Request>
auto FromKeptRevision(LoadedModels& models, auto answer) {
  return [&models, answer](const Request& request, Stream& stream) {
    return AnswerFromKeptRevision(models, stream,
                                  [&](Stream& watched) { return answer(request, watched); });
  };
}

}  // namespace maitre
