"""Seeded calls of each built-in function: mostly with arguments that suit it, and sometimes with any."""

import json
import random

from armnorm.functions import FUNCTIONS

GUID = "0a1b2c3d-0000-4000-8000-00000000abcd"
ODD_CHARACTERS = "\0\x01\t\n\r\x7f\x85\xa0\xadéÉßİ\u0301\u200b\u2028\u212a日😀"
INTEGERS = [0, 1, -1, 2, 3, 16, 17, 255, 10001, 2**31 - 2, 2**31 - 1, 2**31, -(2**31), 2**53 + 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.0, 1.5, -2.25, 0.1, 0.0001, 1e-7, 1e-20, 1234567.875, 1e15, 1e21, 1.0000000000000002]


class Source(str):
    """Expression text, as opposed to a string value."""


def written(value):
    if isinstance(value, Source):
        return value
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, list):
        return written_call("createArray", value)
    if isinstance(value, dict):
        return written_call("createObject", [part for pair in value.items() for part in pair])
    if value is None or isinstance(value, bool):
        return f"{json.dumps(value)}()"
    return str(value) if isinstance(value, int) and -(2**63) <= value < 2**63 else f"json('{value}')"


def written_call(name, args):
    return f"{name}({', '.join(map(written, args))})"


class Samples(random.Random):
    def pieces(self, choices, most=4):
        return "".join(self.choices(choices, k=self.randint(0, most)))

    def one_of(self, words):
        return self.choice(words.split("|"))

    def mangled(self, text):
        """Mostly as it is."""
        if self.random() < 0.75:
            return text
        at = self.randint(0, len(text))
        return text[:at] + self.choice(["", self.character()]) + text[at + self.randint(0, 1) :]

    def several(self, make, least=0, most=4):
        return [make() for _ in range(self.randint(least, most))]

    def character(self):
        return self.choice(ODD_CHARACTERS) if self.random() < 0.25 else chr(self.randint(32, 126))

    def text(self):
        if self.random() < 0.7:
            return self.pieces("aAbB- ,*", self.choice([1, 2, 6]))
        return "".join(self.several(self.character, most=self.choice([2, 20])))

    def integer(self):
        return self.randint(-1, 4) if self.random() < 0.7 else self.choice([*INTEGERS, 2**63])

    def number(self):
        return self.integer() if self.random() < 0.7 else self.choice(FLOATS)

    def key(self):
        return self.one_of("a|b|c|A|a|b|ab|a_|") if self.random() < 0.95 else self.character()

    def boolean(self):
        return self.random() < 0.5

    def value(self, depth=2):
        makers = [self.key, self.text, self.number, self.boolean, lambda: None, lambda: 1]
        return self.choice(makers + [lambda: self.array(depth - 1), lambda: self.object(depth - 1)] * depth)()

    def array(self, depth=1):
        return self.several(lambda: self.value(depth))

    def object(self, depth=1):
        return {self.key(): value for value in self.array(depth)}

    def sequence(self):
        return self.choice([self.text, self.array])()

    def numeral(self):
        return self.mangled(self.pieces([" ", "-", "+"], 1) + str(self.number()) + self.pieces(" .\n", 1))

    def json(self):
        text = json.dumps(self.value(), ensure_ascii=self.boolean(), indent=self.choice([None, 1]))
        return self.mangled(text.replace('"', self.choice('""\'')).replace("]", self.one_of("]|]|]|,]")))

    def pattern(self):
        styles = "|||:|:D|:d3|:X|:x4|:000|:D100|:N0|:B|:#"
        item = f"{{{self.one_of('0|0|1|00|1 |2')}{self.one_of('|||,4|, -4 ')}{self.one_of(styles)}}}"
        return self.mangled(self.pieces([item, "{0}", "a", "{{", "}}"]))

    def base64(self):
        return self.mangled(self.pieces(["YWJj", "w6nD", "8J+Y", "/+3g", "WzFd", " "], 2) + self.one_of("|YQ==|Mj0="))

    def escaped(self):
        return self.mangled(self.pieces(["a", "+", "é", "%20", "%C3", "%a9", "%F0%9F%98", "%80", "%25", "%", "%u0041"]))

    def relative(self):
        path = self.pieces(["a", "b.c", "/", "/", ".", "../", "./", "%20", "%2f", "%41", ":", "@", " ", "é", "~"], 6)
        return self.mangled(path + self.one_of("|||?|?q=1&r=%3D/..?|?a b") + self.one_of("||||#|#f/g"))

    def address(self):
        scheme, host = (
            self.one_of("https|https|HTTP|sb|abfss|wasbs|ftp"),
            self.one_of("h.invalid|A-1.h.Invalid|h|u@h.invalid|u:p@h"),
        )
        return (
            self.mangled(f"{scheme}://{host}{self.one_of('|||:80|:443|:8443')}") + self.one_of("/|/|") + self.relative()
        )

    def moment(self):
        day = self.one_of("2020-01-31|2024-02-29|2023-02-29|1969-12-31|0001-01-01|9999-12-31|0999-07-04")
        time = self.one_of("T00:00:00|T12:04:05| 23:59:59|T15:04:05.5|T03:04:05.000123")
        moment = day + time + self.one_of("Z|Z|Z|+00:00|-00:00|+05:30|-08:00")
        return self.mangled(moment.replace("-", "").replace(":", "") if self.random() < 0.15 else moment)

    def duration(self):
        def fields(letters):
            return "".join(f"{self.choice([0, 1, 13, 400, 9000])}{letter}" for letter in letters if self.random() < 0.3)

        return self.mangled(self.one_of("P|P|-P") + fields("YMD") + self.one_of(f"|T{fields('HMS')}|T1.5S"))

    def date_form(self):
        if self.boolean():
            return self.choice("dDfFgGmMoOrRstTuUyYK")
        return self.mangled(self.pieces([*"yMdHhmsftzK-:/TZ .", "yyyy", "MMM", "ddd", "'d'", "\\d", "tt", "zzz"], 6))

    def network(self):
        if self.boolean():
            octets = ".".join(self.one_of("0|10|144|255") for _ in range(4))
            return self.mangled(f"{octets}/{self.choice([0, 1, 8, 16, 24, 29, 30, 31, 32, 33])}")
        groups = ":".join(self.one_of("0|0|1|FDAD|ffff|5efe") for _ in range(8))
        return self.mangled(f"{self.one_of(f'{groups}|fd00::|::1')}/{self.choice([0, 16, 48, 64, 97, 126, 127, 128])}")

    def id_arguments(self, scopes):
        kind = self.one_of("A.B/c|A.B/c/d|Microsoft.Resources/resourceGroups|A.B/c/providers/d")
        kind = self.one_of("|||||/") + kind.replace("/", self.one_of("/|/|/|/|//"), 1) + self.one_of("|||/|/d|//")
        names = [self.mangled(self.one_of("n|m|")) for _ in range(kind.rstrip("/").count("/"))]
        return [self.mangled(text) for text in [*scopes, kind]] + names

    def function(self, variables):
        """A lambda."""
        names = ["x", "y", "z"][: variables if self.random() < 0.9 else self.randint(0, 3)]
        x, y = (f"lambdaVariables('{self.choice(names or ['x'])}')" for _ in range(2))
        bodies = [
            x,
            x,
            f"string({x})",
            f"createArray({x}, {y})",
            f"contains(createArray(1), {x})",
            f"empty({x})",
            "true()",
        ]
        if variables == 2 and self.boolean():
            order = self.one_of("less|greater|lessOrEquals")
            bodies = [f"{order}({x}, {y})", f"{order}(length(string({x})), length(string({y})))"]
        return Source(written_call("lambda", [*names, Source(self.choice(bodies))]))

    def suitable(self, name):
        text, number, value, array, several = self.text, self.number, self.value, self.array, self.several
        pair = self.choice([number, text, text])
        whole = self.choice([text, array, self.object])()
        part = self.choice([*whole, self.key()])
        same = self.choice([array, self.object, lambda: self.object(2)])
        items = several(self.choice([self.key, self.integer, value]), most=self.choice([4, 20]))
        shapes = {
            "add sub mul div mod range": lambda: [self.integer(), self.integer()],
            "min max": lambda: self.choice([several(number, 1), [several(number)]]),
            "int float": lambda: [self.choice([self.numeral, number])()],
            "bool": lambda: [self.mangled(self.one_of("true|False| TRUE\n"))],
            "and or": lambda: several(self.boolean, 2),
            "if": lambda: [self.boolean(), value(), value()],
            "less lessorequals greater greaterorequals": lambda: [pair(), pair()],
            "equals": lambda: [whole, self.choice([json.loads(json.dumps(whole, sort_keys=True)), value()])],
            "tolower toupper trim base64 uricomponent": lambda: [text()],
            "startswith endswith like": lambda: [text(), text()],
            "contains indexof lastindexof": lambda: [whole, part],
            "replace": lambda: [text(), text()[:2], text()],
            "split": lambda: [text(), self.choice([text()[:2], several(lambda: text()[:2])])],
            "substring": lambda: [text(), *several(self.integer, 1, 2)],
            "padleft": lambda: [pair(), self.integer(), *several(self.character, 0, 1)],
            "take skip indexfromend": lambda: [self.sequence(), self.integer()],
            "first last length empty distinct": lambda: [whole],
            "concat": lambda: several(self.choice([array, pair])),
            "guid uniquestring": lambda: several(text, 1),
            "join": lambda: [items, text()],
            "format": lambda: [self.pattern(), *several(self.choice([value, self.integer]), 1, 3)],
            "json": lambda: [self.json()],
            "base64tostring base64tojson": lambda: [self.base64()],
            "uricomponenttostring": lambda: [self.escaped()],
            "datauritostring": lambda: [
                self.mangled("data:" + self.one_of("|text/plain|application/json") + self.one_of("|;charset=utf8"))
                + self.choice([f";base64,{self.base64()}", f",{self.escaped()}"])
            ],
            "uri": lambda: [self.address(), self.choice([self.relative] * 4 + [self.address])()],
            "parseuri": lambda: [self.address()],
            "builduri": lambda: [{"scheme": "https", "host": "h", "port": self.integer(), "path": self.relative()}],
            "datetimeadd": lambda: [self.moment(), self.duration(), *several(self.date_form, 0, 1)],
            "datetimetoepoch": lambda: [self.moment()],
            "datetimefromepoch": lambda: [self.choice([self.integer(), self.randint(-(2**36), 2**38)])],
            "parsecidr": lambda: [self.network()],
            "cidrsubnet": lambda: [self.network(), self.choice([0, 1, 24, 30, 32, 64, 127, 128]), self.integer()],
            "cidrhost": lambda: [self.network(), self.integer()],
            "createobject": lambda: [part for _ in range(3) for part in (self.key(), value())],
            "objectkeys items": lambda: [self.object()],
            "flatten": lambda: [several(array)],
            "shallowmerge": lambda: [several(self.object)],
            "union intersection": lambda: several(same, 2, 3),
            "tryget tryindexfromend": lambda: [value(), *several(self.choice([self.key, self.integer]), 1, 2)],
            "map filter": lambda: [items, self.function(self.randint(1, 2))],
            "reduce": lambda: [items[:4], value(), self.function(self.randint(2, 3))],
            "sort": lambda: [items, self.function(2)],
            "toobject groupby": lambda: [items[:4], *several(lambda: self.function(1), 1, 2)],
            "mapvalues": lambda: [self.object(), self.function(1)],
            "resourceid": lambda: self.id_arguments([GUID, "g"][self.choice([0, 0, 0, 1, 2]) :]),
            "subscriptionresourceid managementgroupresourceid": lambda: self.id_arguments([GUID]),
            "tenantresourceid": lambda: self.id_arguments([]),
            "extensionresourceid": lambda: self.id_arguments([self.pieces(["/", "/a", "/providers/b", "c"])]),
        }
        shape = next((make for names, make in shapes.items() if name in names.split()), None)
        return shape() if shape else several(value, FUNCTIONS[name].least, min(FUNCTIONS[name].most, 3))

    def arguments(self, name):
        args = self.suitable(name)
        if self.random() < 0.25:
            at = self.randint(0, len(args))
            args[at : at + self.choice([0, 1, 1, 1])] = [self.value()][: self.choice([0, 1, 1, 1])]
        return args


def calls_of(name, count, seed=0):
    samples = Samples(f"{name} {seed}")
    return [samples.arguments(name) for _ in range(count)]
