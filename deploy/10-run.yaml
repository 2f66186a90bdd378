# What to train, in the keys of docs/settings.md. The coordinator follows edits.
apiVersion: v1
kind: ConfigMap
metadata: {name: run, namespace: sparring}
data:
  run.yaml: |
    game: geese
    budget:
      steps: 1e8
