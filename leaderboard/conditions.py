"""A board's conditions in plain words. Addresses, key names and task names are left out."""

from benchmark.models import Board, Source
from benchmark.scoring.tallies import TaskCount, task_count
from sandbox.providers.config import SERVICE_PROTOCOLS, ModelConfig


def describe_model(config: ModelConfig) -> str:
    if config.protocol:
        over = SERVICE_PROTOCOLS[config.protocol]
        return f"{config.spec}, over {over}, with its tokens and cost as it declares them"
    settings = {
        "temperature": config.temperature,
        "reasoning effort": config.reasoning_effort,
        "output limit": config.max_output_tokens,
    }
    if config.temperature_optional:
        settings["temperature"] = f"{config.temperature} if it takes one"
    given = (f"{name} {value}" for name, value in settings.items() if value is not None)
    return ", ".join([config.spec, *given])


def describe_conditions(board: Board, tasks: TaskCount | None = None) -> dict[str, str]:
    suite, conditions = board.suite, board.conditions
    counted, retired = tasks or task_count(board)
    subset = "" if board.task_count == suite.task_count else f" of {suite.task_count:,}"
    facts = {
        "Suite": suite.name,
        "Tasks": f"{counted:,}{subset}" + f", without {retired:,} retired" * bool(retired),
        "Trials per task": str(board.trials_per_task),
    }
    if retired and tasks in (None, task_count(board)):
        facts["Revision"] = f"{suite.revision}, without the suite's retired tasks"
    if conditions.faults:
        facts["Injected faults"] = str(conditions.faults)
    if board.source not in (Source.MEASURED, Source.BASELINE):
        # Files that state other conditions are on another board.
        stated = {
            "Simulated user": conditions.user and describe_model(conditions.user),
            "Judge": conditions.judge and describe_model(conditions.judge),
            "Set-up": conditions.scaffold,
            "Policy search": conditions.search,
            "Limits": conditions.max_steps and f"{conditions.max_steps:,} steps",
        }
        facts |= {label: f"{each}, as the file says" for label, each in stated.items() if each}
        return facts | {"Other conditions": "unverified"}
    facts["Suite"] += f", version {suite.version}"
    for label, model in (("Simulated user", conditions.user), ("Judge", conditions.judge)):
        facts[label] = describe_model(model) if model else "none"
    if conditions.judge_passes:
        facts["Judge"] += f", {conditions.judge_passes} passes that must agree"
    if conditions.user_prompt:
        facts["Simulated user"] += ", with the operator's prompt"
    if conditions.conversation:
        facts["Conversation"] = str(conditions.conversation)
    if conditions.parallel_tool_calls is not None:
        facts["Parallel tool calls"] = "on" if conditions.parallel_tool_calls else "off"
    if conditions.search:
        facts["Policy search"] = conditions.search
    if conditions.clock:
        facts["Clock"] = conditions.clock
    if limits := conditions.limits:
        facts["Limits"] = (
            f"{limits.tool_calls} tool calls, {limits.agent_seconds:g} s of agent time, "
            f"{limits.tool_seconds:g} s a call"
        )
    return facts
