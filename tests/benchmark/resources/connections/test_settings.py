import json
import subprocess

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from benchmark.catalog.needs import lacks
from benchmark.resources.connections import provision
from benchmark.resources.connections.models import Setting
from benchmark.resources.connections.overview import Entry, entries_of
from benchmark.resources.connections.secrets import Secrets
from tests.support import make_task

PAGE = "/suites/suite/settings/"


def test_a_task_waits_for_each_setting_and_a_secret_is_never_shown(users, client_for):
    task = make_task(sites=["shop"], secrets=["TOKEN"], hosts=["API.example.org"])
    assert lacks(task.current) == ["the site SHOP", "the secret TOKEN", "the host api.example.org"]
    client = client_for(users.researcher)
    assert client.get(PAGE).text.count(">missing<") == 3
    client.post(PAGE, {"kind": "site", "name": "SHOP", "value": "https://shop.example.org:7770/"})
    client.post(PAGE, {"kind": "secret", "name": "TOKEN", "value": "hunter2-hunter2"})
    page = client.post(PAGE, {"kind": "host", "name": "api.example.org"}, follow=True).text
    assert not lacks(task.current)
    assert "https://shop.example.org:7770" in page and "hunter2" not in page
    assert "hunter2" not in Setting.objects.get(kind="secret").stored
    client.post(PAGE, {"kind": "secret", "name": "TOKEN", "remove": ""})
    assert lacks(task.current) == ["the secret TOKEN"]


@pytest.mark.parametrize(
    ("kind", "name", "value", "cause"),
    [
        ("site", "SHOP", "file:///etc", "looks like https://"),
        ("site", "SHOP", "https://me:pw@shop.example.org", "no password"),
        ("site", "SHOP", "https://:pw@shop.example.org", "no password"),
        ("secret", "two words", "long enough", "is not a name"),
        ("secret", "PIN", "12", "at least 4"),
        ("host", "https://example.org/", "", "is not a host"),
        ("other", "X", "", "a site, an image, a secret or a host"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(users, client_for, kind, name, value, cause):
    make_task()
    form = {"kind": kind, "name": name, "value": value}
    assert cause in client_for(users.researcher).post(PAGE, form, follow=True).text
    assert not Setting.objects.exists()


def test_a_host_that_is_only_derived_from_an_osworld_task_is_listed(db):
    tabs = {"type": "chrome_open_tabs", "parameters": {"urls_to_open": ["https://docs.example.org/a"]}}
    task = make_task(snapshot="chrome", config=[tabs])
    assert entries_of(task.suite) == [Entry("host", "docs.example.org", tasks=1)]


def test_a_secret_stored_under_another_key_is_missing(db, settings):
    task = make_task(secrets=["TOKEN"])
    provision.store(task.suite_id, "secret", "TOKEN", "hunter2")
    settings.SECRET_KEY = "another"
    assert lacks(task.current) == ["the secret TOKEN"]


def test_the_command_reads_a_secret_from_standard_input(cli):
    setting = cli.popen("setting", "desktop", "secret", "token", "--json", stdin=subprocess.PIPE, stdout=-1)
    listed = json.loads(setting.communicate("hunter2\r\n")[0])["settings"]
    assert listed == [{"kind": "secret", "name": "TOKEN", "set": True, "tasks": 0, "address": ""}]


@seed(1)
@settings(max_examples=200, deadline=None)
@given(st.text('ab/é"& ', min_size=4, max_size=8), st.lists(st.text('ab/é"& ', max_size=6), max_size=4))
def test_concealing_leaves_no_secret_and_filling_undoes_it(secret, around):
    secrets, text = Secrets({"KEY": secret}), secret.join(around)
    concealed = secrets.conceal(text)
    assert secret not in concealed
    assert secrets.conceal(concealed) == concealed
    assert secrets.fill(concealed) == text


def test_escaped_partial_and_binary_copies_are_concealed_too():
    line = "A" * 40
    secrets = Secrets({"PASSWORD": 'p@ss "word"', "PEM": f"-----\n{line}\n-----"})
    said = ["pw=p%40ss%20%22word%22", r'{"pw": "p@ss \"word\""}', f"2: {line}", b'\0p@ss "word"\0']
    assert secrets.conceal(said) == [
        "pw=[encoded PASSWORD]",
        '{"pw": "[encoded PASSWORD]"}',
        "2: [part of PEM]",
        b"\0***********\0",
    ]
