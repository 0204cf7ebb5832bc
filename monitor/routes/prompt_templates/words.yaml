# The words by which a prompt's instructions are told from what is filled into it.
# Each entry is a regular expression, and letter case does not matter.

# A sentence that opens with one of these sets the prompt's main task.
tasks: [answer, reply, respond, output, cite, "summari[sz]e", translate, classify, extract, rewrite, "you are an?"]

# A sentence that opens with one of these, or with a task, is an instruction.
order_openings: [act, always, "analy[sz]e", ask, assist, avoid, be, check, compare, convert, correct, create, decide,
  describe, determine, do not, don't, draft, evaluate, explain, find, fix, follow, format, generate, give, given, help,
  identify, include, keep, label, list, make, never, provide, quote, rate, read, recommend, return, review, say, score,
  solve, suggest, tell, think, use, write, 'you(?! (?:can|could|may|might|have|would|know)\b)',
  "your (?:task|job|role|goal|answer|reply|response)", du bist, sie sind, tu es, vous êtes, eres, você é]

# So is one that holds one of these anywhere.
order_phrases: ['\bthe user\b', '\bjson\b', '\bmarkdown\b', '\bat most\b', '\bno more than\b',
  你是, 请, 不要, 必须, 回答, 输出, あなたは]

# Labels that announce retrieved text, in the singular.
data_labels: [context, passage, document, doc, source, excerpt, snippet, chunk, article, result, knowledge,
  "memor(?:y|ie)", retrieved, history, transcript, note, reference]

# Too common to name a route.
filler: [about, above, all, always, and, answer, answers, any, are, assistant, based, been, being, below, but, can,
  could, date, does, each, exactly, expert, following, for, friendly, from, give, given, has, have, help, helpful,
  helping, here, how, into, its, job, more, most, must, name, never, not, now, one, only, our, please, provided, reply,
  respond, should, than, that, the, their, them, then, there, these, they, this, today, use, user, using, was, what,
  when, which, who, will, with, would, you, your]
