"""`rollout.isolation=process`: each game in a process of its own."""
