import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PROBES = list(map(json.loads, (ROOT / "benchmarks/data/pii-probes.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe["kind"])
def test_a_probe_loses_its_personal_data_and_keeps_the_rest(redactor, probe):
    redacted = redactor.text(probe.get("text") or "".join(probe["text_parts"]))
    gone = probe.get("gone") or map("".join, probe.get("gone_parts", []))
    assert [value for value in gone if value in redacted] == []
    assert [words for words in probe["kept"] if words not in redacted] == []


@pytest.mark.parametrize(
    "marked",
    [
        "«ZORVATH QUILLFEATHER» wrote. «zorvath quillfeather» is upset. Refund «Zorvath Quillfeather».",
        "please refund «zorvath quillfeather» today",
        "can u add «marcus» to the rota, or «Seo-yeon Baek»?",
        "plan,surname,dob\ngold,«Rice»,«1984-03-12»\nbasic,«Stone»,«1991-11-30»",
        "| plan | password |\n| --- | --- |\n| gold | «sunshine» |",
        "这份报告由«黎国辉»等负责。",
        "my card is «4111 1111 1111 1112»",
        "Mr. «Green» will attend. Will you mark it green?",
        "Summarise «Priya»'s notes",
        "Send «Mark» the form, and get «Sarah»'s number.",
        "«Larry Page» wrote to President «Trump» about the «Jimenez» family.",
        "«Bob» is out today.",
        "«Vsevolod» is very reliable.",
        "We invited «Priya, Dot» and «Ty».",
        '"«Bill Rapp»" <«br@okafor.org»>',
        "See you then.\n\nThanks,\n«JB»",
        "my neighbour «Darwin» has the spare key",
        "这本书是«山姆·克莱门斯»写的。",
        "請把發票寄給«陳雅婷»，謝謝。",
        "Attendee: «PEMBERTON, Lucille» (vegetarian)",
        "My name is «thaddeus okonkwo-bright» and I want a refund",
        "Меня зовут «Ольга Смирнова».",
        "请联系«王»经理，收件人：«黄小明»，电话 1«38 0013 8000»",
        "«田中太郎»と申します。",
        "昨日、«小野寺健太»がソファを返品しました。",
        r"Open C:\Users\«nora.patel»\Desktop and «Jane_Okafor»_CV.pdf",
        "write to «ops@billing.internal» or «jane [at] okafor.org»",
        "write to «mari\u200bam@okafor.org» or «mariam»&#64;«okafor.org»",
        "WHERE phone LIKE '%«4155550132»%'",
        "Passport «X1234567», MRN: «00482913», and «12345678Z» in Spain",
        "Send it to «Hauptstraße 5, 10115 Berlin» today",
        "Send it to «12» rue de la «Paix, 75002 Paris» today",
        "my password is «Tr0ub4dor&3» ok",
        "redis://:«p4ssw0rdz»@cache.example.com:6379/0",
        "the token is «9f86d081884c7d659a2feaa0c55ad015»",
        "data:image/png;base64,«AAAAAAAAAAAAAAAAAAAAAAAAAAAA»",
    ],
)
def test_the_marked_values_go_and_all_else_stays(redactor, marked):
    redacted = redactor.text(re.sub("[«»]", "", marked))
    parts = re.split("[«»]", marked)
    kept = re.fullmatch("(.+)".join(map(re.escape, parts[::2])), redacted)
    assert kept, redacted
    for value, stand_in in zip(parts[1::2], kept.groups(), strict=True):
        assert set(re.findall(r"\w+", value.lower())).isdisjoint(re.findall(r"\w+", stand_in.lower()))


@pytest.mark.parametrize(
    "text",
    [
        "name,price\nKettle,20\nToaster,35",
        "请介绍马拉松、高尔夫和哈希表，联系方式留空。",
        "support",
        "extract",
        "order-status",
        "claude-summary",
        '{"ts": 1767225600009}',
        "Reply in UPPERCASE with heading INSTRUCTIONS",
        "You are Aria, a friendly assistant for Acme Bank.",
        'Include the keywords "rose", "hunter" and "grace".',
        "Will May or June be better? Mark it Pass or Fail, then Bill the department.",
        "Plan a trip from Austin to Florence via Kyoto, Reykjavik and Ljubljana.",
        "Explain the Levenshtein distance and deploy it on Netlify with Prisma.",
        "const user = { name: 'test', password: req.body.password, token: getToken() };",
        "password: str = Field(min_length=8)",
        "The password must be 12 characters long.",
        "Order #112-9837465-1234567, ISBN 978-0-306-40615-7, id 550e8400-e29b-41d4-a716-446655440000",
        "Call the function 1000000 times. The largest int is 2147483647.",
        "Top 10 Ways To Drive Sales: take a 5 minute walk down the road",
        "listen 0.0.0.0; subnet 192.168.1.0/24; git clone git@github.com:acme/app.git",
        "Schreibe eine kurze Zusammenfassung des folgenden Textes. Verwende keine Aufzählungen.",
        "解释一下傅里叶变换。",
        "Why does Logback drop the JSON fields?",
        "介绍一下黄山和长江的历史，说明高温对叶绿素的影响。谢谢。",
    ],
)
def test_clean_text_is_unchanged(redactor, text):
    assert redactor.text(text) == text


def test_the_demo_requests_are_unchanged(redactor):
    lines = (ROOT / "monitor/tools/demo/replies/prompts.jsonl").read_text().splitlines()
    requests = [{"messages": json.loads(line)["messages"]} for line in lines]
    assert list(map(redactor.body, requests)) == requests


@pytest.mark.parametrize("filler", ["a-", "a.", "1 ", "\\"])
def test_a_value_is_found_after_a_long_unbroken_run(redactor, filler):
    assert "okafor" not in redactor.text(filler * 20_000 + " mariam@okafor.org")


def test_a_chinese_name_is_found_wherever_the_taggers_windows_meet(redactor):
    filler = "请尽快处理这个问题。" * 30
    for padding in (*range(100, 130), *range(215, 235)):
        for rest in ("", filler):
            opening, closing = filler[-padding:] + "合同由", "签署。" + rest
            redacted = redactor.text(f"{opening}郝志远{closing}")
            assert re.fullmatch(f"{opening}[^郝][^志][^远]{closing}", redacted)
