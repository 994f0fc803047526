"""Price files and catalogues, as spreadsheets and editors save them."""
import json

import pytest

from support.program import RELEASE, ROOT
from support.sample import NOW, sample

PRICES = {"m5.large": {"price": 0.096, "spot_price": 0.035}, "n2-custom-*": {"per_core": 0.03}}
PLAIN = "type,price,spot_price,per_core\nm5.large,0.096,0.035,\nn2-custom-*,,,0.03\n"
YAML = "m5.large: {price: 0.096, spot_price: 0.035}\nn2-custom-*: {per_core: 0.03}\n"
ON_DEMAND = "--node-autoprovisioning-enabled", "--machine-catalogue=types.csv"


def with_file(plimsoll, name, content, *flags, **options):
    (plimsoll.folder / name).write_bytes(
        content if isinstance(content, bytes) else content.encode())
    return plimsoll.reconcile_snapshot(sample(), *flags, now=NOW, **options)


@pytest.mark.parametrize("name, content", [
    ("p.csv", PLAIN),
    ("p.csv", "\ufeff" + PLAIN.replace("\n", "\r\n")),
    ("p.csv", PLAIN.replace("\n", "\r")),
    ("p.csv", PLAIN.rstrip()),
    ("p.tsv", PLAIN.replace(",", "\t")),
    ("prices", "sep=;\n" + PLAIN.replace(",", ";").replace("0.", "0,")),
    ("p.csv", "Prices for März, 2026,,,\n,,,\n\n# from the vendor\n".encode("cp1252")
     + PLAIN.encode() + b",,,\n"),
    ("p.csv", ',Per Core,"Instance Type",Region,Price (USD),SPOT\n'
              ',,M5.Large,"west, a", $0.096 ,0.035\n,3e-2,N2-custom-*\n'),
    ("p.csv", PLAIN + "m5.large,0.096,0.035\n"),
    ("p.csv", "type,vCPUs,Memory (GiB),GPU,size,price,spot,$/core\n"
              "m5.large,0.25,0.613,0.5,4,0.096,0.035\nn2-custom-*,2,8 GiB,0,,,,0.03\n"),
    ("p.csv", "type,GPUs,Price (incl. GPU),spot,per core\n"
              "m5.large,0.167,0.096,0.035\nn2-custom-*,0.333,,,0.03\n"),
    ("p.yaml", YAML),
    ("p.yaml", ("---\n# ours\n" + YAML).replace("\n", "\r\n").encode("utf-16")),
    ("p.yml", "prices:\n- {Type: m5.large, Price: '0.096', spot: 0.035}\n"
              "- {type: n2-custom-*, perCore: 0.03}\n"),
    ("p.json", json.dumps([{"type": name} | rates for name, rates in PRICES.items()])),
])
def test_a_price_file_reads_the_same(plimsoll, name, content):
    plimsoll.program = RELEASE
    with_file(plimsoll, name, content, f"--prices={name}")
    (stored,), = plimsoll.rows("SELECT spec FROM objects WHERE role = 'prices'")
    assert json.loads(stored) == PRICES


@pytest.mark.parametrize("name, content, message", [
    ("p.csv", "", "no line is a header"),
    ("p.yaml", "", "it has no rows"),
    ("p.csv", "type,price\n", "it has no rows"),
    ("p.csv", "m5.large,0.096\n", "no line is a header, with columns such as type and price"),
    ("p.csv", PLAIN.encode("utf-16"), "save it as CSV in UTF-8"),
    ("p.csv", "title\n\ntype,price\na,0.1\nb,free\n", 'line 5: b: its price, "free", is not'),
    ("p.csv", "type,price\na,-1\n", "line 2: a: its price"),
    ("p.csv", "type,price\na,nan\n", "line 2: a: its price"),
    ("p.csv", 'type;price\na;"1,250"\n', "line 2: a: its price"),
    ("p.csv", "type,price\na,0,25\n", "line 2: it has 3 cells, and the header has 2"),
    ("p.csv", "type,price,spot\na,0,192\n", "line 2: a: its spot_price, 192, is above"),
    ("p.csv", "type,per core,per gbi\na,1,1\n", 'line 1: there is no column "per gbi"'),
    ("p.csv", "type,price (USD/month)\na,140\n", "line 1: \"price (USD/month)\" is not in whole"),
    ("p.csv", "Type,Core(s),Price\na,4,0.1\n", 'line 1: the column "Core(s)" could be a size or'),
    ("p.csv", "Type,GiB,Price\na,16,0.1\n", '"GiB" could be a size or a rate; name it per_gib'),
    ("p.csv", "type,core,gib\na,0.03,0.004\n", 'line 1: the column "core" could be a size'),
    ("p.yaml", "a: {core: 4, price: 0.1}\n", 'the column "core" could be a size'),
    ("p.csv", "type,price,vCPU\na,0.1,0.03\n", 'line 2: the column "vCPU" could be a size'),
    ("p.csv", "type;price;RAM\na;0,1;0,004\n", 'line 2: the column "RAM" could be a size'),
    ("p.csv", "type,price,GPU\na,0.1,2.48\n", "a rate; name it per_gpu"),
    ("p.csv", "type,price,GPU\na,0.1,$2\n", "a rate; name it per_gpu"),
    ("p.csv", "type,price,$/GPU\na,0.1,2\n", "a rate; name it per_gpu"),
    ("p.csv", "type,Price (per vCPU)\na,0.03\n", "could be a node's price or a rate"),
    ("p.csv", "type,price,Spot (% off)\na,1,0.7\n", '"Spot (% off)" is not in whole currency'),
    ("p.csv", 'type,price,note\n\na,1,"19 inch\nb,2\n', "line 3: a quote is never closed"),
    ("p.csv", "type,price\na,\n", "line 2: a: it has no price"),
    ("p.csv", "type,price\n,1\n", "line 2: a row has no type"),
    ("p.csv", "type,price\na,1\r\nA,2\r\n", "line 3: A: an earlier row gives it other prices"),
    ("p.csv", "type,price,hourly\na,1,2\n", "line 1: two columns give the price"),
    ("p.yaml", "- {type: a, price: 1}\n- {type: b, prcie: 1}\n",
     'line 2: there is no column "prcie"; the nearest are price'),
    ("p.yaml", "a: {price: [1]}\n", "a: its price"),
    ("p.yaml", "a: [\n", "line "),
])
def test_a_bad_price_file_is_refused_before_anything_is_stored(plimsoll, name, content, message):
    refusal = with_file(plimsoll, name, content, f"--prices={name}", status=2).stderr
    assert f"--prices: {name}: " in refusal and message in refusal
    assert not plimsoll.db.exists()


@pytest.mark.parametrize("row, message", [
    ("big,a,t,,4,16", 'its memory, "16", should be a quantity such as 16Gi, with its unit'),
    ("big,a,t,,four,16Gi", 'its cpu, "four"'),
    ("big one,a,t,,4,16Gi", "a type may hold only"),
    ("big,,t,,4,16Gi", "it needs a group to copy"),
    ("big,a,t,{a: b},4,16Gi", "either a template or a provider_spec"),
    ("big,a,,m5,4,16Gi", "its provider_spec should be a map"),
    ("ok,a,other,,8,16Gi", "an earlier row offers it"),
])
def test_a_bad_catalogue_names_its_line(plimsoll, row, message):
    text = f"Type,Copy,Template,Provider Spec,CPU,Memory\nok,a,t,,4,16Gi\n{row}\n"
    refusal = with_file(plimsoll, "types.csv", text, *ON_DEMAND, status=2).stderr
    assert "types.csv: line 3: " in refusal and message in refusal


def test_a_mistyped_column_of_a_catalogue_is_not_skipped(plimsoll):
    refusal = with_file(plimsoll, "types.csv", "type,copy,template,memroy\n", *ON_DEMAND, status=2)
    assert 'line 1: there is no column "memroy"; the nearest are memory' in refusal.stderr


def test_groups_on_demand_need_a_catalogue(plimsoll):
    assert "needs --machine-catalogue" in plimsoll.run("reconcile", ON_DEMAND[0], status=2).stderr


def test_the_examples_are_valid(plimsoll):
    examples = ROOT / "tools" / "examples"
    plimsoll.reconcile_snapshot(sample(), f"--prices={examples / 'prices.csv'}", ON_DEMAND[0],
                                f"--machine-catalogue={examples / 'catalogue.yaml'}", now=NOW)
    assert plimsoll.rows("SELECT 1 FROM objects WHERE role = 'prices'")


def test_replay_tries_prices_that_no_pass_had(plimsoll):
    labelled = {name: {"capacity": {"cpu": cpu, "memory": "16Gi",
                                    "labels": f"node.kubernetes.io/instance-type={name}"}}
                for name, cpu in (("snug", 6), ("cheap", 32))}
    for _ in range(2):
        plimsoll.reconcile_snapshot(sample(groups=labelled), now=NOW)
    (plimsoll.folder / "p.yaml").write_text("snug: 2\ncheap: 1\n")
    shown = plimsoll.run("replay", "--expander=price", "--prices=p.yaml", status=1).stdout
    assert "1-2" in shown and "fleet/snug +1" in shown and "fleet/cheap +1" in shown
