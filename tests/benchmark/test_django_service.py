"""A Django service on SQLite, whose API spells keys and times otherwise than its database."""

import json

import pytest
from django.core.management import call_command

from benchmark.suites.draft_folder import _advice
from sandbox.errors import InputError
from sandbox.formats import load_suite
from sandbox.grading.diff import Difference, DifferenceKind
from tests.benchmark.test_drafting import drafted, exchange, talk, write_log
from tests.sandbox.test_http_backends import write

SERVICE = {
    "manage.py": """
        import os
        from django.conf import settings
        from django.core.management import execute_from_command_line

        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": os.environ["DB"]}
        settings.configure(
            SECRET_KEY="test", ALLOWED_HOSTS=["localhost"], ROOT_URLCONF="club.urls",
            INSTALLED_APPS=["django.contrib.contenttypes", "club"], TIME_ZONE="UTC",
            DATABASES={"default": database},
            DEFAULT_AUTO_FIELD="django.db.models.AutoField",
            REST_FRAMEWORK={"UNAUTHENTICATED_USER": None},
        )
        execute_from_command_line()
    """,
    "club/__init__.py": "",
    "club/models.py": """
        import uuid
        from django.db import models

        class Perk(models.Model):
            code = models.SlugField(unique=True)

        class Member(models.Model):
            id = models.UUIDField(primary_key=True, default=uuid.uuid4)
            settings = models.JSONField(default=dict)
            first_perk = models.ForeignKey(Perk, models.PROTECT)

        class Booking(models.Model):
            id = models.UUIDField(primary_key=True, default=uuid.uuid4)
            member = models.ForeignKey(Member, models.PROTECT)
            perks = models.ManyToManyField(Perk)
            starts = models.DateTimeField()

        class AuditLog(models.Model):
            object_id = models.CharField(max_length=40)
    """,
    "club/urls.py": """
        from django.urls import path
        from rest_framework import generics, serializers
        from club.models import AuditLog, Booking, Perk

        class Shown(serializers.ModelSerializer):
            perks = serializers.SlugRelatedField("code", many=True, queryset=Perk.objects.all())

            class Meta:
                model, fields = Booking, "__all__"

        class Bookings(generics.ListCreateAPIView):
            queryset, serializer_class = Booking.objects.filter(starts__date="2026-03-02"), Shown

            def perform_create(self, serializer):
                AuditLog.objects.create(object_id=str(serializer.save().pk))

        urlpatterns = [path("bookings/", Bookings.as_view()), path("faulty/", lambda _: 1 / 0)]
    """,
}
SUITE = {
    "suite.yaml": "",
    "main/domain.yaml": """
        backend:
          command: ["{python}", manage.py, runserver, "{port}", --noreload]
          source: ../../service
          migrate: ["{python}", manage.py, migrate, --run-syncdb]
          env: {DB: "{database}"}
    """,
    "main/seed.sql": "INSERT INTO club_perk VALUES (1, 'towel'), (2, 'sauna');",
}
MEMBER, OLD, NEW = (f"0b9f3c1e-7a52-4d6b-9c41-2f8e5a7d1b3{digit}" for digit in "012")
BOOKING = {"member": MEMBER, "perks": ["sauna"], "starts": "2026-03-02T09:00:00Z"}


@pytest.mark.slow
def test_its_log_becomes_a_task_that_a_right_agent_passes(db, tmp_path, capsys):
    write(tmp_path / "service", SERVICE)
    suite = write(tmp_path / "suite", SUITE)
    said = talk(
        "Book the same again.",
        exchange("GET /bookings/", [{"id": OLD} | BOOKING]),
        exchange("POST /bookings/", {"id": NEW} | BOOKING, **BOOKING),
    )
    told = drafted(capsys, write_log(tmp_path / "again.json", said), suite / "main")
    assert told["drafts"][0]["failures"] == []
    assert "otherwise than in the log" not in json.dumps(told)
    rows = load_suite(suite).tasks["main/again"].setup["main"]["rows"]
    assert [row["member_id"] for row in rows["club_booking"]] == [MEMBER.replace("-", "")]
    assert [row["perk_id"] for row in rows["club_booking_perks"]] == [2]

    # Rows may also spell a UUID as the API does. The audit log has the new one with hyphens.
    file = suite / "main/tasks/again.yaml"
    file.write_text(text := file.read_text().replace(MEMBER.replace("-", ""), MEMBER))
    with pytest.raises(SystemExit, match="0"):
        call_command("try", str(suite), "again")

    file.write_text(text.replace("GET /bookings/", "GET /faulty/"))
    with pytest.raises(InputError, match="(?s)HTTP 500.*ZeroDivisionError"):
        call_command("try", str(suite), "again")


def test_an_audit_log_is_offered_to_ignore_and_a_payment_never_is():
    names = ("shop_auditlog", "auditlog_logentry", "shop_catalog", "outside.payments")
    layout = {name: {"key": [], "columns": ["body"]} for name in names}
    assert _advice(layout).splitlines()[2:] == [
        "#   shop_auditlog: {ignore: true}",
        "#   auditlog_logentry: {ignore: true}",
        "#   shop_catalog: {free_text: [body]}",
    ]


def test_columns_that_only_tell_the_route_are_offered_as_free_text():
    layout = {
        "keys": {"key": [], "columns": ["last_used_at", "last_name", "version", "api_version"]},
        "terms": {"key": ["version"], "columns": ["version"]},
    }
    assert _advice(layout).splitlines()[2:] == ["#   keys: {free_text: [last_used_at, version]}"]


def test_long_json_is_told_by_the_fields_that_differ():
    actual, required = ({"address": "x" * 80, "note": each} for each in "ab")
    found = Difference(
        kind=DifferenceKind.WRONG_VALUE,
        table="log",
        key="1",
        field="copy",
        actual=actual,
        required=required,
    )
    assert str(found).endswith('copy is {"note":"a"}, should be {"note":"b"}')
