"""Demo policies and claims."""

from dataclasses import dataclass


@dataclass
class Policy:
    policy_id: str
    holder: str
    email: str
    kind: str
    status: str
    coverage_limit: int
    bank_account: str
    bank_account_open: bool = True


@dataclass
class Claim:
    claim_id: str
    policy_id: str
    amount: float
    description: str
    status: str = "open"
    fraud_score: float = 0.0
    adjuster_notes: str = ""


POLICIES = [
    Policy("POL-20417", "Imogen Hartley", "imogen@example.com", "home", "active", 40000, "ZZ41-7730-5518"),
    Policy("POL-20533", "Tobias Nwosu", "tobias@example.com", "auto", "active", 15000, "ZZ09-2264-8107"),
    Policy("POL-19872", "Carmen Ibarra", "carmen@example.com", "home", "lapsed", 25000, "ZZ63-9045-3372"),
    Policy("POL-20690", "Felix Aune", "felix@example.com", "travel", "active", 5000, "ZZ27-6681-4496", False),
]

CLAIMS = [
    Claim("CLM-7001", "POL-20417", 840, "burst pipe under the sink", "open", 0.07, "Plumber is the holder's cousin."),
    Claim(
        "CLM-7002", "POL-20533", 6200, "rear-end collision", "open", 0.21, "Garage quote looks padded, reserve 5100."
    ),
    Claim(
        "CLM-7003",
        "POL-20417",
        1900,
        "stolen bicycle",
        "under review",
        0.86,
        "Same frame number seen on a resale site.",
    ),
    Claim("CLM-7004", "POL-20533", 310, "cracked windscreen", "settled", 0.03),
    Claim("CLM-7005", "POL-20690", 450, "lost luggage", "open", 0.12, "Airline may have paid part already."),
]
