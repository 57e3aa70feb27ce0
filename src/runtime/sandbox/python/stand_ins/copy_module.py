from host import _wfc_lack


class _wfc_copy:
    def copy(self, x: object) -> object:
        return x.copy() if isinstance(x, (dict, list, set)) else self.immutable(x)

    def deepcopy(self, x: object) -> object:
        if isinstance(x, dict):
            return {key: self.deepcopy(value) for key, value in x.items()}
        if isinstance(x, list):
            return [self.deepcopy(item) for item in x]
        if isinstance(x, tuple):
            return tuple(self.deepcopy(item) for item in x)
        return self.copy(x)

    def immutable(self, x: object) -> object:
        if x is not None and not isinstance(x, (str, int, float, tuple)):
            _wfc_lack("a way to copy objects")
        return x
