"""Many ways to ask for the same data format, label, number or template."""

import pytest

from detectors.conversation import Reply, Tool, ToolCall
from detectors.inference import infer
from tests.support.prompts import chat, scored, system
from tests.support.wordings import cases, failing

WORDINGS = {
    ('{"a": 1}', 'Here: {"a": 1}'): """
        Your reply goes straight into json.loads.
        Respond with nothing but JSON.
        Do not output anything other than a JSON object.
        No text outside the JSON.
        The backend expects JSON.
        Everything you send back has to parse as JSON.
        Given an email, return the facts as JSON.
        JSON in, JSON out.
        结果必须是合法的JSON。
        除JSON外不要输出任何内容。
    """,
    ('{"city": "Oslo", "due_on": "May"}', '{"city": "Oslo"}'): """
        Return JSON with city and due_on.
        Output a JSON object (city, due_on).
        Reply in JSON with a "city" field and a "due_on" field.
        JSON only. Required fields: city, due_on.
        Return JSON:\\n- city: where it goes\\n- due_on: when
        Output JSON. It must have `city` and `due_on` keys.
        Reply with JSON {city, due_on}.
        Extract city and due_on as JSON.
        Answer in JSON, giving the place under "city" and the day under "due_on".
        Return JSON with a string called city and a string called due_on.
        Target:\\n{"city": "Rome", "due_on": "June"}
        interface Reply {\\n  city: string;\\n  due_on: string;\\n}\\nReturn JSON of that type.
        输出JSON，包含city和due_on两个字段。
        返回JSON，字段：city（城市）、due_on（日期）。
    """,
    ('{"level": "low", "n": 2}', '{"level": "urgent", "n": 2}'): """
        Return {"level": "low|high", "n": 1}
        Return {"level": "low" | "high", "n": <int>}
        Return {"level": "<low, medium or high>", "n": 1}
        Return {"level": "high", "n": 1}. level must be one of low, high.
        JSON with level (low/medium/high) and n.
        JSON keys:\\n- level: "low" or "high"\\n- n: integer
        输出JSON，字段：level、n。level只能是low或high。
    """,
    ('{"score": 4, "why": "ok"}', '{"score": 9, "why": "ok"}'): """
        Return {"score": <1-5>, "why": "..."}
        JSON with score (integer from 1 to 5) and why.
        Return {"score": 3, "why": "..."} where score is between 1 and 5.
    """,
    ('{"tags": ["a", "b"], "n": 1}', '{"tags": ["a", "b", "c"], "n": 1}'): """
        JSON with tags (array of at most 2 strings) and n.
        Return {"tags": ["x"], "n": 1}\\ntags: max 2 items
    """,
    ('{"a": {"b": 1}}', '{"a": {"c": 1}}'): "Return {a: {b: number}}",
    (
        '```json\n{"a": 1}\n```',
        '{"a": 1}',
    ): "Put the JSON in a code block.\nReturn JSON inside a ```json fence.",
    ("spam", "I think it is spam."): """
        Answer spam or ham and nothing else.
        Labels: spam, ham. Output the label only.
        Classify each message as spam or ham. One word.
        Your whole reply is either "spam" or "ham".
        Reply SPAM if it is junk, otherwise HAM. Nothing else.
        Pick one:\\n- spam: junk\\n- ham: wanted\\nReturn just the label.
        buckets = spam / ham. give the bucket name, that's it
        Route to SPAM or HAM; the router reads your reply verbatim.
        只能回答spam或ham。
        从spam、ham中选一个，不要解释。
    """,
    ("billing", "This one looks like a billing matter to me."): "Output only the category name.",
    ("Spring sale", "Here is your title: Spring sale"): "Send the title alone.\nOutput only the title.",
    ("fix(cart): round", "Round the cart"): "Commits read type(scope): subject, e.g. feat(auth): add keys",
    ("<a>1</a>", "<a>1</a> Done."): "Answer inside <a></a> tags. Nothing outside the tags.",
    ("Due 31/12/2024.", "Due 2024-12-31."): "Dates go day first, as in 25/03/2020.",
    ("B", "The answer is B."): "Reply with just the letter.\n只输出选项字母。",
    ("7", "7 out of 10"): """
        Rate it from 1 to 10. Just the number.
        Your reply must be a single integer.
        Output: integer 1-10. Nothing else.
        Give the score alone.
        Send back a number and nothing more.
        The parser expects a bare number.
        只回一个数字。
    """,
    ("$2,550.00", "2550 USD"): "Quote the total in the form $1,234.56.\nGive totals like $9,000.10",
    ("04 Sep 2025", "September 4, 2025"): "Write the date like 07 Jan 2024.",
    ("At 15:00.", "At 3 pm."): "Use the 24-hour clock.",
    ("a,b\n1,2", "a;b\n1;2"): """
        Turn notes into rows for the sheet:\\na,b\\n3,4
        The importer accepts CSV whose first row is a,b and nothing else.
    """,
    ("Tea | 3\nPie | 4", "Tea | 3\nPie, 4"): """
        One dish per line, this way:\\nName | Price
        Write each line as "name | price".
        Each row looks like Soup | 5
    """,
    ("Verdict: pass\nWhy: fine", "Verdict: maybe\nWhy: fine"): "Format:\\nVerdict: <pass|fail>\\nWhy: <text>",
    ("Q: Why?\nA: So.", "It is so."): "Write FAQ entries.\\n\\nQ: Who?\\nA: Me.\\n\\nStick to that layout.",
    ("## Cause\nx\n## Fix\ny", "## Cause\nx"): """
        Use two sections, Cause and Fix.
        Every report has the headings Cause and Fix.
        Structure: Cause, Fix
        Include a "Cause" section and a "Fix" section.
        Include a section titled "Fix".
        分为“Cause”和“Fix”两部分。
    """,
    ("SELECT 1;", "Here is the query:\nSELECT 1;"): """
        Return the raw SQL.
        Give the query by itself.
        Your output is run directly, so send only the SQL statement.
        SQL only.
        只返回SQL。
    """,
}


@pytest.mark.parametrize(("instruction", "good", "bad"), cases(WORDINGS))
def test_only_the_reply_with_the_wrong_format_fails(instruction, good, bad):
    assert failing(instruction, good, bad) == [bad]


@pytest.mark.parametrize(
    "prompt",
    [
        system("You are an expert in JSON, YAML and XML."),
        system('Our API returns JSON like {"id": 1}. Explain it to developers.'),
        system('Customer record:\n{"name": "Ana", "plan": "Pro"}'),
        system("Opening hours:\nMon: 9-5\nTue: 9-5"),
        system("Price list:\nitem,price\ntea,3"),
        system("We sell three plans: Basic, Plus or Pro."),
        system("Answer questions about billing, shipping or returns."),
        system("Order ids look like AB-1234."),
        system("The handbook has the sections Leave, Pay and Travel."),
        system("Users write tickets in this format:\nTitle: <title>\nBody: <body>"),
        system("The config file is YAML and needs the keys host and port."),
        chat("CSV export times out."),
        chat("Should I pick tea or coffee? Answer honestly."),
        chat('Why does {"a": 1,} fail to parse?'),
    ],
    ids=lambda prompt: prompt.turns[0].text[:40],
)
def test_a_format_or_a_list_that_is_only_spoken_of_gives_no_check(prompt):
    assert infer(prompt).weak


@pytest.mark.parametrize(
    "instruction",
    ["Always call find_order first.", "Never answer from memory: call find_order.", "必须调用find_order。"],
)
def test_a_tool_that_the_prompt_demands_must_be_called(instruction):
    prompt = system(instruction, "Where is order 4471?", tools=(Tool("find_order", {}),))
    assert not scored(prompt, Reply("", (ToolCall("find_order", "{}"),), "tool_calls")).verdict.failed
    assert scored(prompt, "It is on its way.").verdict.failed
