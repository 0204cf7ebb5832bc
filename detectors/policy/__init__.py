"""When to replay, when to page, and whose change it is. docs/paging.md gives the rules."""
