"""The mark by which a replay is known when a gateway logs it."""

MARK = "driftpanel-replay"

# Providers ignore these; each gateway copies one of them into its log record.
MARK_HEADERS = {
    "user-agent": MARK,
    "x-driftpanel": MARK,
    "x-litellm-spend-logs-metadata": f'{{"source": "{MARK}"}}',
    "helicone-property-source": MARK,
    "x-portkey-metadata": f'{{"source": "{MARK}"}}',
    "cf-aig-metadata": f'{{"source": "{MARK}"}}',
}
