"""Seeded choices, and the selectors that are made from them."""
import random

LABEL_OPERATORS = ["In", "In", "In", "NotIn", "Exists", "DoesNotExist"]


def present(**fields):
    """An object with only the fields that have a value. An empty selector is one."""
    return {key: value for key, value in fields.items() if value is not None}


class RandomChoices(random.Random):
    """A vocabulary maps each label key to the values that it may have."""

    def chance(self, probability):
        return self.random() < probability

    def pick(self, *options):
        return self.choice(options)

    def some(self, options, most):
        """At least one, and none twice."""
        return self.sample(list(options), self.randint(1, min(most, len(options))))

    def several(self, make, *counts):
        return [make() for _ in range(self.choice(counts))]

    def maybe(self, probability, make):
        return make() if self.chance(probability) else None

    def labels(self, vocabulary, share=0.85):
        return {key: self.choice(values) for key, values in vocabulary.items()
                if self.chance(share)}

    def one_label(self, vocabulary):
        key = self.choice(list(vocabulary))
        return {key: self.choice(vocabulary[key])}

    def expression(self, vocabulary):
        key, operator = self.choice(list(vocabulary)), self.choice(LABEL_OPERATORS)
        values = self.some(vocabulary[key], 2) if operator.endswith("In") else None
        return present(key=key, operator=operator, values=values)

    def selector(self, vocabulary):
        if self.chance(0.1):
            return {}
        by_label = self.chance(0.6)
        return present(
            matchLabels=self.one_label(vocabulary) if by_label else None,
            matchExpressions=self.maybe(0.15 if by_label else 1, lambda: self.several(
                lambda: self.expression(vocabulary), 1, 1, 2)))
