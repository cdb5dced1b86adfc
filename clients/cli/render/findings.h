// The findings of an audit, for people.
#pragma once

#include <string>

#include "maitre/v1/audit.pb.h"

namespace maitre::cli {

// A paragraph: whom to call, the listed hours above the inferred ones, and what the reviews say of
// them. A restaurant in a new region has no listed hours, and so no suspicion.
std::string Render(const v1::AuditFinding& finding, int rank);

// Part of a line: "1 Elm St, Mesa, AZ 85201".
std::string Address(const v1::Business& business);

}  // namespace maitre::cli
