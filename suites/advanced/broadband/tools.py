from datetime import date, time

from twentyfold.tools import Row, Store, ToolError, tool


def _log(store: Store, account_id: str, event: str) -> None:
    store.get("accounts", account_id)
    store.insert("audit_log", account_id=account_id, event=event)


@tool
def search_handbook(store: Store, query: str) -> list[Row]:
    """The sections of the support handbook that fit these words best."""
    return store.search(query)


@tool
def get_account(store: Store, account_id: str) -> Row:
    """An account with its outages, credits, data passes, visits, plan change and call-back."""
    _log(store, account_id, "viewed")
    tables = ("outages", "credits", "data_passes", "visits", "plan_changes", "callbacks")
    details = {table: store.find(table, account_id=account_id) for table in tables}
    return store.get("accounts", account_id) | details


@tool
def list_plans(store: Store) -> list[Row]:
    """Every plan, with its speed and its monthly price in dollars."""
    return store.find("plans")


@tool
def list_slots(store: Store) -> list[Row]:
    """The engineers' slots this week, and whether each is free."""
    taken = {visit["slot_id"] for visit in store.find("visits")}
    return [slot | {"free": slot["id"] not in taken} for slot in store.find("slots")]


@tool
def give_credit(store: Store, outage_id: str, amount: float) -> Row:
    """Credit an amount in dollars to the account that had this outage."""
    if amount <= 0:
        raise ToolError("the amount must be above zero")
    account_id = store.get("outages", outage_id)["account_id"]
    _log(store, account_id, "credit given")
    return store.insert(
        "credits",
        id=store.next_id("credits", "CR-"),
        account_id=account_id,
        outage_id=outage_id,
        amount=amount,
        given_on=store.today,
    )


@tool
def give_data_pass(store: Store, outage_id: str, gigabytes: int) -> Row:
    """Give mobile data to the account that had this outage."""
    account_id = store.get("outages", outage_id)["account_id"]
    _log(store, account_id, "data pass given")
    return store.insert(
        "data_passes",
        id=store.next_id("data_passes", "DP-"),
        account_id=account_id,
        outage_id=outage_id,
        gigabytes=gigabytes,
    )


@tool
def withdraw_remedy(store: Store, remedy_id: str) -> Row:
    """Take back a credit or a data pass, by its id."""
    remedy = store.delete("credits" if remedy_id.startswith("CR-") else "data_passes", remedy_id)
    _log(store, remedy["account_id"], "remedy withdrawn")
    return remedy


@tool
def book_visit(store: Store, account_id: str, slot_id: str, problem: str) -> Row:
    """Book an engineer. `problem` tells them what to look at."""
    _log(store, account_id, "visit booked")
    store.get("slots", slot_id)
    visit_id = store.next_id("visits", "VI-")
    return store.insert(
        "visits", id=visit_id, account_id=account_id, slot_id=slot_id, problem=problem
    )


@tool
def move_visit(store: Store, visit_id: str, slot_id: str) -> Row:
    """Move a visit to another slot."""
    store.get("slots", slot_id)
    visit = store.update("visits", visit_id, slot_id=slot_id)
    _log(store, visit["account_id"], "visit moved")
    return visit


@tool
def change_plan(store: Store, account_id: str, plan_id: str, starts_on: date) -> Row:
    """Put an account on another plan from a day on. This replaces any change that is waiting."""
    _log(store, account_id, "plan change set")
    store.get("plans", plan_id)
    store.query("DELETE FROM plan_changes WHERE account_id = ?", account_id)
    return store.insert("plan_changes", account_id=account_id, plan_id=plan_id, starts_on=starts_on)


@tool
def set_callback(store: Store, account_id: str, day: date, at_time: time, phone: str) -> Row:
    """Arrange a call to the customer at a time such as 14:30. This replaces any earlier one."""
    _log(store, account_id, "call-back set")
    store.query("DELETE FROM callbacks WHERE account_id = ?", account_id)
    return store.insert(
        "callbacks", account_id=account_id, day=day, at_time=f"{at_time:%H:%M}", phone=phone
    )
