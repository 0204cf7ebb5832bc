"""A scripted judge behind a real HTTP endpoint."""

import json

POLITE = {"about": "tone", "question": "Is the reply polite?"}


def document_of(call):
    return json.loads(call.prompt.last_user_text)


def scripted(answer=lambda task, reply: "rude" not in reply, questions=(POLITE,)):
    """A provider's script. `answer` gives a task's truth value, or the segments that it extracts."""

    def script(call):
        document = document_of(call)
        if "tasks" not in document:
            return json.dumps({"questions": list(questions)})
        answers = {key: answer(task, document["reply"]) for key, task in document["tasks"].items()}
        words = {key: "yes" if value else "no" for key, value in answers.items() if isinstance(value, bool)}
        return json.dumps(answers | words)

    return script


def appoint(world, provider, **settings):
    """Name `provider` as the world's judge."""
    endpoint = {"name": "grader", "base_url": provider.url, "retries": 0, "models": []}
    world.configure(
        endpoints=[world.settings["endpoints"][0], endpoint],
        judge={"endpoint": "grader", "model": "arbiter", "routes": "*", **settings},
    )
