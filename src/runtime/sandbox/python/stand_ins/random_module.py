from host import _wfc_chance


class _wfc_random:
    def random(self) -> float:
        return _wfc_chance()

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * _wfc_chance()

    def randint(self, a: int, b: int) -> int:
        if a > b:
            raise ValueError(f"empty range in randrange({a}, {b + 1})")
        return a + int((b - a + 1) * _wfc_chance())

    def randrange(self, start: int, stop: "int | None" = None) -> int:
        return self.randint(0, start - 1) if stop is None else self.randint(start, stop - 1)

    def choice(self, seq: "list[object]") -> object:
        if not seq:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self.randrange(len(seq))]

    def choices(self, population: "list[object]", *, k: int = 1) -> "list[object]":
        return [self.choice(population) for _ in range(k)]

    def shuffle(self, x: "list[object]") -> None:
        rest = list(x)
        for index in range(len(x)):
            x[index] = rest.pop(self.randrange(len(rest)))

    def sample(self, population: "list[object]", k: int) -> "list[object]":
        if not 0 <= k <= len(population):
            raise ValueError("Sample larger than population or is negative")
        shuffled = list(population)
        self.shuffle(shuffled)
        return shuffled[:k]
