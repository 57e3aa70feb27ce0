from host import _wfc_quote, _wfc_unquote


class _wfc_parse:
    def quote(self, string: str, safe: str = "/") -> str:
        return _wfc_quote(string, safe)

    def quote_plus(self, string: str, safe: str = "") -> str:
        return _wfc_quote(string, safe + " ").replace(" ", "+")

    def unquote(self, string: str) -> str:
        return _wfc_unquote(string)

    def urlencode(self, query: "dict[object, object]") -> str:
        pairs = dict(query).items()
        return "&".join(self.quote_plus(str(k)) + "=" + self.quote_plus(str(v)) for k, v in pairs)


class _wfc_urllib:
    def __init__(self) -> None:
        self.parse = _wfc_parse()
