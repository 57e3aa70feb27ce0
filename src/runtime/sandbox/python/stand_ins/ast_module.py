from host import _wfc_literal


class _wfc_ast:
    def literal_eval(self, text: str) -> object:
        return _wfc_literal(text)
