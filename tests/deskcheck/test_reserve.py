from deskcheck.server.reserve import Duty, Reserve


def test_a_worker_is_started_only_when_all_others_are_busy(tmp_path):
    workers = []
    reserve = Reserve(tmp_path / "lock", 2, lambda: workers.append(Duty(tmp_path / "lock")))

    def started():
        reserve.call_up_if_needed()
        return len(workers)

    assert [started(), started()] == [1, 1]
    with workers[0].busy():
        assert [started(), started()] == [2, 2]
        with workers[1].busy():
            assert started() == 2
