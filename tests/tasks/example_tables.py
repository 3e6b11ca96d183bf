"""Three unlike invented tables, as rows of text. The same seed gives the same rows."""

import csv
from datetime import date, timedelta
from random import Random

PARTS = {
    "Fasteners": ("Hex Bolt", "Carriage Bolt", "Lock Nut", "Flat Washer", "Socket Screw", "Blind Rivet"),
    "Plumbing": ("Ball Valve", "Pipe Elbow", "Hose Clamp", "Check Valve", "Reducer Tee"),
    "Electrical": ("Cable Gland", "Toggle Switch", "Ring Terminal", "Fuse Holder"),
    "Drive": ("Roller Bearing", "Timing Pulley", "Shaft Collar", "Spur Gear"),
}
SIZES = ("M4 x 12", "M6 x 20", "M8 x 40", "M10 x 60", '1/4"', '3/8"', '1/2"', "12 mm", "20 mm", "2.5 mm")
FINISHES = ("Zinc", "Brass", "Stainless", "Nylon", "")
SUPPLIERS = ("Ardent Supply", "Kessler & Voss", "Northgate Metals", "Okada Trading", "Pellam Ltd")

FIRST = "Amara Ben Chloé Dmitri Elena Farid Grace Hiro Ines Jonas Kavya Liam Mei Noor Oscar Priya Sam Zoë"
LAST = "Adeyemi Berg Chen Díaz Evans García Haddad Ito Kowalski Lee Müller Nguyen O'Brien Patel Rossi Smith"
JOBS = {
    "Engineering": ("Software Engineer", "Test Engineer", "Architect"),
    "Sales": ("Account Manager", "Sales Associate"),
    "Finance": ("Accountant", "Controller"),
    "Support": ("Support Agent", "Trainer"),
}
OFFICES = ("Lisbon", "Leeds", "Austin", "Osaka", "Remote")

RECURRING = ("Farmers Market", "Open Mic Night", "Toddler Story Time", "Council Meeting", "Chess Club")
TOPICS = "Jazz Pottery Astronomy Beekeeping Poetry Salsa Robotics Watercolour Birding Sourdough Film Cycling"
FORMS = ("{} Workshop", "An Evening of {}", "{} for Beginners", "Spring {} Festival", "{} in the Park")
VENUES = ("Town Hall", "Central Library", "Riverside Park", "Old Mill Theatre", "St. Anne's Church")
ORGANISERS = ("Arts Council", "Friends of the Library", "Parks Department", "Rotary Club")


def _day(rng, first, days):
    return (date.fromisoformat(first) + timedelta(rng.randrange(days))).isoformat()


def parts(rows=120, seed=0):
    """Names differ by a size or a finish. There are no dates and no references."""
    rng = Random(f"parts:{seed}")
    every = [
        (category, " ".join(filter(None, (finish, thing, size))))
        for category, things in PARTS.items()
        for thing in things
        for size in SIZES
        for finish in FINISHES
    ]
    numbers = rng.sample(range(1, 10000), rows)
    return [
        {
            "sku": f"{category[:2].upper()}-{number:04}",
            "name": name,
            "category": category,
            "unit_price": f"{rng.lognormvariate(1, 1) + 0.05:.2f}",
            "in_stock": str(rng.choice((0, rng.randrange(50), rng.randrange(2000)))),
            "supplier": rng.choice(SUPPLIERS),
            "bin": f"{rng.choice('ABCD')}{rng.randint(1, 12):02}",
        }
        for number, (category, name) in zip(numbers, rng.sample(every, rows), strict=True)
    ]


def people(rows=80, seed=0):
    """Surnames are shared, the last person is a namesake of the second, and some cells are empty."""
    rng = Random(f"people:{seed}")
    names = rng.sample([(first, last) for first in FIRST.split() for last in LAST.split()], rows)
    names[-1] = names[min(1, rows - 1)]
    table = []
    for at, (first, last) in enumerate(names):
        department = rng.choice(list(JOBS))
        mailbox = "".join(char for char in f"{first}.{last}".lower() if char.isascii() and char != "'")
        table.append(
            {
                "employee_id": f"{at + 1:03}",
                "first_name": first,
                "last_name": last,
                "email": f"{mailbox}{'2' if at == rows - 1 else ''}@example.org",
                "department": department,
                "job_title": rng.choice(JOBS[department]),
                "office": rng.choice(OFFICES),
                "phone": f"555-01{rng.randrange(100):02}" if rng.random() < 0.7 else "",
                "hired": _day(rng, "2012-01-01", 4700),
                "manager_id": f"{rng.randint(1, min(at, 10)):03}" if at else "",
            }
        )
    return table


def events(rows=90, seed=0):
    """A third of the rows repeat one of a few titles, on other days."""
    rng = Random(f"events:{seed}")
    single = [form.format(topic) for form in FORMS for topic in TOPICS.split()]
    titles = rng.sample(single, min(len(single), rows - rows // 3))
    titles += rng.choices(RECURRING, k=rows - len(titles))
    rng.shuffle(titles)
    days = sorted(_day(rng, "2025-01-06", 330) for _ in titles)
    return [
        {
            "event_id": f"EV{1001 + at}",
            "title": title,
            "date": day,
            "starts": f"{rng.randint(9, 20):02}:{rng.choice(('00', '30'))}",
            "venue": rng.choice(VENUES),
            "organiser": rng.choice(ORGANISERS),
            "capacity": str(rng.choice((20, 35, 50, 80, 120, 400))),
            "free": rng.choice(("yes", "no")),
            "notes": rng.choice(
                ("", "", "Step-free access by the side door.", "Bring a coat; doors open early.")
            ),
        }
        for at, (title, day) in enumerate(zip(titles, days, strict=True))
    ]


TABLES = {"parts": parts, "people": people, "events": events}


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
