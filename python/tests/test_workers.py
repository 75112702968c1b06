"""Functions travel to other processes."""

import copy
import multiprocessing
import operator
import os
import pickle

import distributed
import numpy as np
import pytest

import loopc

SOURCE = """
export fn total<T>(x: [n]T) -> T { var sum: T = 0; for i in 0..n { sum += x[i]; } return sum; }
export fn pick(x: [n]f64, at: i64) -> f64 { return x[at]; }
"""


@pytest.fixture(scope="module")
def k():
    return loopc.compile(SOURCE, level=1)


def test_a_pickle_holds_the_options_and_every_file(tmp_path):
    files = {
        "k.loop": 'use "lib.loop"; export fn second(x: [n]i64) -> i64 { return twice(x[1]); }',
        "lib.loop": "fn twice(x: i64) -> i64 { return 2 * x; }",
        "axioms.loop": "axiom double(x: i64): twice(x) => x + x;",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    k = loopc.load(tmp_path / "k.loop", unchecked=True, axioms=tmp_path / "axioms.loop")
    for name in files:
        (tmp_path / name).unlink()
    whole, function = pickle.loads(pickle.dumps((k, k.second)))
    assert function is whole.second is not k.second
    assert function(np.array([1, 21])[:1]) == 42
    assert "double" in whole.explain()
    assert copy.deepcopy(k.second)(np.array([0, 4])) == 8


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_pool_of_processes(k, method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(k.total, [np.arange(5), np.ones(3, np.float32)]) == [10, 3]
        with pytest.raises(loopc.Trap, match="index 5 is out of bounds"):
            pool.apply(k.pick, (np.ones(1), 5))
        with pytest.raises(loopc.CompileError):
            pool.apply(k.total, (np.ones(1, np.bool_),))


def test_a_child_of_a_fork_starts_its_own_threads(script):
    code = """
        import multiprocessing, os, warnings, loopc, numpy as np
        warnings.simplefilter("ignore", DeprecationWarning)
        source = "export fn roots(x: [n]f64, y: mut [n]f64) { for i in 0..n { y[i] = sqrt(x[i]); } }"
        k = loopc.compile(source, parallel=True)
        def work():
            before = len(os.listdir("/proc/self/task"))
            return float(k.roots(np.full(8_000_000, 4.0)).mean()), len(os.listdir("/proc/self/task")) - before
        first = work()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(first, pool.apply(work), work())
    """
    assert script(code, env={**os.environ, "LOOPC_THREADS": "2"}) == "(2.0, 1) (2.0, 1) (2.0, 0)\n"


def test_a_local_dask_cluster(k):
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=2, processes=True, host="127.0.0.1", dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    )
    with cluster, distributed.Client(cluster) as client:
        chunks = [np.arange(size, dtype=dtype) for size in range(8) for dtype in (np.int32, np.float64)]
        assert client.gather(client.map(k.total, chunks)) == [chunk.sum() for chunk in chunks]
        assert client.submit(operator.methodcaller("pick", np.arange(3.0), 2), k).result() == 2
        assert os.getpid() not in client.run(os.getpid).values()
        with pytest.raises(loopc.Trap, match="out of bounds"):
            client.submit(k.pick, np.ones(1), 5).result()
