"""The many ways in which people ask for one amount or one language."""

import pytest

from tests.support.prompts import asked_of, chat, scored, system

WORDINGS = {
    "at most 40 words": """
        Hold yourself to forty words.
        Forty words is your ceiling.
        You get 40 words per reply.
        You have a budget of 40 words.
        Nobody reads past 40 words.
        Replies longer than 40 words are rejected by the gateway.
        If your reply exceeds 40 words it will be cut off.
        People are on their phones, which is why we ask for no more than 40 words.
        Readers give up when a message is long, so never go beyond 40 words.
        The word limit for replies is 40.
        max_words=40
        Words: 40 max
        Length <= 40 words
        Word count must not exceed 40.
        Answers top out at 40 words.
        Say it in 40 words, no more.
        Under no circumstances write more than 40 words.
        When you reply to a customer, stay within 40 words.
        Tell the customer what to do in 40 words or fewer.
        Even when the question is hard, the answer can't be longer than 40 words.
        You write captions for a museum. Captions may run to 40 words and no further.
        You write alt text. The text that you produce should never run over 40 words.
        Drivers listen while on the road, and after about 40 words they tune out.
        Be brief (max. 40 words).
        Feel free to be chatty, provided you stay within 40 words.
        When a ticket comes in, summarise it in at most 40 words.
        It was decided that replies stay within 40 words.
        Answer in at most 40 words, and if you are unsure, say so.
        Stay within 40 words. If you don't know, say so in one sentence.
        Ask the user for their order number, and keep every message to 40 words.
        Brevity matters more than anything else here: 40 words is the most we can use.
        Whatever the topic, the whole thing needs to come in at 40 words or under.
        The first thing to know is that nothing you send may exceed 40 words.
    """,
    "at most 80 characters": """
        The shelf label holds 80 characters.
        Our pagers can only display 80 characters.
        The LED board has room for eighty characters and not one more.
        There is a hard 80-character limit.
        Char limit: 80
        Carriers split anything over 80 characters into two messages.
        The field that your text is stored in is 80 characters wide.
        The app cuts the preview off at 80 characters, so make it fit.
        You write page titles. A title must never be longer than 80 characters.
        The column is varchar, so the label you return has to fit within 80 characters.
    """,
    "at least 100 words": """
        Anything under 100 words gets sent back by the editor.
        100 words is the minimum.
        Answers under 100 words feel dismissive to our members.
        Never hand in fewer than 100 words.
        100+ words.
        Search engines ignore thin pages, so each description needs to reach 100 words at the very least.
    """,
    "at most 120 words": "No more than a hundred and twenty words.",
    "1 to 2 sentences": """
        Answer in a sentence or two.
        One or two short, friendly sentences.
        Sentences: 1-2
        每次回复一到两句话。
    """,
    "at most 3 sentences": """
        Three sentences is plenty.
        Stop after three sentences.
        Callers cannot take in more than three sentences at a time.
        Short sentences. Three at most.
        回复别超过三句。
        句数不超过3。
        最多说三句话，多了用户不看。
    """,
    "exactly 1 sentences": """
        Sum it up in a sentence.
        Single-sentence answers.
        Your reply is always a single, self-contained sentence.
        用一句话概括。
        只回一句话。
        一句话说清楚。
    """,
    "exactly 3 bullets": """
        Managers have told us that exactly three bullet points is what gets read.
        Bullets: 3
        Always three bullets, never two or four.
        Every summary has three bullet points.
        The digest consists of three bullets.
    """,
    "exactly 3 entries": """
        Recommend three wines.
        Always offer exactly 3 options.
        每次推荐三本书。
        给出3条建议，不多不少。
    """,
    "at most 50 chinese characters": """
        回复限50字。
        字数上限50。
        字数：50以内
        屏幕最多显示五十个字。
        超过50字会被截断。
        五十字封顶。
        用户都在手机上看，所以每条回复务必控制在50字以内。
        回答用户问题时，不要超过50个字。
        标题生成器，标题不超50字。
    """,
    "in French": """
        French only.
        Language: fr-FR
        Output language = French
        All replies go out in French.
        We sell in Quebec, so you serve everyone in French.
        Whatever language the guest uses, you speak French.
        Even if the user writes in English, answer in French.
        You translate English to French.
        EN -> FR
        Never reply in anything but French.
        The law requires every message we send to be in French.
        French is the only language you may use.
        无论用户用什么语言，一律用法语回答。
        请全程使用法语交流。
    """,
    "all in lower case": """
        lowercase everything.
        Our brand never uses capital letters.
        Style: all lower case
    """,
    "no emoji": """
        Patients get anxious when they see emoji, so never use them.
        Emoji look flippant to our customers. Leave them out.
        Emojis are not allowed.
        ❌ emoji
        persona=barista; emoji=off
        You help customers with orders and never use emoji.
        No emoji allowed.
        Emoji confuse the narrator, so there should be none in what you write.
        我们的客户不喜欢表情符号，所以不要用。
    """,
}


@pytest.mark.parametrize(
    ("wording", "asked"),
    [(line.strip(), asked) for asked, lines in WORDINGS.items() for line in lines.strip().splitlines()],
)
def test_a_rule_is_read_however_it_is_worded(wording, asked):
    assert asked_of(system(wording)) == [asked]


@pytest.mark.parametrize(
    "statement",
    [
        "Customers usually write two or three sentences.",
        "Reviews arrive in French and can run to 500 words.",
        "Usernames are limited to 15 characters.",
        "Our old bot was limited to 20 words.",
        "You will be given a 300-word abstract.",
        "The bio field on a member's profile holds 160 characters.",
        "Our menu is printed in French.",
        "The 20-word limit has been lifted.",
        "There is no ban on the word 'cheap'.",
        "The novel has three characters and we sell four lines of shoes.",
        "Students' essays are usually five paragraphs.",
        "Remind users that a review needs at least 50 words.",
        "Customers can return up to 5 items per order.",
        "Our support line is open at night.",
        "Tweets have a 280-character limit, which users often ask about.",
        "用户上传的文章一般在2000字以上。",
        "昵称最多10个字。",
        "The contest accepts up to 1,000 words.",
        "The journal accepts up to 1,000 words.",
        'Meetings start at 9 and end with "Any other business".',
        'Our ceremonies always begin with "Welcome".',
    ],
)
def test_a_statement_about_the_input_or_the_world_is_no_rule(statement):
    assert asked_of(system(statement)) == []


@pytest.mark.parametrize(
    ("turns", "asked"),
    [
        (["Slogan, 9 words max. Soap.", "Candles"], ["at most 9 words"]),
        (["Slogan, 9 words max. Soap.", "Make the cap 5. Candles."], ["at most 5 words"]),
        (["Slogan, 9 words max. Soap.", "Same for candles, please."], ["at most 9 words"]),
        (["Slogan, 9 words max. Soap.", "Tell me how soap is made."], []),
        (["Slogan, 9 words max. Soap.", "Thanks!"], []),
        (["Answer this one in French: hello", "Candles"], []),
        (["Reply in French until I say otherwise.", "Why?"], ["in French"]),
        (["Always reply in French.", "Back to English. Why?"], ["in English"]),
        (["Whenever I name a shop give five ideas.", "Two is enough from now on."], ["exactly 2 entries"]),
        (["Slogan, 9 words max. Soap.", "Tighter: four at most. Candles."], ["at most 4 words"]),
        (["Always end with 'Bye'.", "The sign-off is now 'Ciao'.", "Why?"], ['ends with "Ciao"']),
        (["Always end with 'Bye'.", "We no longer do it that way.", "Why?"], []),
        (["Always use a table.", "Drop it completely.", "Why?"], ["no tables"]),
        (["Keep replies to 9 words.", "That is too tight, double it.", "Why?"], []),
        (["Be my tutor and only ever reply in French.", "Why?"], ["in French"]),
        (["以后用英文回答。", "不用英文了，说中文。", "为什么？"], ["in Chinese"]),
        (["Ticket 3: tell me about it in at most 30 words."], ["at most 30 words"]),
        (["Ticket 3: your app only lets me type at most 30 words."], []),
        (["帮我看看这条群规有没有错别字：禁止发链接，发言须以“报告”开头。"], []),
        (["Ann hates emoji, so never use them in these drafts.", "Why?"], ["no emoji"]),
        (["Why is the sky blue, in ten words or less?"], ["at most 10 words"]),
        (["接下来回答不超过二十个字。", "改成十个字以内。", "为什么？"], ["at most 10 chinese characters"]),
    ],
)
def test_rules_follow_the_task_over_turns(turns, asked):
    assert asked_of(chat(*turns)) == asked


def test_a_renamed_key_is_required_under_its_new_name():
    prompt = chat("Log these as JSON with keys room and temp. Hall 19.", "Rename temp to celsius.", "Loft 23")
    assert 'keys "room", "celsius"' in asked_of(prompt)


@pytest.mark.parametrize(
    ("cases", "labels"),
    [
        ("If the email is junk, reply SPAM. Otherwise reply HAM.", '"SPAM", "HAM"'),
        ("Answer YES if the claim is supported and NO otherwise.", '"YES", "NO"'),
        ("Output 1 if toxic, 0 if not.", '"1", "0"'),
        ("如果是垃圾邮件就回“是”，否则回“否”。", '"是", "否"'),
        ('If there is no order, reply "NONE". Otherwise answer normally.', None),
    ],
)
def test_cases_that_leave_none_out_are_a_set_of_labels(cases, labels):
    assert asked_of(system(cases)) == ([f"only one of {labels}"] if labels else [])


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ("Answer in the form 01:05:30 (HH:MM:SS), with nothing around it.", "01:35:00", "95 minutes"),
        (
            "Entries are a single line: word | part of speech | meaning",
            "amble | verb | to stroll",
            "amble, verb",
        ),
        ("So that staff can tell you apart, begin every message with [Bot].", "[Bot] Done.", "Done."),
        (
            "Use this YAML and send only that:\n```yaml\nsets: 3\nreps: 9\n```",
            "```yaml\nsets: 4\nreps: 8\n```",
            "4x8",
        ),
    ],
)
def test_a_reply_in_the_form_that_the_prompt_shows_passes(rule, good, bad):
    assert not scored(system(rule), good).verdict.failed
    assert scored(system(rule), bad).verdict.failed
