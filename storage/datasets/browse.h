// Searching a dataset's newest revision. protos/maitre/v1/browse.proto says what is found.
#pragma once

#include "absl/status/statusor.h"
#include "maitre/v1/browse.pb.h"
#include "storage/paging.h"
#include "storage/postgres/database.h"

namespace maitre::storage {

absl::StatusOr<v1::ListBusinessesResponse> ListBusinesses(Database& database,
                                                          const v1::ListBusinessesRequest& request);

absl::StatusOr<v1::ListUsersResponse> ListUsers(Database& database,
                                                const v1::ListUsersRequest& request);

}  // namespace maitre::storage
