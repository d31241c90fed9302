from vmcontrol.guest import warden


def test_a_process_that_ends_between_two_looks_holds_no_memory(monkeypatch):
    looks = iter([{b"RssAnon": 500_000}])
    monkeypatch.setattr(warden, "_figures", lambda _: next(looks, {}))
    assert warden._excess(200, 100_000, []) == ""
