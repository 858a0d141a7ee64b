import json
import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from accounts.local_admin import first_sign_in_path, how_to_sign_in
from accounts.models import ApiToken, SignInLink
from sandbox.errors import InputError

PASSWORD = "plum harbour 41"


@pytest.fixture
def add(db, capsys):
    def add(*arguments):
        call_command("user", "add", *arguments, "--json")
        return json.loads(capsys.readouterr().out)

    return add


def ask_for_work(token):
    headers = {"authorization": f"Token {token}"}
    return Client().post("/api/v1/reviews/next/", headers=headers).status_code


def test_a_token_carries_its_users_present_role(add):
    token = add("ann")["token"]
    assert ask_for_work(token) == 403
    call_command("user", "role", "ann", "reviewer")
    assert ask_for_work(token) == 204
    User.objects.update(is_active=False)
    assert ask_for_work(token) == 401


def test_only_hashes_are_stored_and_a_new_token_leaves_the_old_one(add, client):
    added = add("ann", "--role", "reviewer")
    stored = str([*ApiToken.objects.values(), *SignInLink.objects.values()])
    assert added["token"] not in stored and added["sign_in"].split("/")[-2] not in stored
    assert ask_for_work(ApiToken.objects.get().digest) == 401
    client.get(urlsplit(added["sign_in"]).path)
    token = re.search(r"Token (\w{40,})", client.post("/accounts/").text)[1]
    assert (ask_for_work(added["token"]), ask_for_work(token)) == (204, 204)
    assert token not in client.get("/accounts/").text


@pytest.mark.parametrize(
    "arguments",
    [["ann"], ["ANN"], ["a b"], ["bob", "--email", "x"], ["bob", "--email", "Ann@example.org"]],
)
def test_a_taken_or_malformed_name_or_address_is_refused(add, arguments):
    add("ann", "--email", "ann@example.org")
    with pytest.raises(InputError):
        add(*arguments)
    assert User.objects.count() == 1


def test_an_added_user_sets_a_password_and_signs_in_with_it(add, client):
    client.get(urlsplit(add("ann", "--email", "ann@example.org")["sign_in"]).path)
    client.post("/accounts/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    assert Client().post("/accounts/login/", {"login": "ann", "password": PASSWORD}).url == (
        "/accounts/"
    )


def test_signing_up_takes_a_confirmed_address_and_gives_the_submitter_role(db, client, mailoutbox):
    client.post("/accounts/signup/", {"username": "sam", "email": "s@x.org", "password1": PASSWORD})
    assert client.get("/accounts/").status_code == 302
    client.post(re.search(r"/accounts/confirm-email/\S+", mailoutbox[0].body)[0])
    assert "submitter" in client.get("/accounts/").text


def test_the_admins_link_works_once_and_within_a_day_and_there_is_no_password(db, client):
    stale = first_sign_in_path()
    SignInLink.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert client.get(stale).status_code == 403
    path = first_sign_in_path()
    assert not User.objects.get().has_usable_password()
    assert client.get(path).url == "/review/" and client.get("/admin/").status_code == 200
    assert (Client().get(path).status_code, first_sign_in_path()) == (403, None)


def test_the_local_admin_sets_a_password_and_is_always_told_how_to_get_in(db, client, mailoutbox):
    for _ in range(2):
        client.logout()
        assert client.get(re.search(r"/accounts/link/\S+", how_to_sign_in())[0]).url == "/review/"
    client.post("/accounts/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    assert "as admin with your password" in how_to_sign_in()
    signed_in = Client().post("/accounts/login/", {"login": "admin", "password": PASSWORD})
    assert (signed_in.url, mailoutbox) == ("/accounts/", [])


def test_tokens_are_listed_outlive_a_reload_and_can_be_revoked(add, client):
    added = add("ann", "--role", "reviewer")
    client.get(urlsplit(added["sign_in"]).path)
    token = re.search(r"Token (\w{40,})", client.post("/accounts/", {"name": "CI"}).text)[1]
    reloaded = client.post("/accounts/", {"name": "CI"}).text
    assert "it still works" in reloaded and ask_for_work(token) == 204
    first, second = re.findall(r"/accounts/tokens/\d+/revoke/", reloaded)
    stranger = Client()
    stranger.get(urlsplit(add("bob")["sign_in"]).path)
    assert (stranger.post(first).status_code, client.post(second).status_code) == (404, 302)
    assert (ask_for_work(added["token"]), ask_for_work(token)) == (204, 401)


def test_a_password_reset_ends_every_token(add, client, mailoutbox):
    token = add("ann", "--role", "reviewer", "--email", "ann@example.org")["token"]
    client.post("/accounts/password/reset/", {"email": "ann@example.org"})
    form = client.get(re.search(r"/accounts/password/reset/key/\S+", mailoutbox[0].body)[0]).url
    assert ask_for_work(token) == 204
    client.post(form, {"password1": PASSWORD, "password2": PASSWORD})
    assert ask_for_work(token) == 401


@pytest.mark.parametrize("later", [False, True])
def test_a_mistyped_address_is_corrected_and_its_link_ends(db, client, mailoutbox, later):
    cache.clear()
    client.post("/accounts/signup/", {"username": "sam", "email": "s@x.ogr", "password1": PASSWORD})
    Client().post("/accounts/correct-email/", {"email": "thief@x.org"})
    if later:
        client = Client()
        client.post("/accounts/login/", {"login": "sam", "password": PASSWORD})
    assert "s@x.ogr" in client.get("/accounts/confirm-email/").text
    client.post("/accounts/correct-email/", {"email": "S@x.org"})
    assert [mail.to for mail in mailoutbox] == [["s@x.ogr"], ["s@x.org"]]
    wrong, right = (re.search(r"/accounts/confirm-email/\S+", mail.body)[0] for mail in mailoutbox)
    assert Client().post(wrong).status_code == 404
    client.post(right)
    client.post("/accounts/correct-email/", {"email": "again@x.org"})
    assert User.objects.get().email == "s@x.org"
    signed_in = Client().post("/accounts/login/", {"login": "sam", "password": PASSWORD})
    assert signed_in.url == "/accounts/"
