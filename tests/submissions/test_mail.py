"""Mail as a public site sends it: through SMTP, from steps that the site and a worker take."""

import contextlib
import email
import email.policy
import http.client
import re
import socket
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from django.contrib.auth.models import User
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from accounts import mail
from accounts.models import Mail
from tests.installation import wait_until
from tests.submissions.labs import KEY, file_form, text_of
from tests.submissions.test_site import Site, holding_after, open_site  # noqa: F401

# A mail reader would decode this, and a careless sender would start a header after it.
TYPED, NAME = "=?utf-8?q?Ibis?=\r\nBcc: eve@example.org", "=?utf-8?q?Ibis?= Bcc: eve@example.org"


class MailServer:
    """It refuses connections until it is started."""

    def __init__(self):
        # Bound all the while, or another test could be given the port.
        self._held = socket.socket()
        self._held.bind(("127.0.0.1", 0))
        self.port, self.received = self._held.getsockname()[1], []
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=90
        )

    def start(self):
        self._held.close()
        self._controller.start()

    def close(self):
        self._held.close()
        self._controller.stop(no_assert=True)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((envelope.rcpt_tos, message))
        return "250 OK"

    def takes(self, *expected):
        """Exactly these come next, each as "lab: subject". Returns their bodies, in this order."""
        wait_until(lambda: len(self.received) >= len(expected))
        bodies = {}
        for (address,), message in [self.received.pop(0) for _ in expected]:
            assert (message["To"], message["Bcc"]) == (address, None)
            subject = message["Subject"].removeprefix("[Twentyfold] ")
            bodies[f"{address.partition('@')[0]}: {subject}"] = message.get_content()
        assert sorted(bodies) == sorted(expected)
        return [bodies[each] for each in expected]


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    yield server
    server.close()


def send(site, method, path, headers, form=None):
    body = form and encode_multipart(BOUNDARY, form)
    with contextlib.closing(http.client.HTTPConnection(urlsplit(site.url).netloc)) as connection:
        connection.request(method, path, body, headers | {"Content-Type": MULTIPART_CONTENT})
        response = connection.getresponse()
        assert response.status < 400, response.read()
        return response.headers, response.read().decode()


def session_of(site, link):
    headers, _ = send(site, "GET", urlsplit(link).path, {})
    cookies = dict(each.split(";")[0].split("=") for each in headers.get_all("Set-Cookie"))
    joined = "; ".join(map("=".join, cookies.items()))
    return {"Cookie": joined, "X-CSRFToken": cookies["csrftoken"]}


@pytest.mark.parametrize("stack_or_none", ["production"], indirect=True)
def test_each_step_of_a_submission_and_a_dispute_is_mailed(
    twentyfold,
    stack_or_none,
    open_site,  # noqa: F811
    model,
    perfect,
    smtp,
):
    twentyfold.env |= {"TWENTYFOLD_REVIEWS_REQUIRED": "1", "TWENTYFOLD_AUDIT_RATE": "0"}
    # Only the site is told of the mail server.
    stack_or_none.worker()
    twentyfold.env["TWENTYFOLD_EMAIL_URL"] = f"smtp://127.0.0.1:{smtp.port}"
    admin, submitter = (
        twentyfold.json("user", "add", name, "--role", role, "--email", f"{name}@example.org")
        for name, role in (("olga", "admin"), ("lab", "submitter"))
    )
    olga, lab, gate = admin["token"], submitter["token"], holding_after(0, model, perfect)
    fields = {"board": open_site, "model": "openai-chat:heron", "base_url": model.url}
    fields |= {"api_key": KEY, "budget_usd": 9, "price_input": 1, "price_output": 2}

    with contextlib.closing(Site(twentyfold)) as site:
        browser = session_of(site, admin["sign_in"])

        def submit(name):
            return site.api(lab, "submissions/", fields | {"name": name})["id"]

        def step(token, id, name, **body):
            return site.api(token, f"submissions/{id}/{name}/", body)["status"]

        def operations():
            return send(site, "GET", "/operations/", browser)[1]

        assert step(lab, submit(TYPED), "cancel") == "cancelled"
        wait_until(lambda: re.search(r"has not taken [1-3] mail", operations()))
        smtp.start()
        cancelled = f"{NAME} was cancelled by its submitter"
        smtp.takes(f"olga: {NAME} waits for approval", f"olga: {cancelled}", f"lab: {cancelled}")
        wait_until(lambda: "has not taken" not in operations())

        step(olga, submit("Héron 鷺"), "decline", reason="It is a duplicate.")
        _, declined = smtp.takes("olga: Héron 鷺 waits for approval", "lab: Héron 鷺 was declined")
        assert "It is a duplicate." in declined and f"{site.url}/submissions/2/" in declined

        token = {"Authorization": f"Token {lab}"}
        send(site, "POST", "/api/v1/submissions/", token, file_form(b"task,trial,passed\na,x,1\n"))
        for body in smtp.takes("lab: Egret could not be read", "olga: Egret could not be read"):
            assert "line 2" in body

        step(olga, id := submit("Heron"), "approve")
        smtp.takes("olga: Heron waits for approval", "lab: Heron was approved")
        step(lab, id, "pause")
        smtp.takes("lab: Heron is paused")
        gate.set()
        step(lab, id, "resume")
        smtp.takes("lab: Heron has finished")
        step(lab, id, "publish")
        smtp.takes("lab: Heron was published", "olga: Heron was published")

        slug = site.api(lab, f"submissions/{id}/")["campaign"]
        trial = site.api(lab, f"trials/?campaign={slug}")["results"][0]["id"]
        site.api(lab, f"trials/{trial}/disputes/", {"reason": "It paid too much."})
        _, blind = smtp.takes("lab: Your dispute was received", "olga: A verdict is disputed")
        assert not re.search("lab|Heron|too much", blind)
        item = site.api(olga, "reviews/next/", {})["id"]
        site.api(olga, f"reviews/{item}/decision/", {"outcome": "pass", "reason": "It is right."})
        assert "It is right." in smtp.takes("lab: Your dispute has been ruled on")[0]
        for answer, mails in {
            "decline": ["lab: Your request to reopen was declined"],
            "reopen": [
                "lab: Your dispute is open again",
                "lab: Your request to reopen was granted",
            ],
        }.items():
            site.api(lab, f"reviews/{item}/reopen-requests/", {"reason": "Look again."})
            assert "Look again." in smtp.takes("olga: A request to reopen waits")[0]
            send(site, "POST", f"/audit/{item}/{answer}/", browser, {"reason": "I have looked."})
            assert "I have looked." in smtp.takes(*mails)[0]
        [(task,)] = stack_or_none.sql("SELECT task_id FROM benchmark_trial WHERE id = %s", trial)
        send(site, "POST", f"/tasks/{task}/retire/", browser, {"reason": "It is ambiguous."})
        assert "It is ambiguous." in smtp.takes("lab: Your dispute is closed")[0]

        step(lab, id, "withdraw")
        smtp.takes(*(f"{who}: Heron was withdrawn by its submitter" for who in ("lab", "olga")))
        wait_until(lambda: not stack_or_none.sql("SELECT 1 FROM accounts_mail"))
    assert not smtp.received


def test_a_refused_address_holds_up_no_other_and_is_given_up_after_a_week(db, smtp, settings):
    settings.RETRY_SECONDS = 1
    smtp.start()
    people = [User(email=f"{name}@example.org") for name in ("gone", "lab")]
    mail.send(people, "News", ["Text"], "/")
    for _ in range(2):
        mail.deliver()
    smtp.takes("lab: News")
    assert "No such mailbox" in Mail.objects.get(failures=1).failure
    Mail.objects.update(due_at=timezone.now(), created_at=timezone.now() - timedelta(days=8))
    mail.deliver()
    assert not Mail.objects.exists()


def test_an_account_outlasts_a_mail_server_that_is_down(db, smtp, client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"confirm_email": None}
    ada = {"username": "ada", "email": "ada@example.org", "password1": "a long pass phrase"}
    page = text_of(client.post("/accounts/signup/", ada, follow=True))
    assert "did not take the mail" in page and "Confirmation email sent" not in page
    smtp.start()
    client.post("/accounts/login/", {"login": "ada", "password": ada["password1"]})
    assert "/confirm-email/" in smtp.takes("ada: Please Confirm Your Email Address")[0]
