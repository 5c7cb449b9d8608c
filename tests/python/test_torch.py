import pytest

SETUP_CODE = """
    import torch
    from torch_extension import log_values
    values = torch.tensor([0.5, 2], dtype=torch.half, device="cuda")
    """


@pytest.fixture(autouse=True)
def _torch(gpu):
    pytest.importorskip("torch")


def test_half_values_are_logged_on_the_current_stream(run_script):
    stdout, stderr = run_script(
        SETUP_CODE,
        """
        with gridlog.Recorder() as recorder, torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(10**8)
            log_values(values.add_(1), 0)
            print([record.args for record in recorder.drain()])
        """,
    )
    assert (stdout, stderr) == (f"{[(1.5,) * 4, (3.0,) * 4, (1.5,), (3.0,)]}\n", "")


@pytest.mark.parametrize("recorder_start", ["before", "after"])
def test_each_graph_replay_gets_its_own_launches(run_script, recorder_start):
    create_recorder = "recorder = gridlog.Recorder()"
    stdout, stderr = run_script(
        SETUP_CODE,
        create_recorder if recorder_start == "before" else "",
        """
        graphs = [torch.cuda.CUDAGraph() for _ in range(2)]
        for graph, step in zip(graphs, (1, 10)):
            with torch.cuda.graph(graph):
                log_values(values.add_(step), 0)
                log_values(values.neg(), 0)
        """,
        create_recorder if recorder_start == "after" else "",
        """
        for index in (1, 0, 0, 1):
            graphs[index].replay()
        log_values(values, 0)
        graphs[0].replay()
        print(*recorder.drain().columns("%.1f")["value1"])
        """,
    )

    def get_replay_values(offset):
        return [0.5 + offset, 2.0 + offset, -0.5 - offset, -2.0 - offset]

    expected = [
        *get_replay_values(10),
        *get_replay_values(11),
        *get_replay_values(12),
        *get_replay_values(22),
        22.5,
        24.0,
        *get_replay_values(23),
    ]
    assert (list(map(float, stdout.split())), stderr) == (expected, "")


def test_records_are_drained_after_an_illegal_address(run_script):
    stdout, _ = run_script(
        SETUP_CODE,
        """
        import os
        with gridlog.Recorder() as recorder:
            log_values(values, 8)
            try:
                torch.cuda.synchronize()
            except RuntimeError:
                log = recorder.drain()
        print(len(log), "ILLEGAL_ADDRESS" in log.report.fault)
        """,
    )
    assert stdout == "4 True\n"
