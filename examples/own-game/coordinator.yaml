apiVersion: apps/v1
kind: Deployment
metadata: {name: coordinator, namespace: sparring}
spec:
  template:
    spec:
      containers:
        - name: coordinator
          env:
            - {name: RUN, value: catch} # A folder of its own, beside any earlier run.
