from argparse import ArgumentParser
from typing import Any

from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import ApiToken, SignInLink
from accounts.roles import ROLES, give_role
from sandbox.errors import InputError
from twentyfold.cli.command import Actions, print_result


class Command(Actions):
    help = "Add users, set their roles, and let them in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = self.action(parser, "add", "Add a user, and print an API token and a sign-in link.")
        role = self.action(parser, "role", "Change a user's role.")
        link = self.action(parser, "link", "Print a link that signs a user in once.")
        for each in (add, role, link):
            each.add_argument("name", metavar="NAME")
        add.add_argument("--role", choices=ROLES, default="submitter")
        add.add_argument("--email", default="", help="for notices about submissions")
        role.add_argument("role", choices=ROLES)

    @transaction.atomic
    def do_add(self, options: dict[str, Any]) -> None:
        user = User(username=options["name"], email=options["email"])
        user.set_unusable_password()
        try:
            user.full_clean()
        except ValidationError as invalid:
            raise InputError(" ".join(invalid.messages)) from None
        # Sign-in ignores case, so it could not tell two such names apart.
        if User.objects.filter(username__iexact=user.username).exists():
            raise InputError(f"there is a user named {user.username} already, in another case")
        if user.email and EmailAddress.objects.filter(email__iexact=user.email).exists():
            raise InputError(f"{user.email} belongs to another user")
        give_role(user, options["role"])
        if user.email:
            # The operator vouches for it. Signing in with a password needs a verified address.
            address = user.email.lower()
            EmailAddress.objects.create(user=user, email=address, verified=True, primary=True)
        token, link = ApiToken.issue(user), _link(user)
        print_result(
            options,
            {"token": token, "sign_in": link},
            f"Added {user} as {options['role']}.\nAPI token, shown once: {token}",
            f"Sign in, once, within a day: {link}",
        )

    def do_role(self, options: dict[str, Any]) -> None:
        name, role = options["name"], options["role"]
        give_role(_find(name), role)
        print_result(options, {"name": name, "role": role}, f"{name} now has the role {role}.")

    def do_link(self, options: dict[str, Any]) -> None:
        link = _link(_find(options["name"]))
        print_result(options, {"sign_in": link}, link)


def _find(name: str) -> User:
    if (user := User.objects.filter(username=name).first()) is None:
        raise InputError(f"there is no user {name!r}; add one with twentyfold user add")
    return user


def _link(user: User) -> str:
    return f"{settings.SITE_URL}{SignInLink.path_for(user)}"
