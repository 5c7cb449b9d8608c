from pathlib import Path

import numpy as np
import pytest

SAMPLES = Path(__file__).parents[2] / "samples/python"


@pytest.fixture
def run_sample(gpu, run_script):
    def get_output_lines(name):
        pytest.importorskip(name.partition("_")[0])
        stdout, stderr = run_script((SAMPLES / f"{name}.py").read_text())
        assert "gridlog" not in stderr
        return stdout.splitlines()

    return get_output_lines


def test_cupy_sample_prints_items_in_order_and_sums_a_column(run_sample):
    *items, total = run_sample("cupy_items")
    assert items == [f"item {i} has root {i**0.5:.3f}" for i in range(0, 5000, 1000)]
    assert total.endswith("add up to 194.36")


def test_pycuda_sample_dumps_each_element_of_the_product(run_sample):
    a = np.arange(9).reshape(3, 3)
    sums = [f"row={row} col={col} sum={total}" for (row, col), total in np.ndenumerate(a @ a.T)]
    assert run_sample("pycuda_product") == [*sums, "it matches NumPy: True"]


def test_torch_sample_reports_the_first_overflow(run_sample):
    assert run_sample("torch_overflow") == [
        "[info] launch 0 block 0 thread 0: x=2 squared=4",
        "[info] launch 1 block 0 thread 0: x=4 squared=16",
        "[info] launch 2 block 0 thread 0: x=16 squared=256",
        "[error] launch 2 block 0 thread 2: square.cu:7: check failed: isfinite(squared): "
        "625 is too large",
    ]
