#include "part.hpp"

namespace {
__global__ void log_from_plugin() { log_name("plugin"); }
}  // namespace

void run_plugin() { launch(log_from_plugin, 1, 1); }
