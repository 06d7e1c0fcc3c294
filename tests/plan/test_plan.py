import dataclasses


def changeable(part):
    """The identity of every list, set, dict and dataclass within."""
    if dataclasses.is_dataclass(part):
        inside = [getattr(part, field.name) for field in dataclasses.fields(part)]
    elif isinstance(part, list | set | dict):
        inside = part.values() if isinstance(part, dict) else part
    else:
        return set()
    return {id(part)}.union(*map(changeable, inside))


def test_a_copy_is_equal_and_shares_nothing_that_can_change(planned):
    plan = planned()
    plan.sentences[0].delivery.emotion["sad"] = 1.0
    next(plan.sentences[1].phones()).fixed.add("duration_ms")
    copy = plan.copy()
    assert copy == plan
    assert not changeable(copy) & changeable(plan)
