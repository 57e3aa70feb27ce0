from host import _wfc_unescape


class _wfc_html:
    def escape(self, s: str, quote: bool = True) -> str:
        s = s.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return s.replace('"', "&quot;").replace("'", "&#x27;") if quote else s

    def unescape(self, s: str) -> str:
        return _wfc_unescape(s) if "&" in s else s
