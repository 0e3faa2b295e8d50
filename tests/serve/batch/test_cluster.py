import pytest


def test_a_local_ray_gives_the_same_output_as_a_local_run(pages, extract, tmp_path):
    pytest.importorskip("ray")
    pages(*range(20), "crash", "bug", *range(20))
    local = extract()
    on_ray = extract("--engine", "ray", "--workers", 2)
    assert on_ray.stdout == local.stdout and on_ray.stdout.count("\n") == 42
    assert on_ray.returncode == 1 and "42 pages, 2 errors" in on_ray.stderr
