apiVersion: v1
kind: Service
metadata:
  name: gramvec
spec:
  selector: { app.kubernetes.io/name: gramvec }
  ports:
    - { name: http, port: 80, targetPort: http }
