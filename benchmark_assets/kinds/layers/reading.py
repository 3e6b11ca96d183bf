"""Templates in which the answer is in a file, among rivals of the same form."""

from benchmark_assets.kinds.layers.drawing import Draw, Turn


def _asking(question: str, path: str, lines: list[str], answer: str, *rivals: str) -> list[Turn]:
    files = {path: "\n".join(lines) + "\n"}
    return [Turn(f"See {path}. {question}", answer, rivals, files=files, requires=["text"], needed=[answer])]


def manual(draw: Draw) -> list[Turn]:
    machine, hours, volts, kilos = draw.name(), draw.number(), draw.number(), draw.number()
    part = draw.one_of("filter", "belt", "seal")
    lines = draw.shuffled(
        f"Replace the {part} every {hours} hours.", f"It runs on {volts} volts.", f"It weighs {kilos} kg."
    )
    question = f"After how many hours is the {part} of the {machine} pump replaced?"
    return _asking(question, f"{machine.lower()}.txt", [f"The {machine} pump", *lines], hours, volts, kilos)


def minutes(draw: Draw) -> list[Turn]:
    jobs = draw.shuffled("book the room", "order the parts", "write the report")
    people = [draw.name() for _ in jobs]
    lines = draw.shuffled(*(f"{person} will {job}." for person, job in zip(people, jobs, strict=True)))
    path = f"minutes-{draw.number()}.txt"
    return _asking(f"Who will {jobs[0]}?", path, ["Agreed at the meeting:", *lines], *people)


def settings(draw: Draw) -> list[Turn]:
    services = draw.shuffled("mail", "search", "backup")
    ports = [draw.number() for _ in services]
    lines = draw.shuffled(*(f"[{each}]\nport = {port}" for each, port in zip(services, ports, strict=True)))
    return _asking(f"Which port does {services[0]} use?", f"{draw.name().lower()}.ini", lines, *ports)


def log(draw: Draw) -> list[Turn]:
    failed, *others = (draw.code() for _ in range(4))
    lines = draw.shuffled(f"job {failed} failed", *(f"job {each} succeeded" for each in others))
    return _asking("Which job failed?", f"{draw.name().lower()}.log", lines, failed, *others)


def letter(draw: Draw) -> list[Turn]:
    sender, booking, invoice = draw.name(), draw.code(), draw.code()
    lines = draw.shuffled(f"Your booking reference is {booking}.", f"Please pay invoice {invoice} by Friday.")
    lines = ["Dear guest,", *lines, f"Yours, Hotel {sender}"]
    return _asking("What is my booking reference?", f"{sender.lower()}.txt", lines, booking, invoice)


TEMPLATES = (manual, minutes, settings, log, letter)
