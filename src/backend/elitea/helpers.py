"""The functions that a generated code node is given when it calls them."""

import json


def as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else as_json(value)


def restored(seen: object, kept: object) -> object:
    # ELITEA alters the texts in a dict, and its copy through Jinja has its keys sorted.
    if isinstance(seen, dict) and isinstance(kept, dict):
        return {key: restored(seen[key], kept[key]) for key in seen}
    return kept if isinstance(seen, str) else seen


def loaded(value: object) -> object:
    # Text may hold JSON, and a model may put that in a fence.
    return json.loads(value.strip().removeprefix("```json").strip("`")) if isinstance(value, str) else value


def expect(value: object, *kinds: type) -> object:
    if type(value) not in kinds:
        raise ValueError(f"expected {kinds[-1].__name__}, got {repr(value)[:60]}")
    return value


def whole(value: object) -> object:
    return expect(int(value) if isinstance(value, float) and value % 1 == 0 else value, int)


def one_of(value: object, choices: list[object]) -> object:
    if value not in choices:
        raise ValueError(f"expected one of {choices}, got {repr(value)[:60]}")
    return value


def chunks(items: list[object], size: int) -> list[list[object]]:
    if size < 1:
        raise ValueError("a chunk holds at least 1 item")
    return [items[start : start + size] for start in range(0, len(items), size)]


def url_encoded(value: object) -> str:
    plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
    return "".join(chr(byte) if chr(byte) in plain else f"%{byte:02X}" for byte in as_text(value).encode())


def children(value: object, key: object) -> list[object]:
    if isinstance(value, dict):
        return [value[name] for name in value if key is None or name == key]
    if isinstance(value, list) and isinstance(key, int):
        return [value[key]] if -len(value) <= key < len(value) else []
    return value if isinstance(value, list) and key is None else []


def matches(value: object, keys: list[object]) -> list[object]:
    try:
        found = [json.loads(value) if isinstance(value, str) and value.lstrip()[:1] in ("[", "{") else value]
    except ValueError:
        found = [value]
    for key in keys:
        found = [child for each in found for child in children(each, key)]
    return found
