"""Reads what `plimsoll doctor` says."""
import json

import yaml


class Results(list):
    @classmethod
    def of(cls, plimsoll, *words, **options):
        remarks = cls(json.loads(plimsoll.run(*words, "--output=json", **options).stdout))
        # What lies under the tests' own folder differs from one machine to the next.
        return cls(each for each in remarks
                   if (each["check"], each["status"]) != ("database", "warning"))

    def having(self, status, check=None):
        return [each for each in self
                if each["status"] == status and check in (None, each["check"])]

    def one(self, status, check):
        """The subject, detail and mend of the only such remark, as one text."""
        (remark,) = self.having(status, check)
        return "{subject}: {detail}; {mend}".format(**remark)

    def troubles(self):
        return self.having("problem") + self.having("warning")


def advised_role(advice):
    """The namespace, or None, and the rule that follow "add to a ..."."""
    place, _, rule = advice.partition("add to a ")[2].partition(": ")
    return (None if place == "ClusterRole" else place.removeprefix("Role in "),
            yaml.safe_load(rule.splitlines()[0]))
