from host import _wfc_chance


class _wfc_UUID:
    def __init__(self, digits: str) -> None:
        self.hex = digits

    def __str__(self) -> str:
        return "-".join(self.hex[a:b] for a, b in [(0, 8), (8, 12), (12, 16), (16, 20), (20, 32)])


class _wfc_uuid:
    def uuid4(self) -> _wfc_UUID:
        digits = ["0123456789abcdef"[int(16 * _wfc_chance())] for _ in range(32)]
        digits[12] = "4"
        digits[16] = "89ab"[int(4 * _wfc_chance())]
        return _wfc_UUID("".join(digits))
