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


def of_type(value: object, shape: object, place: str) -> object:
    if isinstance(shape, tuple):
        return None if value is None else of_type(value, shape[0], place)
    if isinstance(shape, list) and isinstance(value, list):
        return [of_type(item, shape[0], f"{place}[{index}]") for index, item in enumerate(value)]
    if isinstance(shape, dict) and isinstance(value, dict):
        record = dict(value)
        for key in shape:
            if key not in value and not isinstance(shape[key], tuple):
                raise ValueError(f"`{place}.{key}` is missing")
            record[key] = of_type(value.get(key), shape[key], f"{place}.{key}")
        return record
    if isinstance(value, bool) or value is None:
        fits = shape == ("null" if value is None else "bool")
    elif isinstance(value, (int, float)):
        value = int(value) if shape == "int" and value % 1 == 0 else value
        fits = shape == "float" or (shape == "int" and isinstance(value, int))
    else:
        fits = isinstance(value, str) and (shape == "str" or (isinstance(shape, set) and value in shape))
    if not fits and shape != "any":
        raise ValueError(f"`{place}` is {as_json(value)[:60]}, which is not of its type")
    return value


def parsed(text: str) -> object:
    # A model may put its JSON in a fence.
    return json.loads(text.strip().removeprefix("```json").strip("`"))


def admitted(value: object, shape: object, place: str) -> object:
    try:
        return of_type(value, shape, place)
    except ValueError:
        if not isinstance(value, str):
            raise
        return of_type(parsed(value), shape, place)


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
