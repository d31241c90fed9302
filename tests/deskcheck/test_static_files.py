from django.templatetags.static import static


def test_only_this_releases_address_of_a_file_may_be_kept_for_good(client):
    addresses = (static("js/page.js"), "/static/v-000000000000/js/page.js", "/static/js/page.js")
    answers = [client.head(address) for address in addresses]
    assert [answer.status_code for answer in answers] == [200, 200, 200]
    assert ["immutable" in answer["Cache-Control"] for answer in answers] == [True, False, False]
