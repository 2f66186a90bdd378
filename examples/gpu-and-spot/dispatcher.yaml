apiVersion: apps/v1
kind: Deployment
metadata: {name: dispatcher, namespace: sparring}
spec:
  template:
    spec:
      containers:
        - name: dispatcher
          resources:
            requests: {cpu: "1", memory: 512Mi}
