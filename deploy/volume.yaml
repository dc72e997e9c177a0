apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gramvec-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 20Gi }
