"""The local agents share the machine's cores."""

from farshore.local.threads import trainer_env


def test_cores_are_shared_unless_the_user_gives_a_number(monkeypatch):
    monkeypatch.setattr("psutil.Process.cpu_affinity", lambda process: list(range(16)))
    monkeypatch.setattr("os.environ", {})
    assert [trainer_env(agents)["OMP_NUM_THREADS"] for agents in (1, 5, 40)] == ["16", "3", "1"]

    given = {"OMP_NUM_THREADS": "2", "CUDA_VISIBLE_DEVICES": "1"}
    monkeypatch.setattr("os.environ", given | {"AWS_SECRET_ACCESS_KEY": "hunter2"})
    env = trainer_env(5)
    assert env.items() >= (given | {"MKL_NUM_THREADS": "2"}).items()
    assert "AWS_SECRET_ACCESS_KEY" not in env
