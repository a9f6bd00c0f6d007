class ScriptedAsker:
    """Gives `answers` in order and keeps what it was asked. With none to give, it is a missing terminal."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.asked = []

    @property
    def interactive(self):
        return bool(self.answers or self.asked)

    async def ask(self, question):
        self.asked.append(question)
        return self.answers.pop(0)

    async def read(self, prompt, *, secret=False, multiline=False):
        return await self.ask(prompt)
