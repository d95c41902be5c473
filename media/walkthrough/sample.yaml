apiVersion: apps/v1
kind: Deployment
metadata:
  name: summariser
  namespace: serving
spec:
  selector:
    matchLabels: { app: summariser }
  template:
    metadata:
      labels: { app: summariser }
    spec:
      containers:
        - name: main
          image: vllm/vllm-openai:v0.11.0
          resources:
            requests:
              nvidia.com/gpu: 1
