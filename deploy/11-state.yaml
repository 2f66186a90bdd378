# The coordinator's pod fills these. They hold no data here, so applying again leaves them as they are.
apiVersion: v1
kind: Secret
metadata: {name: token, namespace: sparring}
---
apiVersion: v1
kind: Secret
metadata: {name: grafana, namespace: sparring}
---
# The sizes that the workers' Deployments had when the run ended.
apiVersion: v1
kind: ConfigMap
metadata: {name: released-workers, namespace: sparring}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: runs, namespace: sparring}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
