#include <cuda.h>
#include <doctest/doctest.h>

#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

__global__ void log_name(char name) { GRIDLOG_PRINTF("%c%u ", name, threadIdx.x); }

__global__ void log_name_slowly(char name) {
  for (int step = 0; step < 3; ++step) {
    __nanosleep(300'000);
    GRIDLOG_PRINTF("%c%u ", name, threadIdx.x);
  }
}

// Returns the expected text for one launch of `log_name` per character of `names`.
std::string format_launches(const std::string& names) {
  std::string text;
  for (const char name : names) text += format_c_style("%c0 %c1 ", name, name);
  return text;
}

struct graph_fixture {
  graph_fixture() { check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); }
  ~graph_fixture() { cudaStreamDestroy(stream); }

  void launch_kernels(const std::string& names) const {
    for (const char name : names) log_name<<<1, 2, 0, stream>>>(name);
  }

  cudaGraph_t capture_graph(const std::string& names) const {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_kernels(names);
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamEndCapture(stream, &graph));
    return graph;
  }

  cudaGraphExec_t build_graph(const std::string& names) const {
    cudaGraphExec_t instance = nullptr;
    check_cuda(cudaGraphInstantiate(&instance, capture_graph(names)));
    return instance;
  }

  void launch_graph(cudaGraphExec_t graph) const { check_cuda(cudaGraphLaunch(graph, stream)); }

  cudaStream_t stream = nullptr;
};

}  // namespace

TEST_CASE_FIXTURE(graph_fixture,
                  "graph launches and kernel launches are printed in submission order") {
  const cudaGraphExec_t early_graph = build_graph("ab");  // before any recorder exists
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    gridlog::recorder recorder(make_ring_options(4 << 20, placement));
    cudaGraphExec_t late_graph = nullptr;
    check_cuda(cudaGraphInstantiateWithFlags(&late_graph, capture_graph("c")));
    std::string names;
    for (int iteration = 0; iteration < 1000; ++iteration) {
      launch_kernels("p");
      launch_graph(late_graph);
      launch_graph(early_graph);
      launch_graph(early_graph);
      names += "pcabab";
    }
    const gridlog::capture log = recorder.drain();
    CHECK(describe_difference(log.text(), format_launches(names)) == "");
    CHECK(log.size() == 2 * names.size());
    CHECK((*std::next(log.begin(), 11)).launch() == 5);
    CHECK(log.report().ok());
  }
}

TEST_CASE_FIXTURE(graph_fixture,
                  "a kernel that overlaps graph launches is printed in submission order") {
  gridlog::recorder recorder;
  const cudaGraphExec_t graph = build_graph("a");
  const graph_fixture other;
  launch_graph(graph);
  log_name_slowly<<<1, 2, 0, other.stream>>>('s');
  for (int iteration = 0; iteration < 200; ++iteration) launch_graph(graph);
  CHECK(describe_difference(recorder.drain().text(), format_launches("a") + "s0 s0 s0 s1 s1 s1 " +
                                                         format_launches(std::string(200, 'a'))) ==
        "");
}

TEST_CASE_FIXTURE(graph_fixture,
                  "launch order is preserved for updated graphs and for thousands of graphs") {
  gridlog::recorder recorder;
  cudaGraphExec_t graph = nullptr;
  cudaGraphInstantiateParams parameters{};
  check_cuda(cudaGraphInstantiateWithParams(&graph, capture_graph("ab"), &parameters));
  launch_graph(graph);
  cudaGraphExecUpdateResultInfo result{};
  check_cuda(cudaGraphExecUpdate(graph, capture_graph("cd"), &result));
  launch_graph(graph);
  std::string names = "abcd";
  for (int iteration = 0; iteration < 4200; ++iteration) {
    const cudaGraphExec_t temporary = build_graph("e");
    launch_kernels("p");
    launch_graph(temporary);
    launch_graph(temporary);
    check_cuda(cudaGraphExecDestroy(temporary));
    names += "pee";
  }
  CHECK(describe_difference(recorder.drain().text(), format_launches(names)) == "");
}

TEST_CASE_FIXTURE(graph_fixture, "graph launches on the default streams are distinguished") {
  gridlog::recorder recorder;
  const cudaGraphExec_t graph = build_graph("ab");
  for (cudaStream_t default_stream : {cudaStream_t{}, cudaStream_t{}, cudaStreamPerThread}) {
    check_cuda(cudaGraphLaunch(graph, default_stream));
  }
  CHECK(recorder.drain().text() == format_launches("ababab"));
}

TEST_CASE_FIXTURE(graph_fixture, "graph launch order is preserved in a large backlog") {
  gridlog::recorder recorder(make_ring_options(64 << 20, gridlog::ring_placement::device));
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  log_name<<<20000, 2, 0, stream>>>('a');
  launch_kernels("b");
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t graph = nullptr;
  check_cuda(cudaStreamEndCapture(stream, &captured));
  check_cuda(cudaGraphInstantiate(&graph, captured));
  std::string names;
  for (int iteration = 0; iteration < 20; ++iteration) {
    launch_graph(graph);
    launch_kernels("p");
    names += std::string(20000, 'a') + "bp";
  }
  CHECK(describe_difference(recorder.drain().text(), format_launches(names)) == "");
}

TEST_CASE_FIXTURE(graph_fixture, "marks separate graph launches that gridlog does not intercept") {
  decltype(&cuGraphLaunch) launch_unhooked = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(
      "cuGraphLaunch", reinterpret_cast<void**>(&launch_unhooked), 12000, cudaEnableDefault));
  gridlog::recorder recorder;
  const cudaGraphExec_t unmarked = build_graph("ab");
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  recorder.mark(stream, "100% {inside}");
  launch_kernels("cd");
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t marked = nullptr;
  check_cuda(cudaStreamEndCapture(stream, &graph));
  check_cuda(cudaGraphInstantiate(&marked, graph));

  std::string expected;
  for (int iteration = 0; iteration < 300; ++iteration) {
    const std::string label = iteration % 2 == 0 ? format_c_style("round %d", iteration) : "";
    recorder.mark(stream, label);
    REQUIRE(launch_unhooked(unmarked, stream) == CUDA_SUCCESS);
    launch_kernels("p");
    REQUIRE(launch_unhooked(marked, stream) == CUDA_SUCCESS);
    REQUIRE(launch_unhooked(marked, stream) == CUDA_SUCCESS);
    launch_graph(marked);
    launch_graph(unmarked);
    expected += (label.empty() ? "" : label + "\n") + format_launches("abp");
    for (int i = 0; i < 3; ++i) expected += "100% {inside}\n" + format_launches("cd");
    expected += format_launches("ab");
  }
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
  CHECK_THROWS_AS(recorder.mark(stream, std::string(256, 'x')), gridlog::error);
}
