#include "part.hpp"

namespace {
__global__ void log_from_linked_library() { log_name("linked_library"); }
}  // namespace

void run_linked_library() { launch(log_from_linked_library, 1, 1); }
