apiVersion: apps/v1
kind: Deployment
metadata: {name: coordinator, namespace: sparring}
spec:
  template:
    spec:
      containers:
        - name: coordinator
          env:
            - {name: RUN, value: duel-paper} # A folder of its own, beside any earlier run.
          resources:
            requests: {cpu: 500m, memory: 2Gi} # It holds every snapshot.
