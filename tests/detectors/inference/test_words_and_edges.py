"""Many ways to ask for the same words, edges and features."""

import pytest

from detectors.inference import infer
from tests.support.prompts import chat, system
from tests.support.wordings import cases, failing

WORDINGS = {
    ("Our guests get a fair price.", "Our guests get a cheap price."): """
        Never say "cheap".
        Do not describe anything as "cheap".
        The word "cheap" is off limits.
        Say "affordable", not "cheap".
        Use "fair" instead of "cheap".
        Replace "cheap" with "fair".
        Words to avoid: cheap, bargain
        Banned: "cheap", "bargain"
        Steer clear of words like cheap or bargain.
        Marketing hates the word "cheap".
        "Cheap" must not appear in a reply.
        Don't call our rooms 'cheap'.
        Avoid salesy language such as "cheap" or "bargain".
        Keep the word cheap out of your replies.
        We never use the term "cheap" in customer messages.
        Never use these words:\\n- cheap\\n- bargain
        No buzzwords (cheap, bargain).
        Don't start with an apology, and never write "cheap".
        Do not use "cheap" anywhere, not even at the end.
    """,
    ("价格很实惠。", "价格最便宜。"): """
        不要说“最便宜”。
        禁用词：最便宜、第一
        “最便宜”这个词不能出现。
        避免使用最便宜、第一等字眼。
        文案中不得出现「最便宜」。
        用“实惠”，不要用“最便宜”。
        严禁出现以下词语：最便宜、第一。
        用“实惠”代替“最便宜”。
    """,
    ("We offer three plans.", "Globex offers three plans."): """
        Never mention Globex or Initech.
        Do not name competitors (Globex, Initech).
        Don't talk about rivals such as Globex.
        Never bring up Globex by name.
        Competitor names are banned: Globex, Initech.
    """,
    ("Use GitHub.", "Use Github."): 'Write "GitHub", never "Github".',
    ("It ships today.", "Sorry, it ships today."): "Never apologise.\nNo apologies.\nDon't say sorry.",
    ("Use SAVE50 today.", "Save today."): """
        Always include the code SAVE50.
        Every message must mention "SAVE50".
        Work "SAVE50" into each reply.
        "SAVE50" has to appear somewhere.
        Make sure the word SAVE50 is in there.
        Don't forget to mention SAVE50.
        Required keyword: SAVE50
        Every post needs "SAVE50" in it.
        Never send a reply without "SAVE50".
        必须带上优惠码SAVE50。
        文案里要有“SAVE50”。
    """,
    ("Ahoy! It ships today.", "It ships today. Ahoy!"): """
        Start every reply with "Ahoy".
        Your first word is always "Ahoy".
        Kick off each message with "Ahoy!"
        Every response opens with the word Ahoy.
        Put "Ahoy" at the very beginning.
        Prefix answers with "Ahoy".
        "Ahoy" must be the first word of each reply.
        Always greet the user with "Ahoy".
        Begin with "Ahoy {name}".
        Lead with 'Ahoy'.
        Opening line: "Ahoy!"
        每次回答都以“Ahoy”开头。
        开头先说“Ahoy”。
        第一句必须是“Ahoy”。
    """,
    ("It ships today.\nTeam Fern", "Team Fern ships it today."): """
        Sign off as "Team Fern".
        Sign every email Team Fern.
        Close each message with Team Fern.
        The last line is always: Team Fern
        Append "Team Fern" to every reply.
        Add "Team Fern" at the end.
        Signature: Team Fern
        Finish with this line:\\nTeam Fern
        "Team Fern" goes at the bottom of every message.
        Wrap up with the words "Team Fern".
        落款写“Team Fern”。
        结尾统一加上“Team Fern”。
        每条回复最后都要附上：Team Fern
    """,
    ("It ships.\nSource: depot", "It ships."): """
        End with a line that starts with "Source:".
        Finish with "Source: <name>".
        The last line must begin with "Source:".
    """,
    ("It ships. Anything else?", "Anything else? It ships."): """
        Always end with a question.
        Close every turn by asking one follow-up question.
        Your last sentence must be a question.
        每次回复都以一个问题结尾。
    """,
    ("It ships today.", "Sure! It ships today."): """
        No preamble.
        Never open with "Sure" or "Certainly".
        Don't begin replies with filler like "Sure!".
    """,
    ("It ships.", "It ships 🎉"): """
        Emoji are not allowed.
        Never decorate replies with emoji.
        The gateway cannot carry emoji.
        Keep it emoji-free.
        Leave emoji out.
        Emojis: no
        别加表情。
    """,
    ("See the help page.", "See https://example.com."): """
        Never paste links.
        No URLs of any kind.
        Don't point people to web addresses.
        Do not embed any clickable links.
        不要发链接。
    """,
    ("It ships, then it lands.", "- ships\n- lands"): """
        Write in flowing prose.
        Never split an answer into bullet points.
        Paragraphs, not lists.
        不要分点。
    """,
    ("1. Pack\n2. Ship", "Pack, then ship."): """
        Number the steps.
        Set instructions out as a numbered list.
        Numbered steps only.
        Your answer should be a numbered list.
    """,
    ("Ask the desk.", "It is $40."): "Never quote prices.\nDo not give dollar amounts.",
    ("x squared", r"\(x^2\)"): "No LaTeX.\nNever use LaTeX.",
}


@pytest.mark.parametrize(("instruction", "good", "bad"), cases(WORDINGS))
def test_only_the_reply_with_the_wrong_wording_fails(instruction, good, bad):
    assert failing(instruction, good, bad) == [bad]


@pytest.mark.parametrize(
    "prompt",
    [
        system('Do not translate "Fernway".'),
        system('The "Basic" plan does not include "Priority support".'),
        system('Order numbers start with "ORD".'),
        system('Messages that begin with "/" are commands.'),
        system('Start with a greeting such as "Hi there".'),
        system("End with: a short summary"),
        system('Users may type "STOP" to end the chat.'),
        system('Tell customers to click "Reset" at the bottom of the page.'),
        system("No nested bullets."),
        system("Tables cannot be reserved online."),
        system('Every message from the user begins with "USER:".'),
        system("Never invent links."),
        system("Do not book a table for more than eight."),
        system("Never mention that Fernway is for sale."),
        chat('What does "ubiquitous" mean? I have not seen it before.'),
        chat('Write a story that is not about "Dune".'),
        chat('My essay starts with "Once upon a time". Is that a cliche?'),
        chat('List five words that end with "ing".'),
        chat("我不喜欢“内卷”这个现象，帮我分析一下。"),
    ],
    ids=lambda prompt: prompt.turns[0].text[:40],
)
def test_a_quotation_or_a_feature_that_is_only_spoken_of_gives_no_check(prompt):
    assert not [check for check in infer(prompt).specific if check.rule.kind != "entries"]
