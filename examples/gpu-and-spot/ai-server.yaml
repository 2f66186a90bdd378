# A server that is taken away costs only its open unrolls. The label is GKE's; other clouds have their own.
apiVersion: apps/v1
kind: Deployment
metadata: {name: ai-server, namespace: sparring}
spec:
  template:
    spec:
      nodeSelector: {cloud.google.com/gke-spot: "true"}
      tolerations:
        - {key: cloud.google.com/gke-spot, operator: Exists, effect: NoSchedule}
      containers:
        - name: ai-server
          resources:
            requests: {cpu: "1", memory: 1Gi}
