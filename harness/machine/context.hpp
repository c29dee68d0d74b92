// Describes this machine and this executable.
#pragma once

#include "harness/model/context.hpp"
#include "harness/model/listing.hpp"

namespace poolbench::detail {

Machine this_machine();
/// Tells apart machines that are alike.
std::string this_host();
Context this_context();
/// Leaves the wire's version to the caller.
Listing this_listing();

/// Of poolbench itself.
Build harness_build();

}  // namespace poolbench::detail
