def _wfc_sum(items: "list[float]", start: float = 0) -> float:
    return sum([int(item) if isinstance(item, bool) else item for item in items], start)
