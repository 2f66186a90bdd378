apiVersion: apps/v1
kind: Deployment
metadata: {name: learner, namespace: sparring}
spec:
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      initContainers:
        - name: memory-pool
          resources:
            requests: {cpu: 500m, memory: 1Gi}
      containers:
        - name: learner
          image: registry.example.com/sparring:cuda-1
          env:
            - {name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64} # Where GKE puts the driver.
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {nvidia.com/gpu: 1}
