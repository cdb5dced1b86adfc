#pragma once

#include <memory>

#include "server/rpc/services.h"

namespace maitre {

std::unique_ptr<grpc::Service> NewDatasetService(const Backend& backend);

}  // namespace maitre
