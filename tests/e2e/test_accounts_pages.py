import pytest

from tests.e2e.inspection import flaws
from tests.support import make_task


@pytest.mark.sweep
def test_an_admin_makes_a_suite_private_and_is_warned_before_signing_out(page_for, users):
    make_task(suite="held-out")
    users.admin.set_unusable_password()
    users.admin.save()
    page, viewer = page_for(users.admin), page_for(users.viewer)
    page.goto("/groups/")
    page.get_by_label("Name").fill("evaluation")
    page.get_by_role("button", name="Make the group").click()
    page.get_by_label("researcher").check()
    assert not flaws(page)
    page.get_by_role("button", name="Save the members").click()
    page.goto("/suites/held-out/")
    page.get_by_role("link", name="Who can see it").click()
    page.get_by_label("evaluation").check()
    assert not flaws(page)
    page.get_by_role("button", name="Make it private").click()
    page.get_by_text("Only admins and evaluation can now see held-out.").wait_for()
    assert not flaws(page)
    assert viewer.goto("/suites/held-out/").status == 404
    page.locator("summary", has_text="admin").click()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("link", name="Set a password").wait_for()
    assert not flaws(page)
    page.get_by_role("button", name="Sign out anyway").click()
    page.wait_for_url("**/sign-in/")
