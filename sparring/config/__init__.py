"""Settings: the schema, and how files and arguments become one."""
