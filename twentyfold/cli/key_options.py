"""Names the variables that hold the keys of a stored campaign or board."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from benchmark.models import Run
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig, check_key_variable
from sandbox.providers.table import origin

ROLE_KEY_OPTIONS = {"user": "user_api_key_env", "judge": "judge_api_key_env"}


def add_key_options(parser: ArgumentParser) -> None:
    for prefix in ("", "user-", "judge-"):
        parser.add_argument(
            f"--{prefix}api-key-env", metavar="VAR", help="variable that holds the key from now on"
        )


def with_role_keys(
    roles: Mapping[str, ModelConfig], options: Mapping[str, Any]
) -> dict[str, ModelConfig]:
    """The user and the judge, where an option names their key."""
    named = {}
    for role, option in ROLE_KEY_OPTIONS.items():
        if variable := options.get(option):
            if (config := roles.get(role)) is None:
                raise InputError(f"there is no {role} model, so leave out --{role}-api-key-env")
            named[role] = _keyed(config, variable)
    return named


def name_keys(run: Run, options: Mapping[str, Any]) -> None:
    """`--api-key-env` is for the first real model, and for those with its address and its key."""
    roles, campaign = run.roles, run.campaign
    named = with_role_keys(roles, options)
    if variable := options.get("api_key_env"):
        real = {role: each for role in ("agent", "user", "judge") if (each := roles.get(role))}
        real = {
            role: each for role, each in real.items() if not each.scripted and not each.protocol
        }
        if not real:
            raise InputError(f"{campaign.slug} calls no model, so leave out --api-key-env")
        first = _access(next(iter(real.values())))
        named = {
            r: _keyed(each, variable) for r, each in real.items() if _access(each) == first
        } | named
    if named:
        if campaign.owner_id:
            raise InputError(f"{campaign.slug} is a submission; its keys are changed on the site")
        run.recast(named)


def _access(config: ModelConfig) -> object:
    return origin(config.url), config.api_key_env, config.stored_key


def _keyed(config: ModelConfig, variable: str) -> ModelConfig:
    return config.model_copy(
        update={"api_key_env": check_key_variable(variable), "stored_key": None}
    )
